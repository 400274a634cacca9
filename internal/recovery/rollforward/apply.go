package rollforward

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/catalog/txn"
	"github.com/serac-catalog/serac/internal/objects"
)

// Take chooses a file for its entity, which gets the name if it is new. An empty name is the one that
// it has. It reports false if the entity has had that file already, as when a command is repeated.
func (p *Plan) Take(ctx context.Context, at objects.Location, name naming.Ident) (bool, error) {
	l, chosen := p.lineageOf(at)
	if l == nil {
		return false, fmt.Errorf("%s is not among the metadata files that were found", at)
	}
	if chosen.uuid == "" {
		return false, fmt.Errorf("cannot take %s: %s", at, chosen.damage)
	}
	if err := l.readJournal(ctx, p.config.Store, p.state.header.Epoch); err != nil {
		return false, err
	}
	if e := l.entity; e.live() {
		if name.Name != "" && !name.Equal(e.ident) {
			return false, fmt.Errorf("%s is of %s, not of %s; take it under that name, and then use serac rename", at, e.ident, name)
		}
		if l.versions[at] || slices.Contains(p.files.ancestry(e.at), at) {
			if l.finding != nil && e.at == at { // to choose the pointer's own file is to choose against the later ones
				l.finding.Leave()
			}
			return false, nil
		}
	}
	f := l.finding
	if f == nil {
		f = p.newFinding(l, chosen)
		p.Findings = append(p.Findings, f)
	}
	if name.Name != "" {
		f.Ident, f.NeedsName = name, false
	}
	if f.NeedsName {
		return false, fmt.Errorf("%s needs a name, as in --take sales.orders=FILE", at)
	}
	f.Confirmed = p.files.won[at] || (f.Confirmed && f.chosen == chosen)
	f.doubted = true
	p.choose(f, chosen)
	return true, nil
}

func (p *Plan) lineageOf(at objects.Location) (*lineage, *file) {
	for _, l := range p.lineages {
		if i := slices.IndexFunc(l.files, func(f *file) bool { return f.at == at }); i >= 0 {
			return l, l.files[i]
		}
	}
	return nil, nil
}

// Leave gives up a finding's files.
func (f *Finding) Leave() { f.Verdict, f.To, f.Why, f.Commits, f.Confirmed = Leave, "", "", 0, false }

// LeaveFile is Leave for the entity that has a file. It does nothing if that was done before.
func (p *Plan) LeaveFile(at objects.Location) error {
	l, _ := p.lineageOf(at)
	if l == nil {
		return fmt.Errorf("%s is not among the metadata files that were found", at)
	}
	if l.finding != nil {
		l.finding.Leave()
	}
	return nil
}

// LeaveName is LeaveFile for the only entity that has a name, or would get it.
func (p *Plan) LeaveName(name naming.Ident) error {
	named := slices.DeleteFunc(slices.Clone(p.lineages), func(l *lineage) bool {
		f := &Finding{lineage: l, chosen: l.files[0]}
		if l.entity != nil {
			return !l.entity.ident.Equal(name)
		}
		p.guessName(f)
		return !f.Ident.Equal(name)
	})
	if len(named) == 0 {
		return fmt.Errorf("no metadata was found for %s", name)
	}
	named = slices.DeleteFunc(named, func(l *lineage) bool { return l.finding == nil })
	if len(named) > 1 {
		return fmt.Errorf("%d findings have the name %s; give a metadata file of the one to leave", len(named), name)
	}
	for _, l := range named {
		l.finding.Leave()
	}
	return nil
}

// Apply takes and leaves what has that verdict, each entity in one change. One that the catalog
// refuses has Failed, and the others go on. After an error, Find and Apply can be run again.
func (p *Plan) Apply(ctx context.Context) error {
	findings := p.With(Take, Leave)
	for i, f := range findings {
		err := p.apply(ctx, f)
		switch {
		case refusal.ReasonOf(err) != "":
			f.Verdict, f.Why = Failed, err.Error()
		case err != nil:
			return fmt.Errorf("%s: %w", f.Ident, err)
		case f.Verdict == Take:
			f.Verdict = Taken
			if e := f.lineage.entity; e.awaitsPurge() {
				i := slices.Index(p.Purges, e.ident.String())
				p.Purges = slices.Delete(p.Purges, i, i+1)
			}
		default:
			f.Verdict = Left
		}
		p.config.Progress("Rolling forward", i+1, len(findings))
	}
	return nil
}

func (p *Plan) apply(ctx context.Context, f *Finding) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// An interruption waits for the change that is under way, so that its outcome is known.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), txn.MaxChangeTime)
	defer cancel()
	l, call := f.lineage, p.state.catalog.Operator(p.config.Principal)
	if f.New && f.Verdict == Leave {
		for _, n := range p.cancellations(l.entity) {
			if err := leaveOut(ctx, call, n.name); err != nil {
				return err
			}
		}
		return leaveOut(ctx, call, l.uuid)
	}
	i := slices.IndexFunc(p.state.warehouses, func(w state.Warehouse) bool { return w.Name == f.Warehouse })
	if i < 0 {
		return &refusal.Error{Reason: refusal.NoSuchWarehouse, Message: "It lies in none of the catalog's warehouses"}
	}
	call = call.In(p.state.warehouses[i])
	want := step{Kind: f.Kind, Ident: f.Ident, MetadataLocation: f.To, Former: p.locations(l, f.chosen)}
	want.Own, want.Discards = f.Own, f.doubted || f.Verdict == Leave
	want.JudgedUntilMS = p.state.judged[l.subject()].UntilMS
	for _, seen := range l.files {
		want.JudgedUntilMS = max(want.JudgedUntilMS, seen.writtenMS)
	}
	if l.entity != nil && l.entity.ReadOnly && f.Verdict == Take {
		want.AdoptedAt = p.adoptedAt(l.entity, f.chosen)
	}
	if !f.New {
		want.EntityID, want.Version = l.entity.ID, l.entity.Version
	} else if err := makeRoom(ctx, call, l.entity, &want); err != nil {
		return err
	}
	f.Own = f.Own && want.EntityID != ""
	return commitStep(ctx, call, want)
}

// makeRoom creates the namespace, and undrops what still can be, which keeps its grants and its history.
func makeRoom(ctx context.Context, call *catalog.Call, dropped *entity, want *step) error {
	if _, err := call.CreateNamespace(ctx, want.Ident.Namespace, nil); err != nil && refusal.ReasonOf(err) != refusal.AlreadyExists {
		return err
	}
	if dropped == nil {
		return nil
	}
	report, err := call.Undrop(ctx, dropped.ID, catalog.Undrop{As: want.Ident, SkipFileCheck: true, RollsForward: true})
	if _, refused := errors.AsType[*refusal.Error](err); refused {
		return nil // it is registered anew
	}
	want.EntityID, want.Version = report.EntityID, report.Version
	return err
}
