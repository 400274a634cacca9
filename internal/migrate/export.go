package migrate

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/events/event"
	"github.com/serac-catalog/serac/internal/migrate/export"
	"github.com/serac-catalog/serac/internal/migrate/source"
	"github.com/serac-catalog/serac/internal/migrate/transfer"
	"github.com/serac-catalog/serac/internal/objects"
)

// ExportOptions say what to export, and how. Of Selection, Under and Into are not used.
type ExportOptions struct {
	Run
	Selection
	Overwrite bool
	// Target names the other catalog, without any secret.
	Target string
}

type exporter struct {
	ExportOptions
	serac  *serac
	to     export.Target
	report *Report
	// viewHistory is read when the first view needs it.
	viewHistory func() (map[version]bool, error)
}

// Export writes what is selected of Serac to another catalog, and ends Serac's right to delete
// the files of each table that goes. Like Import, it returns an error only if it could not start.
func Export(ctx context.Context, from *client.Client, to export.Target, options ExportOptions) (*Report, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	ex := &exporter{options, &serac{client: from, stop: stop}, to, &Report{DryRun: options.DryRun}, nil}
	ex.viewHistory = sync.OnceValues(func() (map[version]bool, error) { return ex.readViewHistory(ctx) })
	namespaces, err := ex.namespaces(ctx)
	if err != nil {
		return nil, err
	}
	found := make([][]state.PointerInfo, len(namespaces))
	ex.each(ctx, "Writing namespaces", len(namespaces), func(i int) {
		result := Result{Kind: namespaceKind, Name: event.Path(namespaces[i]), Outcome: Exported}
		jobs, err := ex.namespace(ctx, namespaces[i])
		found[i] = jobs
		if err != nil {
			result = result.failed(err)
		}
		ex.report.add(ctx, result)
	})
	all := slices.Concat(found...)
	ex.each(ctx, "Exporting", len(all), func(i int) { ex.report.add(ctx, ex.exportOne(ctx, all[i], ex.DryRun)) })
	for _, table := range ex.Tables {
		if !slices.ContainsFunc(all, func(d state.PointerInfo) bool { return slices.Equal(qualified(d.Namespace, d.Name), table) }) {
			ex.report.add(ctx, Result{Kind: string(journal.Table), Name: event.Path(table)}.is(Failed, "it is not here, or is excluded"))
		}
	}
	ex.report.finish(ctx)
	return ex.report, nil
}

func (ex *exporter) namespaces(ctx context.Context) ([][]string, error) {
	all := [][]string{nil}
	for i := 0; i < len(all); i++ {
		children, err := ex.serac.children(ctx, all[i])
		if err != nil {
			return nil, err
		}
		all = append(all, slices.DeleteFunc(children, func(levels []string) bool { return !ex.Wants(levels) })...)
	}
	for _, asked := range ex.Namespaces {
		if ex.Wants(asked) && !slices.ContainsFunc(all, func(levels []string) bool { return slices.Equal(levels, asked) }) {
			return nil, fmt.Errorf("there is no namespace %s that you can see", event.Path(asked))
		}
	}
	return all[1:], nil
}

// namespace writes a namespace to the target, and returns its tables and views even if that failed, so that
// each is tried and reported.
func (ex *exporter) namespace(ctx context.Context, levels []string) (all []state.PointerInfo, _ error) {
	var loaded struct{ Properties map[string]string }
	err := ex.serac.get(ctx, client.NamespacePath(levels), nil, &loaded)
	if err == nil {
		err = ex.to.PutNamespace(ctx, source.Namespace{Levels: levels, Properties: loaded.Properties})
	}
	if !ex.lists(levels) {
		return nil, err
	}
	pointers, listErr := ex.serac.pointers(ctx, levels, "")
	for _, p := range pointers {
		if ex.takes(source.Entry{Namespace: levels, Name: p.Name}) {
			all = append(all, p)
		}
	}
	return all, errors.Join(err, listErr)
}

// handOver ends Serac's right to delete a table's files, and returns the table's pointer at that moment.
func (ex *exporter) handOver(ctx context.Context, d state.PointerInfo) (left state.PointerInfo, err error) {
	body := transfer.ExportRequest{Name: d.Name, To: strings.ToValidUTF8(ex.Target[:min(len(ex.Target), transfer.MaxTargetBytes)], "")}
	err = ex.serac.post(ctx, managed(d.Namespace, "/exports"), body, &left)
	return left, err
}

// refuseDiverged fails a table that the target has in another state. If that lies in the table's
// folder, the target has written to this very table, so Serac lets go of it all the same.
func (ex *exporter) refuseDiverged(ctx context.Context, d state.PointerInfo, result Result, document ancestry, there string) Result {
	reason := "the target points at " + there + ", which is not an earlier version of it"
	folder, badFolder := objects.Parse(document.Location)
	file, badFile := objects.Parse(there)
	if d.Kind != journal.Table || ex.DryRun || badFolder != nil || badFile != nil || !folder.Contains(file) {
		return result.is(Failed, reason+"; --overwrite replaces that")
	}
	if _, err := ex.handOver(ctx, d); err != nil {
		return result.failed(fmt.Errorf("%s, and Serac still maintains the table: %w", reason, err))
	}
	return result.is(Failed, reason+". The target has written to the table, so Serac has stopped maintaining it; --overwrite discards the target's commits")
}

// exportOne hands a table over only once the target is known to take it, and before that is written.
func (ex *exporter) exportOne(ctx context.Context, d state.PointerInfo, handedOver bool) Result {
	result := Result{Kind: string(d.Kind), Name: event.Path(qualified(d.Namespace, d.Name))}
	if d.ReadOnly {
		return result.is(Skipped, "read-only: its source is its writer, and the target would be a second one")
	}
	var loaded struct {
		Location string `json:"metadata-location"`
		Metadata jsontext.Value
	}
	path := client.NamespacePath(d.Namespace) + "/" + string(d.Kind) + "s/" + client.Escape(d.Name)
	if err := ex.serac.get(ctx, path, url.Values{"snapshots": {"refs"}}, &loaded); err != nil {
		return result.failed(err)
	}
	result.Location = loaded.Location
	slot, err := ex.to.Find(ctx, source.Entry{Namespace: d.Namespace, Name: d.Name, Kind: d.Kind, MetadataLocation: loaded.Location})
	if errors.Is(err, export.ErrNoViews) {
		return result.is(Skipped, err.Error())
	}
	if err != nil {
		return result.failed(err)
	}
	outcome, note := Updated, ""
	if slot.Alias != "" {
		note = "the target cannot hold its name, so there it is " + slot.Alias
	}
	switch there := slot.MetadataLocation; {
	case there == loaded.Location && !slot.Mirrored:
		outcome = Unchanged
	case there == "", there == loaded.Location:
		outcome = Exported
	case !ex.Overwrite:
		// The rest of the file is read leniently, since another catalog may have written it.
		var document ancestry
		if err := json.Unmarshal(loaded.Metadata, &document, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); err != nil {
			return result.failed(err)
		}
		earlier, err := ex.pointedAt(ctx, d, document, there)
		if err != nil {
			return result.failed(err)
		}
		if !earlier {
			return ex.refuseDiverged(ctx, d, result, document, there)
		}
	}
	if d.Kind == journal.Table && !handedOver {
		left, err := ex.handOver(ctx, d)
		if err != nil {
			return result.failed(err)
		}
		// What was loaded before may have lost files meanwhile.
		if left.MetadataLocation != loaded.Location {
			return ex.exportOne(ctx, d, true)
		}
	}
	if outcome == Unchanged {
		return result.is(outcome, note)
	}
	err = slot.Write(ctx, loaded.Metadata)
	if err != nil && d.Kind == journal.Table && !ex.DryRun {
		err = fmt.Errorf("%w. The target may have it all the same, so Serac has stopped maintaining it; `serac own` undoes that", err)
	}
	if err != nil {
		return result.failed(err)
	}
	return result.is(outcome, note)
}
