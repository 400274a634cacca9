package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/catalog/dropped"
	"github.com/serac-catalog/serac/internal/text/phrase"
)

// dropReport is the result of a drop. Dropped is false if there was nothing to drop.
type dropReport struct {
	Dropped         bool      `json:"dropped"`
	Kind            string    `json:"kind,omitzero"`
	Name            string    `json:"name"`
	EntityID        string    `json:"entity-id,omitzero"`
	RestorableUntil time.Time `json:"restorable-until,omitzero"`
	Purge           bool      `json:"purge"`
}

func newDropCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "drop [KIND] NAME",
		Short: "Drop a table, view, function or empty namespace",
		Long: "Drop a table, view, function or empty namespace, after asking.\n" +
			"`serac undrop` restores a table or view for some days, and no file is deleted before those are over.\n" + kindHelp,
		Example:           "  serac drop sales.orders\n  serac drop table sales.scratch --purge --if-exists --yes",
		Args:              takes(1, 2),
		ValidArgsFunction: completeEntity(anyKind...),
	}
	purge := cmd.Flags().Bool("purge", false, "delete a table's files once it can no longer be restored")
	ifExists := cmd.Flags().Bool("if-exists", false, "succeed if there is nothing to drop")
	givenID := cmd.Flags().String("id", "", "drop only the table, view or function with this entity `id`, which makes a repeat safe")
	return managing(confirming(cmd), func(ctx context.Context, s *session, args []string) error {
		id := strings.ToLower(strings.TrimSpace(*givenID))
		if cmd.Flags().Changed("id") && id == "" {
			return misuse("--id is empty; `serac describe` shows the id")
		}
		e, err := s.lookUp(ctx, args, anyKind...)
		if id != "" && (err == nil && e.EntityID != id || errors.Is(err, errAbsent)) {
			err = ruledOut("the table, view or function %s with the id %s %w", args[len(args)-1], id, errAbsent)
		}
		if err == nil {
			err = s.drop(ctx, e, *purge)
		}
		if *ifExists && (errors.Is(err, errAbsent) || isAbsence(err)) {
			return s.show(dropReport{Name: args[len(args)-1]}, []string{"Nothing to drop: " + err.Error() + "."})
		}
		return err
	})
}

// drop sends its request once, on condition of the id that was looked up and asked about.
func (s *session) drop(ctx context.Context, e entity, purge bool) error {
	if purge && e.Kind != "table" {
		return misuse("--purge is for tables, and %s is a %s", e.Name, e.Kind)
	}
	staying := ""
	if purge {
		staying = s.whyPurgeKeepsFiles(ctx, e)
	}
	if err := s.confirmDrop(ctx, e, purge && staying == ""); err != nil {
		return err
	}
	query := e.condition()
	if purge {
		query.Set("purgeRequested", "true")
	}
	path := e.path()
	if e.Kind == "function" {
		path = "/management" + path // the protocol only reads functions
	}
	failed := s.Do(ctx, http.MethodDelete, path, query, nil, nil)
	report := dropReport{Dropped: true, Kind: e.Kind, Name: e.Name, EntityID: e.EntityID, Purge: purge}
	lines := prose{{"Dropped the " + e.String() + "."}}
	switch {
	case failed != nil && (!e.restorable() || !client.MayHaveLanded(failed)):
		return failed
	case !e.restorable():
		return s.show(report, lines...)
	}
	namespace, leaf := splitLevels(e.Levels)
	all, err := s.dropped(ctx, url.Values{"namespace": {client.JoinNamespace(namespace)}, "name": {leaf}})
	i := slices.IndexFunc(all, func(d dropped.Entry) bool { return d.EntityID == e.EntityID })
	switch {
	case i >= 0:
		report.RestorableUntil, report.Purge = all[i].RestorableUntil, all[i].Purge
		lines.say("To undo, until %s: %s", report.RestorableUntil.Format(time.RFC3339), s.suggest("undrop %s", e.EntityID))
		if staying != "" {
			lines.say("The purge will keep its files: %s.", staying)
		} else if report.Purge {
			lines.say("After that its files are deleted.")
		}
	case failed != nil:
		return fmt.Errorf("%w\nWith --id %s --if-exists, a repeat drops no other %s", failed, e.EntityID, e.Kind)
	case err != nil:
		lines.say("To undo: %s", s.suggest("undrop %s", e.EntityID))
	default:
		return fmt.Errorf("the %s with the id %s was dropped, but is not among those that can be restored. "+
			"Another may have just taken its location; see `serac undrop`", e, e.EntityID)
	}
	return s.show(report, lines...)
}

// whyPurgeKeepsFiles returns "" if no reason is known. It ignores errors, so that a table whose metadata is lost can be dropped.
func (s *session) whyPurgeKeepsFiles(ctx context.Context, e entity) string {
	status, err := s.Maintenance(ctx, e.path())
	if err != nil || status.Paused {
		return ""
	}
	return status.FilesStay
}

func (e entity) restorable() bool { return e.Kind == "table" || e.Kind == "view" }

func (s *session) confirmDrop(ctx context.Context, e entity, purge bool) error {
	if !e.restorable() {
		with := map[string]string{"namespace": "properties", "function": "definitions"}[e.Kind]
		return s.confirm("Drop the %s, with its %s and grants? This cannot be undone.", e, with)
	}
	var terms api.DroppedPage[dropped.Entry]
	if err := s.Get(ctx, api.WarehousePath+"/dropped", url.Values{"pageToken": {""}, "pageSize": {"1"}}, &terms); err != nil {
		return err
	}
	files := "its files stay"
	if purge {
		files = "then its files are deleted for good"
	}
	return s.confirm("Drop the %s, at version %d? It can be restored for %s, and %s.", e, e.Version, phrase.Count(terms.RetentionMS/day.Milliseconds(), "day"), files)
}
