package faults

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"path"
	"slices"
	"time"

	"github.com/twmb/avro/ocf"

	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/test/rig"
)

// copyingFiles keeps what is written, by name, so that every version of a table can be
// judged after maintenance has deleted its files.
type copyingFiles struct {
	objects.Store
	world *world
}

func (f copyingFiles) Create(ctx context.Context, at objects.Location, content []byte) error {
	f.world.copies.Store(path.Base(at.Path), bytes.Clone(content))
	f.world.written.Store(path.Base(at.Path), time.Now())
	return f.Store.Create(ctx, at, content)
}

// Upload is a Create, which the faults strike. A delayed one can land after the caller has closed the content.
func (f copyingFiles) Upload(ctx context.Context, at objects.Location, content *io.SectionReader) error {
	whole, err := io.ReadAll(content)
	if err != nil {
		return err
	}
	return f.Create(ctx, at, whole)
}

// copyOf returns nil for a file that nobody wrote.
func (w *world) copyOf(location string) []byte {
	found, _ := w.copies.Load(path.Base(location))
	content, _ := found.([]byte)
	return content
}

// version, snapshot and listed are what the checks read of a table's files. They share no
// code with the catalog's readers.
type version struct {
	Location     string
	Format       int   `json:"format-version"`
	LastSequence int64 `json:"last-sequence-number"`
	NextRow      int64 `json:"next-row-id"`
	Main         int64 `json:"current-snapshot-id"`
	Snapshots    []snapshot
}

type snapshot struct {
	ID       int64  `json:"snapshot-id"`
	Parent   int64  `json:"parent-snapshot-id"`
	Sequence int64  `json:"sequence-number"`
	FirstRow int64  `json:"first-row-id"`
	List     string `json:"manifest-list"`
	Summary  map[string]string
}

type listed struct {
	Manifest string
	Sequence int64
	FirstRow int64
	data     []string
}

func (w *world) parse(metadata []byte) (v version) {
	rig.Must(w.t, json.Unmarshal(metadata, &v))
	return v
}

func (v version) head() *snapshot { return v.snapshot(v.Main) }

func (v version) snapshot(id int64) *snapshot {
	if i := slices.IndexFunc(v.Snapshots, func(s snapshot) bool { return s.ID == id }); i >= 0 {
		return &v.Snapshots[i]
	}
	return nil
}

// manifestsOf returns the entries of a list, with the data files of each.
func (w *world) manifestsOf(list string) []listed {
	return parsedOnce(w, list, func(entry rig.Object) listed {
		m := listed{Manifest: entry["manifest_path"].(string)}
		m.Sequence, _ = entry["sequence_number"].(int64) // not in format 1
		m.FirstRow, _ = entry["first_row_id"].(int64)    // only in format 3
		m.data = parsedOnce(w, m.Manifest, func(entry rig.Object) string {
			return entry["data_file"].(rig.Object)["file_path"].(string)
		})
		return m
	})
}

func parsedOnce[T any](w *world, location string, parse func(rig.Object) T) (all []T) {
	if known, ok := w.parsed.Load(location); ok {
		return known.([]T)
	}
	for _, entry := range w.decode(location) {
		all = append(all, parse(entry))
	}
	w.parsed.Store(location, all)
	return all
}

func (w *world) decode(location string) (entries []rig.Object) {
	r, err := ocf.NewReader(bytes.NewReader(w.copyOf(location)))
	for err == nil {
		var entry rig.Object
		if err = r.Decode(&entry); err == nil {
			entries = append(entries, entry)
		}
	}
	if r == nil || !errors.Is(err, io.EOF) {
		w.t.Fatalf("read %s: %v", location, err)
	}
	rig.Must(w.t, r.Close())
	return entries
}
