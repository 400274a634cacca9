package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/events/event"
)

const (
	// shownVersions fits a screen.
	shownVersions = 20
	// maxHistoryPage is the most that the catalog sends at once.
	maxHistoryPage = 1000
)

var errEnough = errors.New("the limit is reached")

func newHistoryCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "history TABLE",
		Short: "List a table's versions, and who made them",
		Long: "List a table's versions, newest first, for as long as the journal keeps them.\n" +
			"`serac diff` says more about one. With --json each line is an event.",
		Example:           "  serac history sales.orders\n  serac history sales.orders --change schema\n  serac history sales.orders --limit 0 --json",
		Args:              takes(1, 1),
		ValidArgsFunction: completeNames("table"),
	}
	limit := cmd.Flags().IntP("limit", "n", shownVersions, "show at most this `number` of versions, or with 0 all")
	addFilterFlags(cmd)
	return managing(cmd, func(ctx context.Context, s *session, args []string) error {
		if *limit < 0 {
			return misuse("invalid --limit %d: give a number of versions, or 0 for all", *limit)
		}
		query, err := filterQuery(cmd)
		if err != nil {
			return err
		}
		filtered := len(query) > 0
		table, err := s.find(ctx, "table", args[0])
		if err != nil {
			return err
		}
		oldest, err := s.showHistory(ctx, "/management"+client.TablePath(table.Namespace, *table.Table)+"/history", query, *limit)
		switch {
		case err != nil && !errors.Is(err, errEnough):
			return s.otherKind(ctx, table, []string{"table"}, err)
		case s.json:
		case err != nil:
			fmt.Fprintln(cmd.ErrOrStderr(), "There are earlier versions; --limit 0 shows all.")
		case filtered && oldest == 0:
			fmt.Fprintln(cmd.ErrOrStderr(), "No version in the journal matches.")
		case !filtered && oldest != 1:
			fmt.Fprintln(cmd.ErrOrStderr(), "The journal keeps nothing earlier.")
		}
		return nil
	})
}

// showHistory returns the last version that it printed, and errEnough if the limit left some out.
func (s *session) showHistory(ctx context.Context, path string, query url.Values, limit int) (oldest int64, err error) {
	size, shown := maxHistoryPage, 0
	if limit > 0 && limit < size {
		size = limit + 1
	}
	rows := [][]string{{"VERSION", "TIME", "PRINCIPAL", "WHAT"}}
	query.Set("pageSize", strconv.Itoa(size))
	err = client.EachPage(ctx, s.Client, path, query, "events", func(events []event.Event) (stop error) {
		if limit > 0 && len(events) > limit-shown {
			events, stop = events[:limit-shown], errEnough
		}
		for _, e := range events {
			shown, oldest = shown+1, e.Version
			if !s.json {
				what := strings.TrimSuffix(e.Action+": "+strings.Join(e.Notes(), ", "), ": ")
				rows = append(rows, []string{strconv.FormatInt(e.Version, 10), e.Time.Format(time.RFC3339), e.Principal, what})
			} else if err := s.show(e); err != nil {
				return err
			}
		}
		if s.json || len(events) == 0 {
			return stop
		}
		if err := s.show(nil, rows...); err != nil {
			return err
		}
		rows = nil
		return stop
	})
	return oldest, err
}
