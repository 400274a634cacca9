package demo

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/objects"
)

// filter reports whether a row matches.
type filter func(row object) bool

// snapshot is one whose files are being written.
type snapshot struct {
	*writer
	id    int64
	place metadata.Place
	// counts has the summary's figures for what is added and deleted.
	counts map[string]int64
	// partitions has the keys of those that change.
	partitions map[string]bool
}

func newSnapshot(w *writer) *snapshot {
	head, _ := w.table.Ref(w.branch)
	parent, hasParent := w.table.Snapshot(head)
	place := w.table.PlaceAfter(parent)
	if !hasParent {
		place.Parent = nil
	}
	return &snapshot{writer: w, id: rand.Int64(), place: place, counts: map[string]int64{}, partitions: map[string]bool{}} //nolint:gosec // an id is no secret
}

// write stores the data files, the manifests and their list, and returns the snapshot for a commit.
func (s *snapshot) write(ctx context.Context, operation string, match filter, added [][]object) (object, error) {
	kept, survivors, err := s.deleteRows(ctx, match)
	if err != nil {
		return nil, err
	}
	spec, err := s.table.Spec(s.table.DefaultSpecID())
	if err != nil {
		return nil, err
	}
	files, err := s.writeDataFiles(ctx, spec, append(survivors, added...))
	if err != nil {
		return nil, err
	}
	var entries []*manifest.Entry
	for _, file := range files {
		s.count(file, "added-data-files", "added-records", "added-files-size")
		entries = append(entries, &manifest.Entry{
			Status: manifest.Added, SnapshotID: s.id, SequenceNumber: manifest.Unassigned, FileSequenceNumber: manifest.Unassigned, File: file,
		})
	}
	first, err := s.writeManifest(ctx, spec, entries)
	if err != nil {
		return nil, err
	}
	list := manifest.List{FormatVersion: s.table.FormatVersion(), Manifests: append([]manifest.Listed{first}, kept...)}
	content, rowIDs, err := list.EncodeAt(s.id, s.place)
	if err != nil {
		return nil, err
	}
	path := fmt.Sprintf("%s/metadata/snap-%d-0-%s.avro", s.table.Location(), s.id, uuid.New())
	described := object{
		"snapshot-id": s.id, "sequence-number": s.place.SequenceNumber, "timestamp-ms": s.at.UnixMilli(),
		"schema-id": spec.SchemaID, "manifest-list": path, "summary": s.summary(operation),
	}
	if s.place.Parent != nil {
		described["parent-snapshot-id"] = s.place.Parent.ID
	}
	if list.FormatVersion >= 3 {
		described["first-row-id"], described["added-rows"] = s.place.FirstRowID, rowIDs
	}
	return described, createFile(ctx, path, content)
}

// deleteRows returns the parent's manifests without the files in which a row matches, and those files' other rows.
func (s *snapshot) deleteRows(ctx context.Context, match filter) (kept []manifest.Listed, survivors [][]object, _ error) {
	if s.place.Parent == nil {
		return nil, nil, nil
	}
	content, err := readFile(ctx, s.place.Parent.ManifestList())
	if err != nil {
		return nil, nil, err
	}
	list, err := manifest.ReadList(content)
	if err != nil || match == nil {
		return list.Manifests, nil, err
	}
	for _, m := range list.Manifests {
		spec, entries, err := s.liveEntries(ctx, m)
		if err != nil {
			return nil, nil, err
		}
		before := len(survivors)
		for _, e := range entries {
			e.Status = manifest.Existing
			if rows := s.rows[e.Path]; slices.ContainsFunc(rows, match) {
				e.Status, e.SnapshotID = manifest.Deleted, s.id
				s.count(e.File, "deleted-data-files", "deleted-records", "removed-files-size")
				survivors = append(survivors, slices.DeleteFunc(slices.Clone(rows), match))
			}
		}
		if len(survivors) > before {
			m, err = s.writeManifest(ctx, spec, entries)
		}
		if err != nil {
			return nil, nil, err
		}
		if len(entries) > 0 {
			kept = append(kept, m)
		}
	}
	return kept, survivors, nil
}

func (s *snapshot) liveEntries(ctx context.Context, m manifest.Listed) (spec metadata.Spec, entries []*manifest.Entry, err error) {
	spec, err = s.table.Spec(int(m.SpecID))
	if err != nil {
		return spec, nil, err
	}
	content, err := readFile(ctx, m.Path)
	if err != nil {
		return spec, nil, err
	}
	err = manifest.Read(content, m, spec, manifest.WithStatistics, func(e *manifest.Entry) error {
		if e.Status != manifest.Deleted {
			entries = append(entries, e)
		}
		return nil
	})
	return spec, entries, err
}

func (s *snapshot) writeManifest(ctx context.Context, spec metadata.Spec, entries []*manifest.Entry) (manifest.Listed, error) {
	w, err := manifest.NewWriter(spec, s.table.FormatVersion(), manifest.Data, s.id)
	if err != nil {
		return manifest.Listed{}, err
	}
	for _, e := range entries {
		if err := w.Add(e); err != nil {
			return manifest.Listed{}, err
		}
	}
	content, m, err := w.Finish(fmt.Sprintf("%s/metadata/%s-m0.avro", s.table.Location(), uuid.New()))
	if err != nil {
		return m, err
	}
	return m, createFile(ctx, m.Path, content)
}

// count adds a file to three of the summary's figures.
func (s *snapshot) count(file manifest.File, files, records, size string) {
	s.counts[files]++
	s.counts[records] += file.Rows
	s.counts[size] += file.Size
	if len(file.Partition) > 0 {
		s.partitions[file.Partition.Key()] = true
		s.counts["changed-partition-count"] = int64(len(s.partitions))
	}
}

func (s *snapshot) summary(operation string) map[string]string {
	// With nothing to overwrite, a snapshot is an append.
	summary, before := map[string]string{"operation": "append"}, map[string]string{}
	if s.place.Parent != nil {
		summary["operation"], before = operation, s.place.Parent.Summary()
	}
	for name, count := range s.counts {
		summary[name] = strconv.FormatInt(count, 10)
	}
	for name, change := range map[string]int64{
		"total-data-files":   s.counts["added-data-files"] - s.counts["deleted-data-files"],
		"total-records":      s.counts["added-records"] - s.counts["deleted-records"],
		"total-files-size":   s.counts["added-files-size"] - s.counts["removed-files-size"],
		"total-delete-files": 0, "total-position-deletes": 0, "total-equality-deletes": 0,
	} {
		if total, err := strconv.ParseInt(before[name], 10, 64); err == nil || s.place.Parent == nil {
			summary[name] = strconv.FormatInt(total+change, 10)
		}
	}
	return summary
}

func readFile(ctx context.Context, path string) ([]byte, error) {
	at, err := objects.ParseFile(path)
	if err != nil {
		return nil, err
	}
	return objects.Files{}.Get(ctx, at, manifest.MaxBytes)
}

func createFile(ctx context.Context, path string, content []byte) error {
	at, err := objects.ParseFile(path)
	if err != nil {
		return err
	}
	return objects.Files{}.Create(ctx, at, content)
}
