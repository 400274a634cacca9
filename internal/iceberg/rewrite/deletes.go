package rewrite

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/iceberg-go"

	"github.com/serac-catalog/serac/internal/iceberg/datafile"
	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/iceberg/sorting"
)

// readDeletes returns the mask of some data files.
func (r *Rewriter) readDeletes(ctx context.Context, inputs, deletes []*live.File) (*mask, error) {
	m := &mask{
		inputs: map[string]*live.File{}, positions: map[string][]byte{}, hasVector: map[string]bool{}, refused: map[string]error{}, equalities: map[string]*equality{},
	}
	for _, input := range inputs {
		m.inputs[input.Path] = input
	}
	for _, d := range deletes {
		m.hasPositions = m.hasPositions || d.Content == manifest.PositionDeletes
		if d.Vector != nil {
			m.hasVector[d.Target] = true
		}
	}
	return m, r.eachFile(ctx, deletes, func(d *live.File, open opener) error {
		err := r.readDelete(ctx, d, open, m)
		if d.Target == "" || !live.IsUnfit(err) {
			return err
		}
		m.refused[d.Target] = err
		return nil
	})
}

func (r *Rewriter) readDelete(ctx context.Context, d *live.File, open opener, m *mask) error {
	switch {
	case d.Content == manifest.EqualityDeletes:
		return r.readEqualities(ctx, d, open, m)
	case d.Vector != nil:
		return readVector(d, open, m)
	}
	return r.readPositions(ctx, d, open, m)
}

// ReadTargets finds out which data files position delete files name. One that cannot be read
// stays unknown, and so is taken to name any.
func (r *Rewriter) ReadTargets(ctx context.Context, deletes []*live.File) error {
	unknown := slices.DeleteFunc(slices.Clone(deletes), func(d *live.File) bool {
		_, read := r.Named[d.Key]
		return read || d.Content != manifest.PositionDeletes || d.Target != "" || d.Flaw != ""
	})
	return r.eachFile(ctx, unknown, func(d *live.File, open opener) error {
		if err := r.readPositions(ctx, d, open, &mask{}); !live.IsUnfit(err) {
			return err
		}
		return nil
	})
}

func readVector(d *live.File, open opener, m *mask) (err error) {
	defer recovered(&err)
	content, err := open()
	if err != nil {
		return err
	}
	positions, err := datafile.ReadVector(content, d.Rows)
	if err != nil {
		return unreadable(d.Path, err)
	}
	for at := range positions {
		if at >= maxMaskedRows {
			break
		}
		if err := m.deletePosition(d.Target, int64(at)); err != nil {
			return err
		}
	}
	return nil
}

func (r *Rewriter) readPositions(ctx context.Context, d *live.File, open opener, m *mask) error {
	in, err := openParquet(d, open, nil) // The table may have a column of its own named pos.
	if err != nil {
		return err
	}
	named := map[string]bool{}
	err = in.each(ctx, in.PositionDeletes(), func(batch arrow.RecordBatch, _ int64) error {
		paths, positions := batch.Column(0).(*array.String), batch.Column(1).(*array.Int64)
		for i := range paths.Len() {
			if !named[paths.Value(i)] {
				named[strings.Clone(paths.Value(i))] = true
			}
			input := m.inputs[paths.Value(i)]
			if input == nil || m.hasVector[input.Path] || !d.Reaches(input.Sequence) || d.Target != "" && d.Target != input.Path {
				continue
			}
			if err := m.deletePosition(input.Path, positions.Value(i)); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && d.Target == "" {
		r.Named[d.Key] = slices.Collect(maps.Keys(named))
	}
	return err
}

func (r *Rewriter) readEqualities(ctx context.Context, d *live.File, open opener, m *mask) error {
	in, err := openParquet(d, open, r.mapping)
	if err != nil {
		return err
	}
	ids := slices.Sorted(slices.Values(d.EqualityIDs))
	terms, selected := make([]metadata.Term, len(ids)), map[int]iceberg.Void{}
	for i, id := range ids {
		if !in.Has(id) {
			return live.Unfitf("%q does not hold field %d, by which it deletes", d.Path, id)
		}
		terms[i], selected[id] = metadata.Term{SourceID: id}, iceberg.Void{}
	}
	// The delete file has only some columns, so they lie elsewhere in its batches than in the data's.
	pruned, err := iceberg.PruneColumns(r.stored, selected, false)
	if err != nil {
		return unreadable(d.Path, err)
	}
	inDeletes, err := sorting.NewKey(pruned, terms)
	if err != nil {
		return unreadable(d.Path, err)
	}
	name := fmt.Sprint(ids)
	if m.equalities[name] == nil {
		inData, _ := sorting.NewKey(r.stored, terms) // It has every column that pruned has.
		m.equalities[name] = &equality{inData, map[string]int64{}}
	}
	deleted := m.equalities[name].deleted
	return in.each(ctx, in.Batches(datafile.Projection{Schema: pruned}), func(batch arrow.RecordBatch, _ int64) error {
		appendKey := inDeletes.Of(batch)
		for row := range int(batch.NumRows()) {
			key := string(appendKey(nil, row))
			m.keyBytes += len(key)
			if m.keyBytes > maxKeyBytes {
				return live.Unfitf("the equality deletes that apply have more than %d bytes of keys", maxKeyBytes)
			}
			deleted[key] = max(deleted[key], d.Sequence)
		}
		return nil
	})
}
