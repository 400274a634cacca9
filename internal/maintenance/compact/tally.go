package compact

import (
	"strconv"

	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/iceberg/manifest"
)

// tally is the counts of a snapshot's summary.
type tally map[string]int64

func (t tally) add(f manifest.File) {
	t["added-data-files"]++
	t["added-records"] += f.Rows
	t["added-files-size"] += f.Size
}

func (t tally) remove(f *live.File) {
	t["removed-files-size"] += f.Size
	files, rows := "removed-position-delete-files", "removed-position-deletes"
	switch {
	case f.Content == manifest.Data:
		t["deleted-data-files"]++
		t["deleted-records"] += f.Rows
		return
	case f.Content == manifest.EqualityDeletes:
		files, rows = "removed-equality-delete-files", "removed-equality-deletes"
	case f.Vector != nil:
		files = "removed-dvs"
	}
	t["removed-delete-files"]++
	t[files]++
	t[rows] += f.Rows
}

// totalsOf counts a snapshot's totals from its files, since some writers leave them out of the summary.
func totalsOf(files []*live.File) map[string]string {
	var count, rows [3]int64 // by content
	for _, f := range files {
		count[f.Content]++
		rows[f.Content] += f.Rows
	}
	text := func(n int64) string { return strconv.FormatInt(n, 10) }
	return map[string]string{
		"total-data-files": text(count[manifest.Data]), "total-records": text(rows[manifest.Data]), "total-files-size": text(live.TotalSize(files)),
		"total-delete-files":     text(count[manifest.PositionDeletes] + count[manifest.EqualityDeletes]),
		"total-position-deletes": text(rows[manifest.PositionDeletes]), "total-equality-deletes": text(rows[manifest.EqualityDeletes]),
	}
}

// summary carries on each total that the parent has, as Java does.
func (t tally) summary(parent map[string]string) map[string]string {
	summary := map[string]string{"operation": "replace", "engine-name": "serac"}
	for name, count := range t {
		summary[name] = strconv.FormatInt(count, 10)
	}
	for name, change := range map[string]int64{
		"total-data-files":       t["added-data-files"] - t["deleted-data-files"],
		"total-records":          t["added-records"] - t["deleted-records"],
		"total-files-size":       t["added-files-size"] - t["removed-files-size"],
		"total-delete-files":     -t["removed-delete-files"],
		"total-position-deletes": -t["removed-position-deletes"],
		"total-equality-deletes": -t["removed-equality-deletes"],
	} {
		if total, err := strconv.ParseInt(parent[name], 10, 64); err == nil && total+change >= 0 {
			summary[name] = strconv.FormatInt(total+change, 10)
		}
	}
	return summary
}
