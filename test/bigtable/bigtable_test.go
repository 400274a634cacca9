package bigtable_test

import (
	"slices"
	"testing"

	"github.com/apache/iceberg-go/table"

	"github.com/serac-catalog/serac/test/bigtable"
	"github.com/serac-catalog/serac/test/icebergio"
	"github.com/serac-catalog/serac/test/rig"
)

func TestAReaderFindsExactlyTheLiveFiles(t *testing.T) {
	r := rig.Local(t)
	c := r.Instance(t)
	c.CreateNamespace("db").Is(200)
	made := bigtable.Create(c, r.Objects, "db", "t", bigtable.Shape{Files: 40, Snapshots: 4, Replaced: 1, PerManifest: 7, OnDisk: true})

	state, err := table.ParseMetadataBytes(r.Read(t, made.MetadataLocation))
	rig.Must(t, err)
	files := icebergio.New(t.Context(), r.Objects, 1<<20)
	manifests, err := state.CurrentSnapshot().Manifests(files)
	rig.Must(t, err)
	var found []string
	for _, m := range manifests {
		for entry, err := range m.Entries(files, true) {
			rig.Must(t, err)
			found = append(found, entry.DataFile().FilePath())
		}
	}
	if !slices.Equal(found, made.Live) || len(made.Live) != 30 || len(made.Replaced) != 10 || !r.Exists(t, made.Replaced[0]) {
		t.Errorf("found %d files, of %d live and %d replaced", len(found), len(made.Live), len(made.Replaced))
	}
}
