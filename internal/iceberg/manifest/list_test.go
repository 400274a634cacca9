package manifest_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/test/rig"
)

func TestAListIsWrittenAgainWithoutLoss(t *testing.T) {
	want := manifest.List{FormatVersion: 3, Manifests: []manifest.Listed{{
		Path: "m", Length: 1, SpecID: 2, Content: 1, SequenceNumber: 4, MinSequenceNumber: 3, AddedBy: -5,
		AddedFiles: new(int32(6)), ExistingFiles: new(int32(7)), DeletedFiles: new(int32(8)),
		AddedRows: new(int64(9)), ExistingRows: new(int64(10)), DeletedRows: new(int64(11)), FirstRowID: new(int64(0)),
		// An empty string's bound is not a missing one.
		Partitions: &[]manifest.Summary{{ContainsNaN: new(false), Lower: &[]byte{}, Upper: &[]byte{1}}, {ContainsNull: true}},
	}}}
	got := want
	for range 2 {
		content, err := got.Encode(manifest.Owner{})
		rig.Must(t, err)
		got, err = manifest.ReadList(content)
		rig.Must(t, err)
	}
	if difference := cmp.Diff(want, got); difference != "" {
		t.Error(difference)
	}
}

func TestABoundThatPointsToANilSliceIsEmptyAndNotNull(t *testing.T) {
	list := manifest.List{FormatVersion: 1, Manifests: []manifest.Listed{{Partitions: &[]manifest.Summary{{Lower: new([]byte), Upper: new([]byte)}}}}}
	content, err := list.Encode(manifest.Owner{})
	rig.Must(t, err)
	list, err = manifest.ReadList(content)
	rig.Must(t, err)
	if got := (*list.Manifests[0].Partitions)[0]; got.Lower == nil || got.Upper == nil {
		t.Errorf("got %+v", got)
	}
}

func TestAListMayHaveOldNamesButNoUnknownField(t *testing.T) {
	for field, known := range map[string]bool{"added_data_files_count": true, "later_field": false} {
		var content bytes.Buffer
		w, err := ocf.NewWriter(&content, avro.MustParse(fmt.Sprintf(`{"type":"record","name":"r","fields":[{"name":"manifest_path","type":"string"},{"name":%q,"type":"int"}]}`, field)))
		rig.Must(t, err)
		rig.Must(t, w.Encode(map[string]any{"manifest_path": "m", field: 3}))
		rig.Must(t, w.Close())
		if list, err := manifest.ReadList(content.Bytes()); (err == nil) != known || (known && *list.Manifests[0].AddedFiles != 3) {
			t.Errorf("%s: got %+v, %v", field, list, err)
		}
	}
}

func TestAShortListThatUnpacksPastTheLimitIsRefused(t *testing.T) {
	const each = 1 << 20
	list := manifest.List{FormatVersion: 1, Manifests: slices.Repeat([]manifest.Listed{{Path: strings.Repeat("m", each)}}, manifest.MaxBytes/each)}
	content, err := list.Encode(manifest.Owner{})
	rig.Must(t, err)
	if _, err := manifest.ReadList(content); !errors.Is(err, manifest.ErrTooLarge) || len(content) > each {
		t.Errorf("a list of %d bytes gave %v", len(content), err)
	}
}

func TestAListThatStatesNoVersionHasThatOfItsFields(t *testing.T) {
	for version := 1; version <= 3; version++ {
		content, err := manifest.List{FormatVersion: version}.Encode(manifest.Owner{})
		if err != nil {
			t.Fatal(err)
		}
		list, err := manifest.ReadList(bytes.Replace(content, []byte("format-version"), []byte("another-header"), 1))
		if err != nil || list.FormatVersion != version {
			t.Errorf("got version %d and %v, want %d", list.FormatVersion, err, version)
		}
	}
}
