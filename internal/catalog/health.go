package catalog

import (
	"context"

	"github.com/serac-catalog/serac/internal/access"
	"github.com/serac-catalog/serac/internal/health"
	"github.com/serac-catalog/serac/internal/journal"
	"github.com/serac-catalog/serac/internal/metadata"
)

// Checkup is what maintenance a table needs, and the policy that it was judged by.
type Checkup struct {
	Policy map[string]string
	// Paused says that a restore has paused maintenance.
	Paused   bool
	Findings []health.Finding
}

// CheckHealth reads no file but the table's current metadata.
func (c *Call) CheckHealth(ctx context.Context, id Ident) (Checkup, error) {
	p, d, err := c.current(ctx, journal.Table, id, access.Describe)
	if err != nil {
		return Checkup{}, err
	}
	s := health.Subject{Table: d.(*metadata.Table)}
	if s.Policy, err = c.inherited(ctx, p.Namespace, d.Properties()); err != nil {
		return Checkup{}, err
	}
	if s.WhyKeepFiles, err = c.whyKeepFiles(ctx, p, d.Properties(), s.Policy); err != nil {
		return Checkup{}, err
	}
	paused, err := c.MaintenancePaused(ctx)
	switch {
	case p.checkWritable() != nil:
		s.WhyNotRun = "the table is read-only"
	case paused:
		s.WhyNotRun = pausedAfterRestore
	}
	return Checkup{Policy: s.Policy, Paused: paused, Findings: health.Check(s, c.config.Now())}, err
}
