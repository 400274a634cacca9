// Package migrate carries pointers between Serac and another catalog, through Serac's
// management API: Import brings them in, Adopt makes Serac their writer, and Export
// takes them out. Each table is settled in one conditional write, so a run keeps no
// state: after any interruption it is simply run again.
//
// It may import other packages of migrate, events, catalog and the ground.
package migrate

import (
	"context"
	"errors"
	"slices"

	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/events/event"
	"github.com/serac-catalog/serac/internal/migrate/source"
	"github.com/serac-catalog/serac/internal/migrate/transfer"
)

// Options say what to import, and how.
type Options struct {
	Run
	Selection
	ReadOnly, Overwrite, AdmitShared bool
}

type importer struct {
	Options
	source source.Catalog
	serac  *serac
	report *Report
}

// job is one table or view to import.
type job struct {
	source.Entry
	into []string
	// here is what has its name in Serac, if anything.
	here state.PointerInfo
}

// Import registers what is selected of a source. It returns an error only if it could
// not start: all else, an interruption included, is in the report.
func Import(ctx context.Context, from source.Catalog, to *client.Client, options Options) (*Report, error) {
	listed, err := from.Namespaces(ctx)
	if err != nil {
		return nil, err
	}
	namespaces, err := options.choose(listed)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	im := &importer{options, from, &serac{client: to, stop: stop}, &Report{Source: from.ID(), DryRun: options.DryRun}}

	refused := im.makeNamespaces(ctx, namespaces)
	found := make([][]job, len(namespaces))
	im.each(ctx, "Listing namespaces", len(namespaces), func(i int) { found[i] = im.list(ctx, namespaces[i], refused[i]) })
	jobs := slices.Concat(found...)
	im.each(ctx, "Importing", len(jobs), func(i int) { im.report.add(ctx, im.importOne(ctx, jobs[i])) })
	im.reportUnmatched(ctx)
	im.report.finish(ctx)
	return im.report, nil
}

// list returns a namespace's jobs. If the namespace was refused, its tables are too.
func (im *importer) list(ctx context.Context, n source.Namespace, refused error) (jobs []job) {
	if !im.lists(n.Levels) || errors.Is(n.Err, errImplied) {
		return nil
	}
	into := im.place(n.Levels)
	var here map[string]state.PointerInfo
	if len(into) == 0 {
		refused = errors.New("it is in no namespace at the source: name one with --into")
	} else if refused == nil && !im.DryRun {
		// This only saves requests, so it may fail.
		here, _ = im.serac.pointers(ctx, into, "")
	}
	entries, err := im.source.Entries(ctx, n.Levels)
	for _, e := range entries {
		switch result := (Result{Kind: string(e.Kind), Name: event.Path(qualified(into, e.Name))}); {
		case !im.takes(e):
		case e.Skip != "":
			im.report.add(ctx, result.is(Skipped, e.Skip))
		case refused != nil:
			im.report.add(ctx, result.failed(refused))
		default:
			jobs = append(jobs, job{e, into, here[e.Name]})
		}
	}
	if err != nil && n.Err == nil {
		im.report.add(ctx, Result{Kind: namespaceKind, Name: event.Path(into)}.failed(err))
	}
	return jobs
}

func (im *importer) importOne(ctx context.Context, j job) Result {
	result := Result{Kind: string(j.Kind), Name: event.Path(qualified(j.into, j.Name)), Location: j.MetadataLocation}
	if result.Location == "" {
		var err error
		result.Location, err = im.source.Pointer(ctx, j.Entry)
		if errors.Is(err, source.ErrNotIceberg) {
			return result.is(Skipped, err.Error())
		}
		if err != nil {
			return result.failed(err)
		}
	}
	request := transfer.ImportRequest{
		Kind: j.Kind, Name: j.Name, MetadataLocation: result.Location,
		Source:   item.Origin{Catalog: im.source.ID(), Namespace: append([]string{}, j.Namespace...), Name: j.Name},
		ReadOnly: im.ReadOnly, Overwrite: im.Overwrite, AdmitShared: im.AdmitShared, DryRun: im.DryRun,
	}
	if satisfies(j.here, request) {
		return result.is(Unchanged, "")
	}
	var r transfer.ImportReport
	if err := im.serac.post(ctx, managed(j.into, "/imports"), request, &r); err != nil {
		return result.failed(err)
	}
	return result.is(Outcome(r.Outcome), im.note(r))
}

// note says what a person would not expect of a reply.
func (im *importer) note(r transfer.ImportReport) string {
	switch {
	case len(r.RenamedTo) > 0:
		return "it is now called " + event.Path(r.RenamedTo)
	case r.Outcome == transfer.Ahead:
		return "changed here and not at the source"
	case r.Outcome == transfer.DroppedHere:
		return "dropped since it was imported; --overwrite brings it back"
	case r.Outcome == transfer.Imported && r.Pointer.Shared:
		return "shares a path with another table, so it gets no vended keys and no file deletion"
	case im.ReadOnly && !r.Pointer.ReadOnly:
		return "Serac is its writer already, which --read-only does not undo"
	}
	return ""
}

// satisfies reports whether neither side has moved since the same request was last sent.
func satisfies(p state.PointerInfo, r transfer.ImportRequest) bool {
	return p.Kind == r.Kind && p.Source.Is(r.Source) && (p.ReadOnly || !r.ReadOnly) &&
		p.Source.MetadataLocation == r.MetadataLocation && p.MetadataLocation == r.MetadataLocation
}

// reportUnmatched fails each table that was asked for by name and never came up.
func (im *importer) reportUnmatched(ctx context.Context) {
	for _, table := range im.Tables {
		last := len(table) - 1
		name := event.Path(qualified(im.place(table[:last]), table[last]))
		if !slices.ContainsFunc(im.report.Results, func(r Result) bool { return r.Name == name && r.Kind != namespaceKind }) {
			im.report.add(ctx, Result{Kind: string(journal.Table), Name: name}.is(Failed, "it is not at the source, or is excluded"))
		}
	}
}
