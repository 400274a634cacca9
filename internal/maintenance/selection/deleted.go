package selection

import (
	"slices"

	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/maintenance/policy"
)

// deletedRows judges from manifests which data files are worth rewriting for their deletes alone.
type deletedRows struct {
	*live.Files
	// rows are all that the table stores.
	rows float64
	// enough is the share of a file's rows that must be deleted.
	enough float64
}

// newDeletedRows lets any delete count in a run that was asked for, if the table has many delete files.
func newDeletedRows(files *live.Files, requested bool) deletedRows {
	d, deleteFiles := deletedRows{Files: files, enough: policy.HeavyDeleteShare}, 0
	for _, f := range files.All {
		if f.Content == manifest.Data {
			d.rows += float64(f.Rows)
		} else {
			deleteFiles++
		}
	}
	if requested && deleteFiles >= policy.ManyDeleteFiles {
		d.enough = 0
	}
	return d
}

// within returns the test for one partition's files. Deletes that name no single
// file are taken to be spread evenly, and an equality delete to remove one row.
func (d deletedRows) within(part *live.Partition) (isHeavy func(*live.File) bool) {
	var rows, shared float64
	for _, f := range d.Data[part] {
		rows += float64(f.Rows)
	}
	common := slices.DeleteFunc(d.DeletesOf(d.Data[part]), func(f *live.File) bool { return f.Target != "" })
	var newest *live.File
	for _, f := range common {
		if f.IsGlobal() {
			shared += float64(f.Rows) / max(d.rows, 1)
		} else {
			shared += float64(f.Rows) / max(rows, 1)
		}
		if newest == nil || f.Sequence > newest.Sequence {
			newest = f
		}
	}
	return func(f *live.File) bool {
		var share float64
		// A delete that is as old as the file was either applied when that was written, or is of the same commit.
		if newest != nil && newest.Sequence > f.Sequence {
			share = shared
		}
		for _, own := range d.OwnDeletes(f) {
			share += float64(own.Rows) / float64(max(f.Rows, 1))
		}
		return share > 0 && share >= d.enough
	}
}
