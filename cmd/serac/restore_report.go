package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/serac-catalog/serac/internal/backup"
	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/feed"
	"github.com/serac-catalog/serac/internal/integrity"
	"github.com/serac-catalog/serac/internal/journal"
)

// shownFiles is how many of a table's missing files are named.
const shownFiles = 5

// restoreResult is what --json prints. Notes are all that is otherwise said.
type restoreResult struct {
	Epoch     int64             `json:"epoch,omitzero"`
	Check     *integrity.Report `json:"check,omitzero"`
	Losses    []loss            `json:"losses,omitzero"`
	StreamARN string            `json:"stream-arn,omitzero"`
	Resumed   bool              `json:"resumed,omitzero"`
	Notes     []string          `json:"notes"`
}

type loss struct {
	Warehouse string       `json:"warehouse"`
	Kind      journal.Kind `json:"kind"`
	Name      string       `json:"name"`
	Files     []string     `json:"files"`
	// Sound is the latest version that can be read.
	Sound int64 `json:"sound-version,omitzero"`
}

// say prints at once, since looking for files can take long.
func (r *restoration) say(format string, args ...any) {
	note := fmt.Sprintf(format, args...)
	if r.result.Notes = append(r.result.Notes, note); !r.out.json {
		r.bar.finish()
		fmt.Fprintln(r.out.out, printable(note))
	}
}

// report says what was restored and what comes next. It fails if anything needs mending.
func (r *restoration) report(ctx context.Context, source *backup.Source, restored backup.Restored) error {
	r.result.Epoch, r.result.Check = restored.Epoch, &restored.Report
	if source != nil {
		r.say("Restored %d items of %s into %s, in the new epoch %d.", source.Items, source.Began.Format(time.RFC3339), r.place, restored.Epoch)
	} else {
		r.say("Restored %s in place, in the new epoch %d.", r.place, restored.Epoch)
	}
	for _, v := range restored.Mended {
		r.say("Mended %s: %s.", v.Entity, v.Cause)
	}
	for _, v := range restored.Report.Violations {
		r.say("  %s", v)
	}
	var faults error
	if n := violations(restored.Report); n > 0 {
		faults = unsound("the catalog was restored, but has %d violations", n)
		if source == nil {
			r.say("If the recovery cut through a transaction, recover to a moment a second earlier or later.")
		}
	}
	files := r.reportFiles(ctx)
	r.say("Maintenance is paused. Once no later commit is wanted back: serac restore --resume-maintenance %s", r.arguments())
	return cmp.Or(r.sayHowToServe(ctx, source, restored), files, faults)
}

func (r *restoration) sayHowToServe(ctx context.Context, source *backup.Source, restored backup.Restored) error {
	warehouse := "LOCATION"
	if restored.Warehouse != "" {
		warehouse = shellWord(restored.Warehouse)
	}
	r.say("To serve it here: serac serve %s --warehouse %s", r.arguments(), warehouse)
	r.say("A backup holds no webhook secret. If serac serve made one, copy webhook-secret from its old data folder first.")
	if r.dynamo == nil {
		return nil
	}
	stream, err := r.dynamo.Stream(ctx)
	if err != nil {
		return err
	}
	r.result.StreamARN = stream
	r.say("To serve it from a stack, deploy with:")
	r.say("  ExistingTableName=%s", r.table)
	r.say("  ExistingTableStreamArn=%s", stream)
	if source != nil {
		r.say("Within 24 hours, that publishes the backup's last %d events again, with their old ids.", restored.Republished)
	} else {
		since := restored.Latest.Add(-feed.Overlap).UTC().Format(time.RFC3339)
		r.say("If the old table's last events may not have been published: serac events replay --since %s --event-bus NAME", since)
	}
	return nil
}

func (r *restoration) reportFiles(ctx context.Context) error {
	report, err := backup.CheckFiles(ctx, r.store, r.files, backup.Options{Progress: r.bar.update})
	if err != nil {
		return fmt.Errorf("the files were not all checked: %w; go on with serac restore --check-files %s", err, r.arguments())
	}
	r.say("Looked for %d files of %d tables, views and functions; %d more are encrypted or outside their locations.", report.Checked, report.Entities, report.Unchecked)
	r.result.Losses = []loss{}
	for _, l := range report.Losses {
		r.sayLoss(l)
	}
	if n := len(report.Losses); n > 0 {
		return unsound("%d of them lack files or could not be checked; mend them, then run serac restore --check-files %s", n, r.arguments())
	}
	return nil
}

func (r *restoration) sayLoss(l backup.Loss) {
	name, where := dottedName(l.Ident.Namespace, l.Ident.Name), ""
	if l.Warehouse != catalog.DefaultWarehouse {
		where = " --warehouse-name " + shellWord(l.Warehouse)
	}
	r.result.Losses = append(r.result.Losses, loss{l.Warehouse, l.Kind, name, l.Files, l.Sound})
	r.say("The %s %s, in the warehouse %s, lacks %d files:", l.Kind, name, l.Warehouse, len(l.Files))
	for _, file := range l.Files[:min(len(l.Files), shownFiles)] {
		r.say("    %s", file)
	}
	const putBack = "  Put them back from the bucket's versions or a copy, or "
	switch {
	case l.Err != nil:
		r.say("  The check did not end: %v", l.Err)
	case l.NoMetadata && l.Kind != journal.Table:
		r.say(putBack + "drop it and create it again.")
	case l.NoMetadata:
		// A rollback reads the current metadata, to keep the id counters from going back.
		r.say(putBack + "register, with overwrite, the newest metadata file beside it.")
		if l.Sound != 0 {
			r.say("  Failing that, version %d can be read: %s", l.Sound, l.SoundLocation)
		}
	case l.NoRows && l.Sound != 0:
		r.say(putBack+"give up its later rows: serac rollback %s --to %d%s", shellWord(name), l.Sound, where)
	case l.NoRows:
		r.say(putBack+"register, with overwrite, the newest metadata file in its folder: none of its last %d versions can be read.", backup.MaxVersionsBack)
	case l.Snapshots > 0:
		r.say("  Its current rows are whole. Expire the %d snapshots that are not, or put the files back.", l.Snapshots)
	default:
		r.say("  Its rows are whole. Compute its statistics again.")
	}
}
