package rig

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
)

// Written is the files of one snapshot.
type Written struct{ List, Manifest, Data string }

// WriteSnapshot writes what Append(base, id) names: a manifest list of the earlier
// snapshots' manifests and a new one, which holds one data file. They have the fields that
// lead from file to file and no others; test/clients has real writers' files.
func (r *Rig) WriteSnapshot(t testing.TB, base Table, id int64) Written {
	t.Helper()
	manifestOf := func(id int64) string { return fmt.Sprintf("%s/metadata/%d-m0.avro", base.Metadata.Location, id) }
	w := Written{
		List:     fmt.Sprintf("%s/metadata/snap-%d.avro", base.Metadata.Location, id),
		Manifest: manifestOf(id),
		Data:     fmt.Sprintf("%s/data/%d.parquet", base.Metadata.Location, id),
	}
	manifests := []string{w.Manifest}
	for _, earlier := range base.Chain() {
		manifests = append(manifests, manifestOf(earlier))
	}
	r.Write(t, w.Data, []byte("rows"))
	r.Write(t, w.Manifest, Manifest(t, w.Data))
	r.Write(t, w.List, ManifestList(t, manifests...))
	return w
}

// ManifestList returns a manifest list that names manifests.
func ManifestList(t testing.TB, manifests ...string) []byte {
	t.Helper()
	return container(t, `{"type":"record","name":"manifest_file","fields":[{"name":"manifest_path","type":"string"}]}`,
		manifests, func(path string) any { return map[string]any{"manifest_path": path} })
}

// MeasuredList returns a manifest list that names one manifest, and gives its length.
func MeasuredList(t testing.TB, manifest string, length int) []byte {
	t.Helper()
	return container(t, `{"type":"record","name":"manifest_file","fields":[{"name":"manifest_path","type":"string"},{"name":"manifest_length","type":"long"}]}`,
		[]string{manifest}, func(path string) any { return map[string]any{"manifest_path": path, "manifest_length": int64(length)} })
}

// WithoutBlocks returns an Avro file as if it had been cut after its header.
func WithoutBlocks(whole []byte) []byte {
	marker := whole[len(whole)-16:] // It ends the header and each block.
	return whole[:bytes.Index(whole, marker)+len(marker)]
}

// Manifest returns a manifest that adds files.
func Manifest(t testing.TB, files ...string) []byte {
	t.Helper()
	return container(t, `{"type":"record","name":"manifest_entry","fields":[{"name":"status","type":"int"},
		{"name":"data_file","type":{"type":"record","name":"data_file","fields":[{"name":"file_path","type":"string"}]}}]}`,
		files, func(path string) any {
			return map[string]any{"status": 1, "data_file": map[string]any{"file_path": path}}
		})
}

func container(t testing.TB, schema string, paths []string, record func(string) any) []byte {
	t.Helper()
	var content bytes.Buffer
	w, err := ocf.NewWriter(&content, avro.MustParse(schema))
	Must(t, err)
	for _, path := range paths {
		Must(t, w.Encode(record(path)))
	}
	Must(t, w.Close())
	return content.Bytes()
}
