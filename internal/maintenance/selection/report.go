package selection

import (
	"crypto/sha256"
	"fmt"
	"time"

	"github.com/serac-catalog/serac/internal/iceberg/live"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/maintenance/policy"
	"github.com/serac-catalog/serac/internal/objects"
)

// ReportName is that of the checkpoint which holds a table's Report.
const ReportName = "compact"

// maxManifestRewrites bounds a walk along parents, which clients write.
const maxManifestRewrites = 16

// Report is how the last compaction, or dry run, left a table.
type Report struct {
	At time.Time `json:"at"`
	// Snapshot is main's, and Basis stands for all else that a run goes by.
	Snapshot int64  `json:"snapshot"`
	Basis    string `json:"basis"`
	// Outlook is nil if the manifests could not be read.
	Outlook *Outlook `json:"outlook,omitempty"`
	// Opened says that the run learnt more from the files than their manifests tell.
	Opened bool `json:"opened,omitzero"`
	// Obstacle stopped the run at this snapshot. Unwritable stops it at any, as long as Basis holds.
	Obstacle   string `json:"obstacle,omitempty"`
	Unwritable string `json:"unwritable,omitempty"`
}

// NewReport returns one that says only what it is about.
func NewReport(table *metadata.Table, settings policy.Compaction, locations []objects.Location, now time.Time) Report {
	snapshot, _ := table.Ref(live.MainBranch)
	return Report{At: now.UTC(), Snapshot: snapshot, Basis: Basis(table, settings, locations)}
}

// Basis is a digest of what a run goes by, apart from the table's files.
func Basis(table *metadata.Table, settings policy.Compaction, locations []objects.Location) string {
	_, schema := table.SchemaJSON()
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%d %d %s %q %v %v", table.FormatVersion(), table.SortOrderID(), schema, table.Properties(), settings, locations)))
}

// IsCurrent reports whether main still has the files that were seen, under the same Basis. Merging its manifests changes none.
func (r Report) IsCurrent(table *metadata.Table, basis string) bool {
	id, ok := table.Ref(live.MainBranch)
	if !ok || r.Basis != basis {
		return false
	}
	for range maxManifestRewrites {
		s, found := table.Snapshot(id)
		if id == r.Snapshot || !found || s.Parent == nil {
			break
		}
		if summary := s.Summary(); summary["operation"] != "replace" || summary["manifests-replaced"] == "" || summary["deleted-data-files"] != "" || summary["removed-delete-files"] != "" {
			break
		}
		id = *s.Parent
	}
	return id == r.Snapshot
}
