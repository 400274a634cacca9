package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/cenkalti/backoff/v7"
	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/events/event"
	"github.com/serac-catalog/serac/internal/iceberg/property"
	"github.com/serac-catalog/serac/internal/maintenance/agenda"
	"github.com/serac-catalog/serac/internal/parallel"
)

const (
	// A quick run is seen to end at once, and a long one costs a request a second.
	firstRunPoll = 25 * time.Millisecond
	maxRunPoll   = time.Second
)

func newMaintainCommand() *cobra.Command {
	var request api.RequestMaintenance
	cmd := &cobra.Command{
		Use:   "maintain TABLE",
		Short: "Run or preview a table's maintenance",
		Long: "Have the catalog run a table's maintenance now, and wait for the result.\n" +
			"Without --job it runs the jobs that the table's policy switches on. The run goes on if this command is stopped.",
		Example:           "  serac maintain sales.orders --job expire --dry-run\n  serac maintain sales.orders\n  serac maintain sales.orders --status",
		Args:              takes(1, 1),
		ValidArgsFunction: completeNames("table"),
	}
	cmd.Flags().StringSliceVar(&request.Jobs, "job", nil, "run the job of this `name` even if it is off: "+strings.Join(agenda.Jobs, ", ")+"; can be repeated")
	cmd.Flags().BoolVar(&request.DryRun, "dry-run", false, "count what would be done, and change nothing")
	status := cmd.Flags().Bool("status", false, "run nothing, and show the policy, the next run and the latest ones")
	cmd.MarkFlagsMutuallyExclusive("status", "job")
	cmd.MarkFlagsMutuallyExclusive("status", "dry-run")
	completeFlag(cmd, "job", completeWords(agenda.Jobs...))
	return managing(confirming(cmd), func(ctx context.Context, s *session, args []string) error {
		table, err := s.find(ctx, "table", args[0])
		if err != nil {
			return err
		}
		path := "/management" + client.TablePath(table.Namespace, *table.Table) + "/maintenance"
		if *status {
			return s.showMaintenance(ctx, path)
		}
		for i, job := range request.Jobs {
			request.Jobs[i] = strings.ToLower(strings.TrimSpace(job))
		}
		if err := s.confirmDeletion(ctx, path, args[0], request); err != nil {
			return err
		}
		var asked struct {
			ID     string
			Runner api.Runner
		}
		if err := s.Post(ctx, path+"/requests", request, &asked); err != nil {
			return err
		}
		if asked.Runner == api.RunnerElsewhere && !s.json {
			fmt.Fprintln(cmd.ErrOrStderr(), "This server runs no maintenance. The request runs only if a stack or another server on its DynamoDB table does.")
		}
		run, err := s.awaitRun(ctx, path+"/requests/"+client.Escape(asked.ID), newProgress(cmd.ErrOrStderr()))
		if err != nil {
			return exitError{fmt.Errorf("the run goes on, but waiting for it failed: %w", err), exitUnknown}
		}
		if err := s.show(run, outcomeLines(run)...); err != nil || run.Status != agenda.Failed {
			return err
		}
		if run.Error != "" {
			return errors.New(printable(run.Error))
		}
		return errors.New("a job failed")
	})
}

// confirmDeletion asks if a job would delete files, whether it is named or the policy switches it on.
func (s *session) confirmDeletion(ctx context.Context, path, table string, request api.RequestMaintenance) error {
	if request.DryRun {
		return nil
	}
	var status api.Maintenance
	if len(request.Jobs) == 0 {
		if err := s.Get(ctx, path, url.Values{"skip-health": {"true"}}, &status); err != nil {
			return err
		}
	}
	deleting := slices.DeleteFunc([]string{"expire", "orphans"}, func(job string) bool {
		return !slices.Contains(request.Jobs, job) && !property.Switch(job).IsTrue(status.Policy)
	})
	if len(deleting) == 0 {
		return nil
	}
	return s.confirm("Run %s on %s? The files that this deletes cannot be brought back.", strings.Join(deleting, " and "), table)
}

func (s *session) awaitRun(ctx context.Context, path string, shown *progress) (agenda.Request, error) {
	defer shown.finish()
	polls := backoff.ExponentialBackOff{InitialInterval: firstRunPoll, Multiplier: 1.5, MaxInterval: maxRunPoll}
	for began := time.Now(); ; {
		parallel.Sleep(ctx, polls.NextBackOff())
		var run agenda.Request
		if err := s.Retry(ctx, func() error { return s.Get(ctx, path, nil, &run) }); err != nil || run.Ended() {
			return run, err
		}
		if p := run.Progress; p.Job != "" {
			shown.update(printable(p.Job+": "+p.Stage), p.Done, p.Total)
		} else {
			shown.update("Seconds in the queue", int(time.Since(began).Seconds()), 0)
		}
	}
}

func outcomeLines(run agenda.Request) (lines [][]string) {
	for _, o := range run.Outcomes {
		text := summary(o.Counts, o.KeptFor, o.Skipped, o.Error)
		if o.More {
			text += "; there is more than one slice could count"
		}
		lines = append(lines, []string{o.Job, text})
	}
	if run.DryRun && len(lines) > 0 {
		lines = append(lines, []string{"This was a dry run. Nothing changed."})
	}
	return lines
}

// summary describes one run of a job.
func summary(counts map[string]int64, keptFor []string, skipped, failure string) string {
	var done, parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		if counts[name] != 0 {
			done = append(done, fmt.Sprintf("%s %d", name, counts[name]))
		}
	}
	if done != nil {
		parts = append(parts, list(done))
	}
	if len(keptFor) > 0 {
		parts = append(parts, "kept for "+list(keptFor))
	}
	if skipped != "" {
		parts = append(parts, "skipped: "+skipped)
	}
	if failure != "" {
		parts = append(parts, "failed: "+failure)
	}
	if parts == nil {
		return "nothing to do"
	}
	return strings.Join(parts, "; ")
}

// shownRuns fits a screen. The API has the rest.
const shownRuns = "10"

func (s *session) showMaintenance(ctx context.Context, path string) error {
	var status struct {
		api.Maintenance
		Runs []event.Run `json:"runs"`
	}
	if err := s.Get(ctx, path, nil, &status); err != nil {
		return err
	}
	if err := s.Get(ctx, path+"/runs", url.Values{"pageSize": {shownRuns}}, &status); err != nil {
		return err
	}
	var rows [][]string
	for _, key := range slices.Sorted(maps.Keys(status.Policy)) {
		rows = append(rows, []string{"Policy", key + "=" + status.Policy[key]})
	}
	for _, key := range status.Ignored {
		rows = append(rows, []string{"Ignored", key + "=" + property.OnValue(key) + " came with the table's metadata file; set it in this catalog to switch it on"})
	}
	if status.FilesStay != "" {
		rows = append(rows, []string{"Files stay", status.FilesStay})
	}
	next := "none is due"
	switch {
	case status.Runner == api.RunnerNone:
		next = "none, since the server was started with --maintenance=false"
	case status.Paused:
		next = "maintenance is paused after a restore"
	case status.Running:
		next = "one is under way"
	case !status.NextRun.IsZero():
		next = status.NextRun.Format(time.RFC3339)
	}
	rows = append(rows, []string{"Next run", next})
	if status.Runner == api.RunnerElsewhere {
		rows = append(rows, []string{"Run by", "a stack or another server on the same DynamoDB table, if there is one; this server runs no maintenance"})
	}
	if i := slices.IndexFunc(status.Health, func(f api.Finding) bool { return f.WaitsFor != "" }); i >= 0 {
		f := status.Health[i]
		rows = append(rows, []string{"Waiting", f.Job + ": for " + f.WaitsFor + ", until " + f.WaitsUntil.Format(time.RFC3339)})
	}
	for _, t := range status.Troubles {
		rows = append(rows, []string{"Trouble", t.Job + ": " + summary(nil, nil, t.Skipped, t.Error)})
	}
	for _, run := range status.Runs {
		reasons := map[string]string{run.Outcome: run.Reason}
		rows = append(rows, []string{run.FinishedAt.Format(time.RFC3339), run.Job + ": " + summary(run.Counts, run.KeptFor, reasons["skipped"], reasons["failed"])})
	}
	return s.show(status, rows...)
}
