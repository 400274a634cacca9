package mirror

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/glue"
	"github.com/aws/aws-sdk-go-v2/service/glue/types"
	"github.com/aws/smithy-go"

	"github.com/serac-catalog/serac/internal/glue/gluetable"
)

// again is the outcome of a round in which the table moved between two reads of it.
const again Outcome = "again"

// step is what to do at a place.
type step struct {
	Result
	inGlue glueEntry
	// table is the one that belongs there, if any, and metadata its document if it was needed.
	table    *Table
	metadata []byte
	// noDatabase is set if the database must be created first.
	noDatabase bool
}

func (s step) is(outcome Outcome, reason string) step {
	s.Outcome, s.Reason, s.GlueLocation = outcome, reason, s.inGlue.location()
	return s
}

// overtook reports whether Glue has since been given the table that the first step saw,
// or a later version of it.
func (s step) overtook(first step) bool {
	return s.Outcome == Updated && first.table != nil && s.table.EntityID == first.table.EntityID && s.table.Epoch == first.table.Epoch &&
		s.inGlue.untouched() && s.inGlue.marks[markEntity] == s.table.EntityID && s.inGlue.location() != first.inGlue.location() &&
		first.table.Version <= s.inGlue.version() && s.inGlue.version() < s.table.Version
}

// decide reads Glue and then Serac, and returns what to do at a place. With acceptNewer, it takes
// the columns from a later version than the pointer's rather than read again.
func (m *Mirror) decide(ctx context.Context, l target, acceptNewer bool) (s step, err error) {
	s.inGlue, err = read(ctx, m.Glue, nil, l.at)
	if deniedByLakeFormation(err) {
		return m.decideHidden(ctx, l, err)
	}
	if err != nil {
		return s, err
	}
	var rival *Table
	s.table, rival, err = m.owner(ctx, l, s.inGlue)
	if err != nil {
		return s, err
	}
	if rival != nil {
		s.table = rival
		return s.is(Blocked, "it is the mirror of another table"), nil
	}
	if s.table == nil {
		return m.decideWithoutTable(l.at, s, ""), nil
	}
	if s.table.Delta {
		s.table = nil
		return m.decideWithoutTable(l.at, s, "a Delta UniForm table, whose pointer lags behind Delta's log"), nil
	}
	s = m.decideForTable(l.at, s)
	if s.Outcome == Created || s.Outcome == Updated {
		var location string
		location, s.metadata, err = m.Catalog.Metadata(ctx, s.table.name())
		if err != nil {
			return s, err
		}
		if s.metadata == nil || location != s.table.MetadataLocation && !acceptNewer {
			return s.is(again, ""), nil
		}
	}
	if s.Outcome == Created && !m.adopted(s.table) {
		return m.checkDatabase(ctx, l.at, s)
	}
	return s, nil
}

// owner returns the table that belongs at a place. An adopted table keeps its original,
// and the target's table is then its rival.
func (m *Mirror) owner(ctx context.Context, l target, h glueEntry) (owner, rival *Table, err error) {
	var candidates []*Table
	add := func(t *Table, failure error) {
		if err == nil && m.belongs(t, l.at) {
			candidates = append(candidates, t)
		} else if err == nil {
			err = failure
		}
	}
	last, known := h.name()
	if id := h.marks[markEntity]; h.handed() && id != l.id {
		if !known {
			last = l.name
		}
		add(m.find(ctx, id, last))
	}
	named, failure := m.Catalog.Named(ctx, l.name)
	if failure == nil && l.id != "" && (named == nil || named.EntityID != l.id) {
		add(m.Catalog.Entity(ctx, l.name.Warehouse, l.id))
	}
	add(named, failure)
	// A target that claims an original must not displace the table whose name it is.
	if known && !h.handed() && (last.Warehouse != l.name.Warehouse || last.path() != l.name.path()) {
		add(m.Catalog.Named(ctx, last))
	}
	if err != nil || len(candidates) == 0 {
		return nil, nil, err
	}
	owner = candidates[max(0, slices.IndexFunc(candidates, func(t *Table) bool { return t.EntityID == h.marks[markEntity] }))]
	if i := slices.IndexFunc(candidates, func(t *Table) bool { return t.EntityID == l.id }); i >= 0 && owner.EntityID != l.id {
		rival = candidates[i]
	}
	return owner, rival, nil
}

// decideForTable decides what to do at a place where a Serac table belongs.
func (m *Mirror) decideForTable(at Place, s step) step {
	h, t := s.inGlue, s.table
	original, imported := m.original(t)
	same, ours := h.marks[markEntity] == t.EntityID, h.marks[markCatalog] == m.Identity
	justHanded := same && h.handed() && h.marks[markCatalog] == ""
	switch {
	case h.table == nil && !m.adopted(t):
		return s.is(Created, "")
	case h.table == nil:
		s = s.is(Diverged, "the original was deleted through Glue")
	case imported && original == at && !t.Source.Adopted && (!ours || h.handed()):
		return s.is(Skipped, "imported from here, and not adopted")
	case m.adopted(t) && !same:
		s = s.is(Diverged, "the original does not bear this table's stamp")
	case !ours && !justHanded && h.marks[markCatalog] != "":
		s = s.is(Blocked, "it belongs to the catalog at "+h.marks[markCatalog])
	case !ours && !justHanded:
		s = s.is(Blocked, "the mirror did not create it, or a writer removed its marks")
	case ours && same && h.untouched() && h.location() == t.MetadataLocation && h.version() == t.Version:
		return s.is(Current, "")
	case h.location() == t.MetadataLocation,
		ours && h.untouched(),
		// A stamp can be renewed over a commit that Serac never saw, so it is not the measure.
		justHanded && t.Source != nil && h.location() == t.Source.MetadataLocation:
		return s.is(Updated, "")
	default:
		s = s.is(Diverged, "it was written through Glue")
	}
	switch {
	case !slices.Contains(m.Overwrite, at.String()):
		return s
	case h.table == nil:
		return s.is(Created, "")
	case h.marks == nil && !gluetable.IsIceberg(h.table.Parameters):
		return s.is(Blocked, "it is not an Iceberg table")
	}
	return s.is(Updated, overwritten)
}

// overwritten is the reason of a step that takes a place from another writer.
const overwritten = "overwritten"

// decideWithoutTable decides what to do at a place where no Serac table belongs.
func (m *Mirror) decideWithoutTable(at Place, s step, why string) step {
	switch h := s.inGlue; {
	case h.marks[markCatalog] != m.Identity:
		return s.is(Skipped, why)
	case h.handed():
		return s.is(Skipped, "handed over for a table that is gone; it stays")
	case h.untouched():
		return s.is(Removed, why)
	case slices.Contains(m.Overwrite, at.String()):
		return s.is(Removed, overwritten)
	}
	return s.is(Diverged, "it was written through Glue, and its table is no longer there")
}

// checkDatabase keeps new tables out of others' databases. A namespace that the selection
// lists by name may use the existing database of that name, unless it is another catalog's.
func (m *Mirror) checkDatabase(ctx context.Context, at Place, s step) (step, error) {
	reply, err := m.Glue.GetDatabase(ctx, &glue.GetDatabaseInput{Name: &at.Database})
	if is[*types.EntityNotFoundException](err) {
		s.noDatabase = true
		return s, nil
	}
	if err != nil {
		return s, fmt.Errorf("read the database %s from Glue: %w", at.Database, err)
	}
	switch owner := reply.Database.Parameters[markCatalog]; {
	case owner == m.Identity, owner == "" && m.Selection.listsExactly(s.table.name()):
		return s, nil
	case owner != "":
		return s.is(Blocked, "its database belongs to the catalog at "+owner), nil
	}
	return s.is(Blocked, "the mirror did not create its database; list the namespace by name to use it"), nil
}

// denied reports whether Glue refused a call for want of rights. The SDK has no type for that on most calls.
func denied(err error) bool {
	refusal, ok := errors.AsType[smithy.APIError](err)
	return ok && refusal.ErrorCode() == "AccessDeniedException"
}

// deniedByLakeFormation tells a denial of one object from those of IAM and KMS, which usually are of all.
func deniedByLakeFormation(err error) bool {
	return denied(err) && strings.Contains(err.Error(), "Lake Formation")
}

// decideHidden decides for a place that Lake Formation hides. The denial stays an error if the
// mirror has a table to write there, or if the database is its own.
func (m *Mirror) decideHidden(ctx context.Context, l target, denial error) (s step, err error) {
	t, _, err := m.owner(ctx, l, glueEntry{})
	if err != nil {
		return s, err
	}
	if t != nil {
		if original, imported := m.original(t); !imported || original != l.at || t.Source.Adopted {
			return s, denial
		}
	}
	reply, err := m.Glue.GetDatabase(ctx, &glue.GetDatabaseInput{Name: &l.at.Database})
	if err != nil && !deniedByLakeFormation(err) || err == nil && reply.Database.Parameters[markCatalog] == m.Identity {
		return s, errors.Join(denial, err)
	}
	return s.is(Skipped, "Lake Formation hides it, and nothing is to be mirrored there"), nil
}
