package selection

import (
	"cmp"
	"fmt"
	"time"

	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/iceberg/manifest"
)

// Outlook sums up a head, and what a requested run would do to it. It is stored, so its members keep their names.
type Outlook struct {
	DataFiles   int64 `json:"data-files"`
	DataBytes   int64 `json:"data-bytes"`
	DeleteFiles int64 `json:"delete-files"`
	// Small are the files to merge, and Deleted those to rewrite for their deletes. A file can be in both.
	Small   Work `json:"small"`
	Deleted Work `json:"deleted"`
	// Spent counts the delete files that apply to nothing.
	Spent int `json:"spent"`
	// QuietAt is set if a scheduled run would rewrite nothing before then.
	QuietAt time.Time `json:"quiet-at,omitzero"`
}

// Work counts the data files that are chosen for one reason.
type Work struct {
	// Files would be rewritten, and Unfit cannot be.
	Files int `json:"files"`
	Unfit int `json:"unfit"`
	// Reason is that of the first unfit one. It can quote a path.
	Reason string `json:"reason,omitempty"`
}

func (w *Work) leave(reason string) {
	w.Unfit++
	if w.Reason == "" {
		w.Reason = fmt.Sprintf("%.600s", reason)
	}
}

// HasWork reports whether a requested run would change the table.
func (o *Outlook) HasWork() bool { return cmp.Or(o.Small.Files, o.Deleted.Files, o.Spent) > 0 }

// Outlook takes what is known or Presumed of position delete files.
func (c Chooser) Outlook(named live.Targets, now time.Time) *Outlook {
	c.Requested = true
	plan := c.Choose(now)
	o := &Outlook{Small: plan.small, Deleted: plan.deleted, Spent: len(Spent(c.Files, nil, named))}
	for _, f := range c.Files.All {
		if f.Content == manifest.Data {
			o.DataFiles, o.DataBytes = o.DataFiles+1, o.DataBytes+f.Size
		} else {
			o.DeleteFiles++
		}
	}
	if len(plan.Slices) == 0 {
		return o
	}
	c.Requested = false
	if scheduled := c.Choose(now); len(scheduled.Slices) == 0 {
		o.QuietAt = scheduled.QuietAt
	}
	return o
}
