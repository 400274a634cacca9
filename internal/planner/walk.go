package planner

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/apache/iceberg-go"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
)

// manifests are those that a scan has to read.
type manifests struct {
	data, deletes []iceberg.ManifestFile
	// entries is how many their list says that they hold.
	entries int
}

func (s *scan) manifests(ctx context.Context) (all manifests, err error) {
	lists := make([]source, len(s.snapshots))
	for i, snapshot := range s.snapshots {
		lists[i].path = snapshot.ManifestList
		if lists[i].path == "" {
			return all, invalid("Snapshot %d has no manifest list, so only a client can plan it", snapshot.SnapshotID)
		}
	}
	err = readEach(ctx, s.files, lists, func(i int, content []byte) error {
		listed, err := iceberg.ReadManifestList(bytes.NewReader(content))
		if err != nil {
			return err
		}
		for _, m := range listed {
			isData := m.ManifestContent() == iceberg.ManifestContentData
			if (!m.HasAddedFiles() && !m.HasExistingFiles()) || (s.incremental && (!isData || m.SnapshotID() != s.snapshots[i].SnapshotID)) {
				continue
			}
			l, err := s.layoutOf(m)
			switch {
			case err != nil:
				return err
			case !l.admitsManifest(m):
			case isData:
				all.data = append(all.data, m)
			default:
				all.deletes = append(all.deletes, m)
			}
		}
		return nil
	})
	if s.minRows > 0 && string(s.residual) == "true" && all.deletes == nil {
		all.data = s.enough(all.data)
	}
	for _, group := range [][]iceberg.ManifestFile{all.data, all.deletes} {
		for _, m := range group {
			all.entries += max(int(m.AddedDataFiles()), 0) + max(int(m.ExistingDataFiles()), 0)
		}
	}
	return all, err
}

// enough returns the first manifests that hold minRows between them.
func (s *scan) enough(all []iceberg.ManifestFile) []iceberg.ManifestFile {
	var rows int64
	for i, m := range all {
		rows += max(m.AddedRows(), 0)
		if !s.incremental {
			rows += max(m.ExistingRows(), 0)
		}
		if rows >= s.minRows {
			return all[:i+1]
		}
	}
	return all
}

// plan emits at least one page. It holds the delete files, and of the data files only a page.
func (s *scan) plan(ctx context.Context, from manifests, pageBytes int, emit func(page []byte) error) error {
	index := &deletes{within: map[reach][]*deleteFile{}, typeOf: s.typeOf}
	if err := s.walk(ctx, from.deletes, true, index.add); err != nil {
		return err
	}
	index.seal()
	out := &pages{target: pageBytes, residual: s.residual, indexes: map[*deleteFile]int{}, emit: func(page []byte) error {
		if err := emit(page); err != nil {
			return notTheFile{err}
		}
		return nil
	}}
	err := s.walk(ctx, from.data, s.filter != constant(true) || index.needStatistics, func(f *file) error {
		if !s.filter.mayMatch(f.span) {
			return nil
		}
		applying, err := index.applyingTo(f)
		if err != nil {
			return err
		}
		return out.add(f.describe(s.statsFields), applying)
	})
	if err != nil {
		return err
	}
	return out.flush()
}

// walk visits the live files of some manifests, in the partitions that the filter admits.
func (s *scan) walk(ctx context.Context, all []iceberg.ManifestFile, withStatistics bool, visit func(*file) error) error {
	sources := make([]source, len(all))
	for i, m := range all {
		sources[i] = source{m.FilePath(), m.Length()}
	}
	return readEach(ctx, s.files, sources, func(i int, content []byte) error {
		m := all[i]
		entries, err := s.open(m, content, withStatistics)
		if err != nil {
			return err
		}
		defer entries.Close() //nolint:errcheck // it reads from memory
		if err := (manifest.Named{Length: m.Length()}).CheckWhole(content, 0); err != nil {
			return err
		}
		for l := s.layouts[m.PartitionSpecID()]; ctx.Err() == nil; {
			entry, err := entries.ReadEntry()
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err != nil {
				return err
			}
			if entry.Status() == iceberg.EntryStatusDELETED || (s.incremental && (entry.Status() != iceberg.EntryStatusADDED || entry.SnapshotID() != m.SnapshotID())) {
				continue
			}
			f, partition := newFile(entry, l), l.partitionOf(entry.DataFile())
			if !l.admitsPartition(partition) {
				continue
			}
			f.partition, err = l.spell(partition)
			if err != nil {
				return err
			}
			if err := visit(f); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *scan) open(m iceberg.ManifestFile, content []byte, withStatistics bool) (*iceberg.ManifestReader, error) {
	if len(s.statsFields) > 0 {
		return iceberg.NewManifestReader(m, bytes.NewReader(content))
	}
	return iceberg.NewManifestReaderWithProjection(m, bytes.NewReader(content), iceberg.ManifestEntryProjection{IncludePruningStats: withStatistics})
}
