package migrate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/events/event"
	"github.com/serac-catalog/serac/internal/migrate/source"
	"github.com/serac-catalog/serac/internal/migrate/transfer"
	"github.com/serac-catalog/serac/internal/parallel"
)

// Origin is a source that is open for adoptions.
type Origin struct {
	source.Catalog
	// HandOver, if set, makes a table of the source follow its Serac table. It must refuse
	// if the entry's pointer has moved, have no effect before the adoption, and be safe to repeat.
	HandOver func(ctx context.Context, e source.Entry, entityID string, dryRun bool) error
}

// AdoptOptions say what to adopt, and how.
type AdoptOptions struct {
	Run
	// Tables end in their names. Namespaces stand for all that is below them.
	Tables, Namespaces [][]string
	// Open returns the source that has an ID. It is called once for each.
	Open func(ctx context.Context, id string) (Origin, error)
	// Watch is how long to wait before the last look at the source.
	Watch time.Duration
}

type adoption struct {
	state.PointerInfo
	origin Origin
	result Result
}

type adopter struct {
	AdoptOptions
	serac  *serac
	report *Report
}

// Adopt makes Serac the writer of tables and views that were imported.
func Adopt(ctx context.Context, to *client.Client, options AdoptOptions) *Report {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ad := &adopter{options, &serac{client: to, stop: stop}, &Report{DryRun: options.DryRun}}
	all := ad.withOrigins(ctx, ad.find(ctx))

	ad.each(ctx, "Adopting", len(all), func(i int) { all[i].result = ad.adopt(ctx, all[i]) })
	if !ad.DryRun && slices.ContainsFunc(all, func(a *adoption) bool { return a.result.Outcome == Adopted }) {
		parallel.Sleep(ctx, ad.Watch)
	}
	ad.each(ctx, "Looking for writers", len(all), func(i int) { all[i].result = ad.recheck(ctx, all[i]) })
	for _, a := range all {
		if a.result.Outcome != "" {
			ad.report.add(ctx, a.result)
		}
	}
	ad.report.finish(ctx)
	return ad.report
}

// find returns each imported table that is asked for, once.
func (ad *adopter) find(ctx context.Context) []*adoption {
	found := map[string]*adoption{}
	consider := func(p state.PointerInfo, otherwise Outcome) {
		result := Result{Kind: string(p.Kind), Name: event.Path(qualified(p.Namespace, p.Name))}
		switch {
		case p.Delta:
			ad.report.add(ctx, result.is(otherwise, "it is a Delta table, which only Delta may write"))
		case p.Source == nil:
			ad.report.add(ctx, result.is(otherwise, "it was not imported, so Serac is its writer already"))
		default:
			found[p.EntityID] = &adoption{PointerInfo: p, result: result}
		}
	}
	for _, table := range ad.Tables {
		namespace, name := table[:len(table)-1], table[len(table)-1]
		pointers, err := ad.serac.pointers(ctx, namespace, name)
		if p, ok := pointers[name]; ok {
			consider(p, Failed)
			continue
		}
		if err == nil {
			err = errors.New("there is no such table or view here: import it first")
		}
		ad.report.add(ctx, Result{Kind: string(journal.Table), Name: event.Path(table)}.failed(err))
	}
	for queue := slices.Clone(ad.Namespaces); len(queue) > 0 && ctx.Err() == nil; queue = queue[1:] {
		pointers, err := ad.serac.pointers(ctx, queue[0], "")
		for _, p := range pointers {
			consider(p, Skipped)
		}
		var children [][]string
		if err == nil {
			children, err = ad.serac.children(ctx, queue[0])
		}
		queue = append(queue, children...)
		if err != nil {
			ad.report.add(ctx, Result{Kind: namespaceKind, Name: event.Path(queue[0])}.failed(err))
		}
	}
	return slices.Collect(maps.Values(found))
}

// withOrigins returns the adoptions whose source could be opened, and reports the others.
func (ad *adopter) withOrigins(ctx context.Context, all []*adoption) (ready []*adoption) {
	bySource := map[string][]*adoption{}
	for _, a := range all {
		bySource[a.Source.Catalog] = append(bySource[a.Source.Catalog], a)
	}
	for id, adoptions := range bySource {
		origin, err := ad.Open(ctx, id)
		if err == nil && origin.ID() != id {
			err = fmt.Errorf("it was imported from %s, and not from %s", id, origin.ID())
		}
		for _, a := range adoptions {
			if err != nil {
				ad.report.add(ctx, a.result.failed(err))
				continue
			}
			a.origin = origin
			ready = append(ready, a)
		}
	}
	return ready
}

func (a *adoption) entry(location string) source.Entry {
	return source.Entry{Namespace: a.Source.Namespace, Name: a.Source.Name, Kind: a.Kind, MetadataLocation: location}
}

func (ad *adopter) adopt(ctx context.Context, a *adoption) Result {
	result := a.result
	if a.Source.Adopted {
		result.Location = a.Source.MetadataLocation
		return result.is(Unchanged, "")
	}
	var err error
	result.Location, err = a.origin.Pointer(ctx, a.entry(""))
	if err != nil {
		return result.failed(fmt.Errorf("reread the source's pointer: %w", err))
	}
	if err := ad.takeOver(ctx, a, result.Location); err != nil {
		return result.failed(err)
	}
	if !naming.SameFile(result.Location, a.Source.MetadataLocation) {
		return result.is(Adopted, "caught up with the source first")
	}
	return result.is(Adopted, "")
}

// takeOver hands a table over at its source, and then adopts it. In that order the adoption's
// event finds the hand-over done, and after an interruption the next run starts the table again.
func (ad *adopter) takeOver(ctx context.Context, a *adoption, location string) error {
	handsOver := a.origin.HandOver != nil && a.Kind == journal.Table
	if handsOver || ad.DryRun {
		// An adoption catches up as an import does. One that would be refused leaves the source untouched.
		from := item.Origin{Catalog: a.Source.Catalog, Namespace: append([]string{}, a.Source.Namespace...), Name: a.Source.Name}
		dryRun := transfer.ImportRequest{Kind: a.Kind, Name: a.Name, MetadataLocation: location, Source: from, DryRun: true}
		if err := ad.serac.post(ctx, managed(a.Namespace, "/imports"), dryRun, nil); err != nil {
			return err
		}
	}
	if handsOver {
		if err := a.origin.HandOver(ctx, a.entry(location), a.EntityID, ad.DryRun); err != nil {
			return err
		}
	}
	if ad.DryRun {
		return nil
	}
	return ad.serac.post(ctx, managed(a.Namespace, "/adoptions"), transfer.AdoptRequest{Name: a.Name, MetadataLocation: location}, nil)
}

// recheck looks for a commit that the source took after it was last read.
func (ad *adopter) recheck(ctx context.Context, a *adoption) Result {
	// Once it follows Serac, a source moves by itself, and its mirror watches for writers.
	if ad.DryRun && a.result.Outcome == Adopted || a.result.Outcome == Failed || a.result.Outcome == Unchanged && a.origin.HandOver != nil {
		return a.result
	}
	now, err := a.origin.Pointer(ctx, a.entry(""))
	if err != nil {
		return a.result.is(a.result.Outcome, "the source could not be checked for a writer: "+messageOf(err))
	}
	if naming.SameFile(now, a.result.Location) {
		return a.result
	}
	if here, err := ad.serac.pointers(ctx, a.Namespace, a.Name); err == nil && naming.SameFile(here[a.Name].MetadataLocation, now) {
		return a.result
	}
	return a.result.is(Contested, "a writer is still at work: the source has moved on to "+now+", which Serac does not have. Stop the writer, and run serac import again")
}
