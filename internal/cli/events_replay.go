package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal/feed"
	"github.com/serac-catalog/serac/internal/events/event"
)

type replayFlags struct {
	since, until  moment
	bus           string
	dryRun        bool
	retentionDays int
}

func newReplayCommand() *cobra.Command {
	var flags replayFlags
	cmd := &cobra.Command{
		Use:   "replay",
		Short: "Publish a time range of the journal again",
		Long: "Read a time range of the journal through the catalog's endpoint, and put it on a bus.\n" +
			"It covers every warehouse whose feed you may read, unless --warehouse-name picks one.\n" +
			"Events keep their ids, so a consumer that drops repeats sees only what it missed.",
		Example: "  serac events replay --since 3d --until 2026-01-31T12:00:00Z --event-bus serac",
		Args:    takes(0, 0),
	}
	cmd.Flags().Var(&flags.since, "since", "start of the range: RFC 3339, or how long ago, as in 36h or 7d")
	cmd.Flags().Var(&flags.until, "until", "end of the range, which is left out (default now)")
	cmd.Flags().StringVar(&flags.bus, "event-bus", "", "`name` of the EventBridge bus")
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "print the events instead of publishing them")
	daysFlag(cmd.Flags(), &flags.retentionDays, "journal-retention-days", defaultRetentionDays, "`days` that the catalog keeps its journal, to warn of a range that starts earlier")
	return calling(cmd, flags.run)
}

func (f *replayFlags) check() error {
	switch {
	case f.since.IsZero():
		return misuse("say where the range starts, as in --since 36h")
	case f.bus == "" && !f.dryRun:
		return misuse("name the bus with --event-bus, or only list the events with --dry-run")
	case !f.since.Before(cmp.Or(f.until.Time, time.Now())):
		return misuse("the range is empty: --since %s is not before %s", &f.since, cmp.Or(f.until.String(), "now"))
	}
	return nil
}

// replaySources returns a client for each feed to replay, and at least one.
func replaySources(ctx context.Context, s *session) ([]*client.Client, error) {
	if s.warehouse != "" {
		err := s.enterFeed(ctx)
		return []*client.Client{s.Client}, err
	}
	all, err := s.Warehouses(ctx)
	if err != nil {
		return nil, err
	}
	var sources []*client.Client
	for _, w := range append(all, api.Warehouse{Name: item.WholeCatalog}) {
		switch _, _, err := newRemoteFeed(s.In(w.Name), "now", "").next(ctx); {
		case client.StatusOf(err) == http.StatusForbidden:
			fmt.Fprintf(s.cmd.ErrOrStderr(), "Leaving out the events of %s: %v\n", printable(w.Name), err)
		case err != nil:
			return nil, err
		default:
			sources = append(sources, s.In(w.Name))
		}
	}
	if len(sources) == 0 {
		return nil, ruledOut("you may read no feed: that needs describe on a whole warehouse")
	}
	return sources, nil
}

// replayed is a feed, and the time before which all of it has been published.
type replayed struct {
	*remoteFeed
	resume moment
}

func (f *replayFlags) run(ctx context.Context, s *session, _ []string) error {
	kept, err := retention("journal-retention-days", f.retentionDays)
	if err := cmp.Or(err, f.check()); err != nil {
		return err
	}
	sources, err := replaySources(ctx, s)
	if err != nil {
		return err
	}
	deliver := func(_ context.Context, page []event.Event) error { return showEvents(s.printer, page) }
	if !f.dryRun {
		b, err := openBus(ctx, f.bus, s.cloud)
		if err != nil {
			return err
		}
		deliver = b.Publish
	}
	if time.Since(f.since.Time) > kept {
		fmt.Fprintf(s.cmd.ErrOrStderr(), "Warning: the journal is kept for %d days, so changes before %s may be gone from it.\n",
			f.retentionDays, &moment{time.Now().Add(-kept).Truncate(time.Second)})
	}

	var feeds []*replayed
	for _, c := range sources {
		feeds = append(feeds, &replayed{newRemoteFeed(c, f.since.String(), cmp.Or(f.until.String(), "now")), f.since})
	}
	count := 0
	for len(feeds) > 0 {
		// The one furthest behind goes next, so that one time says where to resume them all.
		slices.SortStableFunc(feeds, func(a, b *replayed) int { return a.resume.Compare(b.resume.Time) })
		events, resume := feeds[0], &feeds[0].resume
		page, more, err := events.next(ctx)
		if err == nil {
			err = deliver(ctx, page)
		}
		if err != nil {
			return exitError{fmt.Errorf("stopped after %d events; go on with --since %s: %w", count, resume, err), exitFailed}
		}
		for _, e := range page {
			// Stamps follow the feed's order only to within the overlap.
			if settled := e.Time.Add(-feed.Overlap); settled.After(resume.Time) {
				resume.Time = settled
			}
		}
		count += len(page)
		if !more {
			feeds = feeds[1:]
		}
	}
	switch {
	case !f.dryRun:
		return s.show(map[string]any{"published": count, "event-bus": f.bus}, []string{fmt.Sprintf("Events published to %s: %d.", f.bus, count)})
	case s.json:
		return nil // Every line is an event.
	}
	return s.show(nil, []string{fmt.Sprintf("Events in the range: %d. None was published.", count)})
}
