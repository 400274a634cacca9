package maintenance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/maintenance/agenda"
	"github.com/serac-catalog/serac/internal/maintenance/target"
)

const (
	// A blip costs a minute, and a table that stays broken four tries a day.
	firstBackoff = time.Minute
	maxBackoff   = 6 * time.Hour
	// repeatInterval is the least time between two records of a job's troubles of one sort.
	// Their texts can differ by no more than a request's id.
	repeatInterval = 24 * time.Hour
	// maxReasonBytes keeps a task small, which is read for every commit.
	maxReasonBytes = 600
)

var (
	errGone      = errors.New("the table has been dropped")
	errAbandoned = errors.New("the run did not end: its process was stopped, or ran out of memory or time")
)

// outcome is what one slice of a job came to.
type outcome struct {
	Result
	err     error
	started time.Time
}

func (e outcome) didSomething() bool {
	for _, n := range e.Counts {
		if n != 0 {
			return true
		}
	}
	return false
}

func (e outcome) failure() string {
	if e.err == nil {
		return ""
	}
	first, _, _ := strings.Cut(e.err.Error(), "\ngoroutine ") // the log has a panic's stack
	return truncate(first)
}

func truncate(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), maxReasonBytes)], "")
}

// recoverPanic keeps a file that upsets a library from ending the process, and every other run in it.
func recoverPanic(do func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("panic: %v\n%s", p, debug.Stack())
		}
	}()
	return do()
}

// slice runs a job once, for a request if that is not "".
func (l *lease) slice(ctx context.Context, job, request string, dryRun bool, run func(context.Context, Options) (Result, error)) outcome {
	e := outcome{started: l.Now()}
	e.err = l.change(ctx, func(t *agenda.Task) { t.Running, t.Serving = job, request })
	if e.err != nil {
		return e
	}
	ctx, cancel := context.WithTimeout(ctx, sliceTime)
	defer cancel()
	options := Options{DryRun: dryRun, Requested: request != "", Now: l.Now, Progress: func(stage string, done, total int) {
		l.noteProgress(agenda.Progress{Job: job, Stage: stage, Done: done, Total: total})
	}}
	e.err = recoverPanic(func() (err error) {
		e.Result, err = run(ctx, options)
		return err
	})
	return e
}

// settle records a slice if it is news, and keeps the job's trouble and its next time. table
// is nil for work that has no table to record on.
func (l *lease) settle(ctx context.Context, job string, e outcome, table *target.Table) {
	ctx, cancel := cleanupContext(ctx)
	defer cancel()
	now, last := l.Now(), l.task.Troubles[job]
	log := l.Log.With("task", l.key.String(), "namespace", l.task.Namespace, "name", l.task.Name, "job", job)
	trouble := agenda.Trouble{Skipped: truncate(e.Skipped), Error: e.failure()}
	if e.err != nil {
		l.Failed(job)
		trouble.Failures = last.Failures + 1
		retry := now.Add(min(firstBackoff<<min(last.Failures, 16), maxBackoff))
		trouble.RetryMS = retry.UnixMilli()
		log.WarnContext(ctx, "maintenance failed", "error", e.err, "failures", trouble.Failures, "retry_at", retry)
	} else if e.didSomething() {
		log.InfoContext(ctx, "maintenance ran", "counts", e.Counts)
	}

	reason := cmp.Or(trouble.Error, trouble.Skipped)
	if (trouble.Error == "") == (last.Error == "") && reason != "" {
		trouble.Recorded, trouble.RecordedMS = last.Recorded, last.RecordedMS
	}
	news := reason != "" && reason != trouble.Recorded && now.Sub(time.UnixMilli(trouble.RecordedMS)) >= repeatInterval
	if table != nil && (news || e.didSomething()) {
		run := journal.Run{Job: job, StartedMS: e.started.UnixMilli(), Counts: e.Counts, KeptFor: e.KeptFor, Skipped: trouble.Skipped, Error: trouble.Error}
		if err := table.Record(ctx, run); err != nil {
			log.WarnContext(ctx, "could not record a maintenance run", "error", err)
		} else if reason != "" {
			trouble.Recorded, trouble.RecordedMS = reason, now.UnixMilli()
		}
	}

	l.finally(func(t *agenda.Task) {
		delete(t.Troubles, job)
		if reason == "" {
			return
		}
		if t.Troubles == nil {
			t.Troubles = map[string]agenda.Trouble{}
		}
		t.Troubles[job] = trouble
	})
	l.finally(func(t *agenda.Task) {
		switch {
		case len(l.task.Requests) > 0 && !t.On:
		case e.err != nil:
			t.Want(time.UnixMilli(trouble.RetryMS))
		case e.More && (e.didSomething() || now.Sub(e.started) >= time.Second):
			t.Want(now)
		// A job that asks for more without having done anything must not spin.
		case e.More:
			t.Want(now.Add(time.Second))
		default:
			wantNoSooner(t, e.NotBefore, now)
		}
	})
}

// wantNoSooner asks for a run at a time, or as soon after it as the interval allows. The zero time asks for nothing.
func wantNoSooner(t *agenda.Task, at, now time.Time) {
	if !at.IsZero() {
		t.Want(time.UnixMilli(max(at.UnixMilli(), t.RanMS+t.IntervalMS, now.Add(time.Second).UnixMilli())))
	}
}
