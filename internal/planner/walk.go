package planner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
)

// listed is a manifest that a scan has to read.
type listed struct {
	manifest.Listed
	// unlisted is for one that a snapshot of format 1 names itself. Only its Path and AddedBy are known.
	unlisted bool
	// byPath is for delete files of a table whose spec has changed. DuckDB then lists them under the
	// current spec, with nulls or another spec's values, so no partition rules out one that names its data file.
	byPath bool
}

// manifests are sorted by what their list says that they hold. Only their entries are trusted for that.
type manifests struct {
	data, deletes []listed
}

// manifests reads the manifest lists. It passes over no manifest for its counts, which writers get wrong.
func (s *scan) manifests(ctx context.Context) (all manifests, _ error) {
	var lists []source
	var owners []int64
	for _, snapshot := range s.snapshots {
		if path := snapshot.ManifestList(); path != "" {
			lists, owners = append(lists, source{path: path}), append(owners, snapshot.ID)
			continue
		}
		for _, path := range snapshot.Manifests() {
			all.data = append(all.data, listed{Listed: manifest.Listed{Path: path, AddedBy: snapshot.ID}, unlisted: true})
		}
	}
	decode := func(_ context.Context, i int, content []byte, yield func(listed) error) error {
		list, err := manifest.ReadKnown(content)
		if err != nil {
			return err
		}
		specChanged := s.table.DefaultSpecID() != 0 || slices.ContainsFunc(list.Manifests, func(m manifest.Listed) bool { return m.SpecID != 0 })
		for _, m := range list.Manifests {
			if s.incremental && m.AddedBy != owners[i] {
				continue
			}
			l, err := s.layoutOf(m)
			if err != nil {
				return err
			}
			byPath := specChanged && m.Content != manifest.Data && !s.incremental
			if !byPath && !l.admitsManifest(m) {
				continue
			}
			if err := yield(listed{Listed: m, byPath: byPath}); err != nil {
				return err
			}
		}
		return nil
	}
	err := readEach(ctx, s.files, lists, decode, func(_ int, m listed) error {
		if m.Content == manifest.Data || s.incremental {
			all.data = append(all.data, m)
		} else {
			all.deletes = append(all.deletes, m)
		}
		return nil
	})
	return all, err
}

// size estimates from the lists how many manifests and entries a plan will read.
func (s *scan) size(from manifests) (count, entries int) {
	var rows int64
	for _, m := range slices.Concat(from.deletes, from.data) {
		if s.minRows > 0 && rows >= s.minRows && from.deletes == nil && s.deniesDeletes {
			break
		}
		count++
		entries += int(orZero(m.AddedFiles)) + int(orZero(m.ExistingFiles))
		rows += orZero(m.AddedRows) + orZero(m.ExistingRows)
	}
	return count, entries
}

func orZero[N int32 | int64](count *N) N {
	if count == nil {
		return 0
	}
	return max(*count, 0)
}

var (
	// errHiddenDeletes ends a plan that has met a delete file in a manifest whose list says that it holds data.
	errHiddenDeletes = errors.New("a manifest of data holds a delete file")
	// errEnough ends a plan that has the rows that were asked for.
	errEnough = errors.New("the plan has enough rows")
)

// searchingAllForDeletes returns the manifests for a plan that follows errHiddenDeletes.
func (m manifests) searchingAllForDeletes() manifests {
	return manifests{deletes: slices.Concat(m.data, m.deletes)}
}

// plan emits at least one page. It holds the delete files, and of the data files only a page.
func (s *scan) plan(ctx context.Context, from manifests, pageBytes int, emit func(page []byte) error) error {
	index, alsoData, err := s.readDeletes(ctx, from.deletes)
	if err != nil {
		return err
	}
	out := &pages{target: pageBytes, residual: s.residual, indexes: map[*deleteFile]int{}, emit: func(page []byte) error {
		if err := emit(page); err != nil {
			return notTheFile{err}
		}
		return nil
	}}
	data := slices.Concat(from.data, alsoData)
	rows := rowCount{manifests: data}
	err = s.walk(ctx, data, func(i int, f *file) error {
		switch {
		case f.Content != manifest.Data && i < len(from.data):
			return notTheFile{errHiddenDeletes}
		case f.Content != manifest.Data:
			return nil
		case s.minRows > 0 && index.size == 0 && rows.before(i, f.Rows) >= s.minRows:
			if s.deniesDeletes {
				return notTheFile{errEnough}
			}
			return nil
		}
		described, err := f.describe(s.statsFields)
		if err != nil {
			return err
		}
		applying, err := index.applyingTo(f)
		if err != nil {
			return err
		}
		return out.add(described, applying)
	})
	if err != nil && !errors.Is(err, errEnough) {
		return err
	}
	return out.flush()
}

// readDeletes also returns those of the manifests that hold data files for the scan.
func (s *scan) readDeletes(ctx context.Context, from []listed) (index *deletes, withData []listed, _ error) {
	index, last := newDeletes(), -1
	err := s.walk(ctx, from, func(i int, f *file) error {
		if f.Content != manifest.Data {
			return index.add(f)
		}
		if i != last {
			withData, last = append(withData, from[i]), i
		}
		return nil
	})
	index.seal()
	return index, withData, err
}

// rowCount counts the rows of whole manifests. Writers overstate both a list's counts and an entry's, so it takes the lesser.
type rowCount struct {
	manifests []listed
	// earlier is for the manifests before the current one, and inCurrent for its files so far.
	current            int
	earlier, inCurrent int64
}

// before counts a file of the manifest i, and returns the rows of the manifests before that.
func (c *rowCount) before(i int, rows int64) int64 {
	if i != c.current {
		if m := c.manifests[c.current]; m.Counted() {
			c.inCurrent = min(c.inCurrent, orZero(m.AddedRows)+orZero(m.ExistingRows))
		}
		c.current, c.earlier, c.inCurrent = i, c.earlier+c.inCurrent, 0
	}
	c.inCurrent += max(rows, 0)
	return c.earlier
}

// walk visits, in order, the files of some manifests that bear on the scan.
func (s *scan) walk(ctx context.Context, all []listed, visit func(i int, f *file) error) error {
	sources := make([]source, len(all))
	for i, m := range all {
		sources[i] = source{m.Path, m.Length}
	}
	return readEach(ctx, s.files, sources, func(ctx context.Context, i int, content []byte, yield func(*file) error) error {
		return s.filterManifest(ctx, all[i], content, yield)
	}, visit)
}

// filterManifest yields the live data files that may match the filter, and the delete files of the partitions that may.
func (s *scan) filterManifest(ctx context.Context, m listed, content []byte, yield func(*file) error) error {
	if m.unlisted {
		m.SpecID = manifest.HeaderSpecID(content)
	}
	l, err := s.layoutOf(m.Listed)
	if err != nil {
		return err
	}
	// One value serves every entry, so that a rejected one allocates nothing.
	f := &file{layout: l, schemas: s.schemas}
	byPartition, byColumn := spans(f.partitionSpan), spans(f.span)
	return manifest.Read(content, m.Listed, l.spec, manifest.WithStatistics, func(e *manifest.Entry) error {
		f.Entry = e
		switch {
		case e.Status == manifest.Deleted:
		case contents[e.Content] == "":
			return fmt.Errorf("%.300s has the content %d, which is neither data nor deletes", e.Path, e.Content)
		case s.incremental && (e.Status != manifest.Added || e.SnapshotID != m.AddedBy || e.Content != manifest.Data):
		case m.byPath && f.Target() != "",
			l.filter.mayMatch(byPartition) && (e.Content != manifest.Data || s.filter.mayMatch(byColumn)):
			return yield(new(*f))
		}
		return ctx.Err()
	})
}
