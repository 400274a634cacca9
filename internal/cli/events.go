package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/events/delivery"
	"github.com/serac-catalog/serac/internal/events/event"
	"github.com/serac-catalog/serac/internal/parallel"
)

const (
	defaultRetentionDays = int(state.DefaultJournalRetention / day)
	// feedPageSize keeps a page of the largest events within a Lambda function's reply.
	feedPageSize = "100"
)

func newEventsCommand() *cobra.Command {
	return group("events", "Watch, republish and forward the catalog's changes", newTailCommand(), newReplayCommand(), newForwardCommand())
}

// enterFeed is enter for a feed, which the whole catalog has too.
func (s *session) enterFeed(ctx context.Context) error {
	if s.warehouse != item.WholeCatalog {
		return s.enter(ctx)
	}
	s.Client = s.In(item.WholeCatalog)
	return nil
}

// remoteFeed reads a catalog's feed over HTTP, without its repeats.
type remoteFeed struct {
	client *client.Client
	query  url.Values
	// filter goes with every request.
	filter url.Values
	seen   *delivery.Seen
}

// newRemoteFeed takes bounds as the route does. An empty one is no bound.
func newRemoteFeed(c *client.Client, since, until string) *remoteFeed {
	query := url.Values{"pageSize": {feedPageSize}, "since": {since}}
	if until != "" {
		query.Set("until", until)
	}
	return &remoteFeed{client: c, query: query, seen: delivery.NewSeen()}
}

// next returns the next page. After an error it can be called again.
func (f *remoteFeed) next(ctx context.Context) (events []event.Event, more bool, err error) {
	var page api.FeedPage[event.Event]
	maps.Copy(f.query, f.filter)
	if err := f.client.Get(ctx, api.WarehousePath+"/events", f.query, &page); err != nil {
		return nil, false, err
	}
	f.query = url.Values{"pageSize": {feedPageSize}, "cursor": {page.Cursor}}
	return f.seen.Fresh(page.Events), page.More, nil
}

// showEvents prints a line for each event.
func showEvents(p printer, events []event.Event) error {
	for _, e := range events {
		if err := p.show(e, []string{e.String()}); err != nil {
			return err
		}
	}
	return nil
}

// addFilterFlags adds the filters that the catalog applies to events and to history. Each is named as its query parameter.
func addFilterFlags(cmd *cobra.Command) {
	cmd.Flags().String("action", "", "show only these `actions`, as in dropped,renamed")
	cmd.Flags().String("change", "", "show only changes to these `parts` of a table: "+strings.Join(event.Changes(), ", "))
	cmd.Flags().String("name", "", "show only what has this `text` in its full name, old or new")
	cmd.Flags().String("principal", "", "show only what a principal with this `text` in its name did")
	completeFlag(cmd, "action", cobra.FixedCompletions(event.Actions(), cobra.ShellCompDirectiveNoFileComp))
	completeFlag(cmd, "change", cobra.FixedCompletions(event.Changes(), cobra.ShellCompDirectiveNoFileComp))
}

// filterQuery holds only the filters that were given.
func filterQuery(cmd *cobra.Command) (url.Values, error) {
	query := url.Values{}
	for _, name := range []string{"action", "change", "name", "principal"} {
		if value, _ := cmd.Flags().GetString(name); value != "" {
			query.Set(name, value)
		}
	}
	if _, err := event.ParseFilter(query); err != nil {
		return nil, misuse("invalid --%v", err)
	}
	return query, nil
}

// tailInterval is the wait between polls, each of which is a paid request on AWS.
const tailInterval = time.Second

type tailFlags struct {
	since     moment
	namespace string
	table     string
}

func newTailCommand() *cobra.Command {
	var flags tailFlags
	cmd := &cobra.Command{
		Use:   "tail",
		Short: "Print events as they happen",
		Example: "  serac events tail\n" +
			"  serac events tail --since 1h --namespace sales --table orders --json\n" +
			"  serac events tail --since 7d --action dropped --principal etl\n" +
			"  serac events tail --warehouse-name catalog   # roles, principals and warehouses",
		Args: takes(0, 0),
	}
	cmd.Flags().Var(&flags.since, "since", "start here: RFC 3339, or how long ago, as in 10m or 7d (default now)")
	cmd.Flags().StringVar(&flags.namespace, "namespace", "", "print only this `namespace`, as in a.b, and those below it")
	cmd.Flags().StringVar(&flags.table, "table", "", "print only tables of this `name`, with or without a namespace")
	addFilterFlags(cmd)
	completeFlag(cmd, "namespace", liveNames("namespace"))
	completeFlag(cmd, "table", liveNames("table"))
	return managing(cmd, flags.run)
}

func (f *tailFlags) run(ctx context.Context, s *session, _ []string) error {
	notes := s.cmd.ErrOrStderr()
	filter, err := filterQuery(s.cmd)
	if err != nil {
		return err
	}
	if err := s.enterFeed(ctx); err != nil {
		return err
	}
	// The catalog says when now is, since its clock stamps the events.
	events := newRemoteFeed(s.Client, cmp.Or(f.since.String(), "now"), "")
	events.filter = filter
	page, more, err := events.next(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(notes, "Following the warehouse %s at %s\n", s.Prefix(), s.URI())
	for away := false; ; away = err != nil {
		if err := showEvents(s.printer, slices.DeleteFunc(page, f.skips)); err != nil {
			return err
		}
		if !more && !parallel.Sleep(ctx, tailInterval) {
			return nil
		}
		page, more, err = events.next(ctx)
		switch status := client.StatusOf(err); {
		case ctx.Err() != nil:
			return nil
		case status/100 == 4 && status != http.StatusTooManyRequests:
			return err
		case err != nil && !away:
			fmt.Fprintln(notes, "Waiting for the catalog:", err)
		case err == nil && away:
			fmt.Fprintln(notes, "The catalog is back.")
		}
	}
}

// skips keeps a rename if either of its names is asked for.
func (f *tailFlags) skips(e event.Event) bool {
	matches := func(namespace, name string) bool {
		return (f.namespace == "" || strings.HasPrefix(namespace+".", f.namespace+".")) && (f.table == "" || name == f.table || namespace+"."+event.Path([]string{name}) == f.table)
	}
	return !matches(e.Namespace, e.Name) && (e.OldName == "" || !matches(e.OldNamespace, e.OldName))
}
