package cli

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/journal/feed"
	"github.com/serac-catalog/serac/internal/recovery/backup"
	"github.com/serac-catalog/serac/internal/recovery/integrity"
)

// shownFiles is how many of a table's missing files are named.
const shownFiles = 5

// restoreResult is what --json prints. Notes are all that is otherwise said.
type restoreResult struct {
	Epoch     int64             `json:"epoch,omitzero"`
	Check     *integrity.Report `json:"check,omitzero"`
	Losses    []loss            `json:"losses,omitzero"`
	Findings  []finding         `json:"roll-forward,omitzero"`
	Strays    []string          `json:"passed-over,omitempty"`
	Purges    []string          `json:"waiting-purges,omitempty"`
	StreamARN string            `json:"stream-arn,omitzero"`
	Resumed   bool              `json:"resumed,omitzero"`
	Notes     []string          `json:"notes"`
}

type loss struct {
	Warehouse string       `json:"warehouse"`
	Kind      journal.Kind `json:"kind"`
	Name      string       `json:"name"`
	Files     []string     `json:"files"`
	// Sound is the latest version with rows that can be read.
	Sound int64 `json:"sound-version,omitzero"`
}

// say prints at once, since looking for files can take long.
func (r *restoration) say(format string, args ...any) {
	note := fmt.Sprintf(format, args...)
	r.result.Notes = append(r.result.Notes, note)
	if !r.out.json {
		r.bar.finish()
		fmt.Fprintln(r.out.out, printable(note))
	}
}

// report says what was restored and what comes next. It fails if anything needs mending.
func (r *restoration) report(cmd *cobra.Command, source *backup.Source, restored backup.Restored) error {
	ctx := cmd.Context()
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
	var later error
	if r.forward.on {
		later = r.rollForward(ctx, cmd)
	} else {
		later = r.reportLater(ctx)
	}
	files := r.reportFiles(ctx)
	r.say("Maintenance is paused. Once no later commit is wanted back: serac restore --resume-maintenance %s", r.arguments())
	serving := r.sayHowToServe(ctx, cmp.Or(restored.Warehouse, r.forward.warehouse, "LOCATION"))
	if r.dynamo != nil && source != nil {
		r.say("Within 24 hours, that publishes the backup's last %d events again, with their old ids.", restored.Republished)
	} else if r.dynamo != nil {
		since := restored.Latest.Add(-feed.Overlap).UTC().Format(time.RFC3339)
		r.say("If the old table's last events may not have been published: serac events replay --since %s --event-bus NAME", since)
	}
	return cmp.Or(serving, later, files, faults)
}

// reportLater names what a roll-forward would take back. That alone is nothing to mend.
func (r *restoration) reportLater(ctx context.Context) error {
	r.forward.search.Whole = map[string]backup.Whole{} // for reportFiles, which comes next
	plan, err := r.search(ctx)
	if err != nil {
		return unsound("%w; go on with serac restore --roll-forward --dry-run %s", err, r.arguments())
	}
	r.sayPlan(plan)
	if len(plan.Findings) > 0 {
		r.say("Take them back before anything writes to the catalog: serac restore --roll-forward %s", r.arguments())
	}
	return nil
}

func (r *restoration) sayHowToServe(ctx context.Context, warehouse string) error {
	r.say("To serve it here: serac serve %s --warehouse %s", r.flags.arguments(), shellWord(warehouse))
	r.say("If serac serve made a webhook secret, copy webhook-secret from its old data folder first.")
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
	return nil
}

func (r *restoration) reportFiles(ctx context.Context) error {
	report, err := backup.CheckFiles(ctx, r.store, r.files, r.forward.search.Whole, backup.Options{Progress: r.bar.update})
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
	if l.Warehouse != item.DefaultWarehouse {
		where = " --warehouse-name " + shellWord(l.Warehouse)
	}
	// No advice may give up rows that later metadata still has.
	behind := r.behind == nil || r.behind[entityName{l.Warehouse, l.Kind, name}]
	if behind {
		l.Sound = 0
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
	case behind:
		r.say("  Later commits may have done away with those. Look again after serac restore --roll-forward %s", r.arguments())
	case l.NoMetadata && l.Kind != journal.Table:
		r.say(putBack + "drop it and create it again.")
	case l.NoMetadata && l.Sound != 0:
		// A rollback reads the current metadata, to keep the id counters from going back.
		r.say(putBack+"give up what came after version %d: serac register %s %s --overwrite%s", l.Sound, shellWord(name), shellWord(l.SoundLocation), where)
	case l.NoRows && l.Sound != 0:
		r.say(putBack+"give up its later rows: serac rollback %s --to %d%s", shellWord(name), l.Sound, where)
	case l.NoRows:
		r.say(putBack+"register, with overwrite, a metadata file that is whole: serac register %s FILE --overwrite%s", shellWord(name), where)
		r.say("  None of its last %d versions has rows that can be read. If it was purged since the backup, drop it again.", backup.MaxVersionsBack)
	case l.Snapshots > 0:
		r.say("  Its current rows are whole. Expire the %d snapshots that are not, or put the files back.", l.Snapshots)
	default:
		r.say("  Its rows are whole. Compute its statistics again.")
	}
}
