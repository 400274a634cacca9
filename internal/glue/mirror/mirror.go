// Package mirror keeps a Glue table for each Serac table, for Athena and Redshift.
//
// It works on one name in Glue at a time: it reads what Glue has there, then which
// table belongs there, and writes on condition of Glue's VersionId. In that order, an
// older pointer cannot replace a newer one. Glue has no such condition for a create
// or a delete, so whoever wrote looks again, until there is nothing to do.
//
// It may import other packages of glue, events, catalog and the ground.
package mirror

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/glue"
)

const (
	// maxRounds bounds the rereading of a Glue table that others keep writing.
	maxRounds = 12
	// catchUpRounds is how often the mirror tries to catch up with a table that keeps committing.
	// Each of its later versions has an event of its own.
	catchUpRounds = 3
	// glueAttempts take up to half a minute of the SDK's pauses.
	glueAttempts = 5
)

// Mirror keeps one catalog's tables in one account's Glue. It is safe for concurrent use.
type Mirror struct {
	Glue    *glue.Client
	Account string
	Catalog Catalog
	// Identity tells this catalog's marks from another's. It is the location of the
	// default warehouse, which never changes and outlives a restore into a new stack.
	Identity  string
	Selection Selection
	// Overwrite names the places, as DATABASE.TABLE, that may be taken from another
	// writer. Overwriting, if set, is told first.
	Overwrite   []string
	Overwriting func(at Place, location string)
	DryRun      bool
	// Announce, if set, gets what a reader of Glue can now see, and what stands in the way.
	Announce func(context.Context, Event) error
}

// NewGlue returns a client that waits out Glue's throttling, which a large import meets.
func NewGlue(config aws.Config) *glue.Client {
	return glue.NewFromConfig(config, func(o *glue.Options) { o.RetryMaxAttempts = glueAttempts })
}

// Outcome is what was done at a place, or why nothing was.
type Outcome string

// The outcomes.
const (
	Created Outcome = "created"
	Updated Outcome = "updated"
	Removed Outcome = "removed"
	Current Outcome = "current"
	// Skipped is for what is not to be mirrored, or not to be touched.
	Skipped Outcome = "skipped"
	// Diverged means that someone wrote through Glue.
	Diverged Outcome = "diverged"
	// Blocked means that the name in Glue is not this table's to write.
	Blocked Outcome = "blocked"
	Failed  Outcome = "failed"
)

// Result is the state of one place.
type Result struct {
	Database string  `json:"glue-database"`
	Table    string  `json:"glue-table"`
	Outcome  Outcome `json:"outcome"`
	Reason   string  `json:"reason,omitzero"`
	// GlueLocation is where Glue pointed before.
	GlueLocation string `json:"glue-metadata-location,omitzero"`
}

// NeedsAttention reports whether Glue is left out of step.
func (r Result) NeedsAttention() bool {
	return r.Outcome == Diverged || r.Outcome == Blocked || r.Outcome == Failed
}

// target is a place, and a table that may belong there. Either of its id and its name may
// be missing or outdated.
type target struct {
	at   Place
	name Name
	id   string
}

// Follow brings Glue up to date for a table, and for the names that it is said to have had.
func (m *Mirror) Follow(ctx context.Context, id string, names ...Name) (results []Result, err error) {
	t, err := m.find(ctx, id, names[0])
	if err != nil {
		return nil, err
	}
	// The new name comes first, so that a rename leaves no moment without a table.
	var targets []target
	if t != nil {
		if at, ok := m.home(t); ok {
			targets = append(targets, target{at, t.name(), id})
		}
	}
	for _, n := range names {
		if at := n.place(); m.Selection.covers(n) && !slices.ContainsFunc(targets, func(l target) bool { return l.at == at }) {
			targets = append(targets, target{at: at, name: n})
		}
	}
	for _, l := range targets {
		result, failure := m.converge(ctx, l)
		results, err = append(results, result), errors.Join(err, failure)
	}
	return results, err
}

// find tries the name first, which is one read, and needs no journal record that may have expired.
func (m *Mirror) find(ctx context.Context, id string, n Name) (*Table, error) {
	if t, err := m.Catalog.Named(ctx, n); err != nil || t != nil && t.EntityID == id {
		return t, err
	}
	return m.Catalog.Entity(ctx, n.Warehouse, id)
}

// converge writes a place until it finds nothing to do there. It announces a current
// mirror even if it wrote nothing, since whoever did may have died before saying so.
func (m *Mirror) converge(ctx context.Context, l target) (result Result, err error) {
	defer func() {
		result.Database, result.Table = l.at.Database, l.at.Table
		if err != nil {
			result.Outcome, result.Reason = Failed, err.Error()
		}
	}()
	var first step
	var announced string
	for round := range maxRounds {
		s, err := m.decide(ctx, l, round >= catchUpRounds)
		if err != nil {
			return result, err
		}
		if round == 0 {
			first = s
		}
		if s.Outcome == again {
			continue
		}
		if round >= catchUpRounds && s.overtook(first) {
			s.Outcome, s.table.Version, s.table.MetadataLocation = Current, s.inGlue.version(), s.inGlue.location()
		}
		writes := s.Outcome == Created || s.Outcome == Updated || s.Outcome == Removed
		if writes && !m.DryRun {
			err := m.write(ctx, l.at, s)
			if raced(err) {
				continue
			}
			if err != nil {
				return result, fmt.Errorf("write %s in Glue: %w", l.at, err)
			}
		}
		if result.Outcome == "" || s.NeedsAttention() {
			result = s.Result
		}
		if e, ok := m.event(l.at, s); ok && m.Announce != nil && !m.DryRun && e.ID != announced {
			if err := m.Announce(ctx, e); err != nil {
				return result, err
			}
			announced = e.ID
		}
		if !writes || m.DryRun {
			return result, nil
		}
	}
	return result, fmt.Errorf("%s did not settle in %d attempts", l.at, maxRounds)
}
