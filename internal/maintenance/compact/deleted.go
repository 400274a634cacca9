package compact

import (
	"slices"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/maintenance/policy"
)

// deletedRows judges from manifests which data files are worth rewriting for their deletes alone.
type deletedRows struct {
	*liveFiles
	// rows are all that the table stores.
	rows float64
	// enough is the share of a file's rows that must be deleted.
	enough float64
}

// newDeletedRows lets any delete count in a run that was asked for, if the table has as many delete files as health objects to.
func newDeletedRows(live *liveFiles, requested bool) deletedRows {
	d, deleteFiles := deletedRows{liveFiles: live, enough: policy.HeavyDeleteShare}, 0
	for _, f := range live.all {
		if f.content == manifest.Data {
			d.rows += float64(f.rows)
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
func (d deletedRows) within(part *partition) (isHeavy func(*file) bool) {
	var rows, shared float64
	for _, f := range d.data[part] {
		rows += float64(f.rows)
	}
	common := slices.DeleteFunc(d.deletesOf(d.data[part]), func(f *file) bool { return f.target != "" })
	var newest *file
	for _, f := range common {
		if f.isGlobal() {
			shared += float64(f.rows) / max(d.rows, 1)
		} else {
			shared += float64(f.rows) / max(rows, 1)
		}
		if newest == nil || f.sequence > newest.sequence {
			newest = f
		}
	}
	return func(f *file) bool {
		var share float64
		// A delete that is as old as the file was either applied when that was written, or is of the same commit.
		if newest != nil && newest.sequence > f.sequence {
			share = shared
		}
		for _, own := range d.ofFile[f.path] {
			if own.reaches(f.sequence) {
				share += float64(own.rows) / float64(max(f.rows, 1))
			}
		}
		return share > 0 && share >= d.enough
	}
}
