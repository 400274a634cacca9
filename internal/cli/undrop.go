package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/dropped"
)

func newUndropCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "undrop [NAME | ID]",
		Short: "List dropped tables and views, or restore one",
		Long: "With no argument, list the dropped tables and views that can be restored.\n" +
			"With one, restore it with its grants and history, after checking that its files are there. That cancels its purge.\n" +
			"If several have had the name, give the id.",
		Example: "  serac undrop\n  serac undrop sales.orders\n  serac undrop sales.orders --as sales.orders_old",
		Args:    takes(0, 1),
	}
	var request api.Undrop
	as := cmd.Flags().String("as", "", "restore it under this `name`, with its namespace")
	cmd.Flags().BoolVar(&request.SkipFileCheck, "skip-file-check", false, "look at no file but the metadata file")
	return managing(cmd, func(ctx context.Context, s *session, args []string) (err error) {
		if len(args) == 0 && (cmd.Flags().Changed("as") || request.SkipFileCheck) {
			return misuse("name the table or view to restore")
		}
		if cmd.Flags().Changed("as") {
			to, err := parseObject("table", trimLevels(*as))
			if err != nil {
				return fmt.Errorf("--as: %w", err)
			}
			request.Namespace, request.Name = to.Namespace, *to.Table
		}
		if err := s.enter(ctx); err != nil {
			return err
		}
		if len(args) == 0 {
			return s.showDropped(ctx)
		}
		request.EntityID, err = s.droppedID(ctx, args[0])
		if err != nil {
			return err
		}
		return s.undrop(ctx, request)
	})
}

// trimLevels takes the spaces off each level of a name, where nobody would see them. One that is meant is written %20.
func trimLevels(name string) string {
	levels := strings.Split(name, ".")
	for i, level := range levels {
		levels[i] = strings.TrimSpace(level)
	}
	return strings.Join(levels, ".")
}

func (s *session) dropped(ctx context.Context, query url.Values) ([]dropped.Entry, error) {
	return client.AllPages[dropped.Entry](ctx, s.Client, api.WarehousePath+"/dropped", query, "dropped")
}

func (s *session) showDropped(ctx context.Context) error {
	all, err := s.dropped(ctx, nil)
	if err != nil {
		return err
	}
	if len(all) == 0 {
		return s.show(all, []string{"Nothing that you may see has been dropped and can be restored."})
	}
	return s.show(all, droppedRows(all)...)
}

func droppedRows(all []dropped.Entry) [][]string {
	rows := [][]string{{"KIND", "NAME", "CREATED", "DROPPED", "BY", "RESTORABLE UNTIL", "THEN", "ID"}}
	for _, d := range all {
		created, then := "unknown", "files stay"
		if !d.CreatedAt.IsZero() {
			created = d.CreatedAt.Format(time.RFC3339)
		}
		if d.Purge {
			then = "purge"
		}
		rows = append(rows, []string{
			string(d.Kind), dottedName(d.Namespace, d.Name), created, d.DroppedAt.Format(time.RFC3339), d.DroppedBy,
			d.RestorableUntil.Format(time.RFC3339), then, d.EntityID,
		})
	}
	return rows
}

// droppedID returns the id that an argument means. It refuses a name that several dropped tables have had.
func (s *session) droppedID(ctx context.Context, nameOrID string) (string, error) {
	if id, err := uuid.Parse(strings.TrimSpace(nameOrID)); err == nil {
		return id.String(), nil
	}
	o, err := parseObject("table", nameOrID)
	if err != nil {
		return "", err
	}
	found, err := s.dropped(ctx, url.Values{"namespace": {client.JoinNamespace(o.Namespace)}, "name": {*o.Table}})
	switch {
	case err != nil:
		return "", err
	case len(found) == 0 && trimLevels(nameOrID) != nameOrID:
		return s.droppedID(ctx, trimLevels(nameOrID))
	case len(found) == 0:
		return "", ruledOut("nothing named %s that you may see can be restored: it was not dropped, its time is up, or another table has taken its location. "+
			"Given the id from the drop's event, this command says which", printable(nameOrID))
	case len(found) > 1:
		return "", errors.Join(s.show(found, droppedRows(found)...), misuse("%d tables or views named %s can be restored; give the id of one", len(found), printable(nameOrID)))
	}
	return found[0].EntityID, nil
}

func (s *session) undrop(ctx context.Context, request api.Undrop) error {
	var r catalog.UndropReport
	// A repeat finds its own work done.
	err := s.Retry(ctx, func() error { return s.Post(ctx, api.WarehousePath+"/undrops", request, &r) })
	if err != nil && request.Name == "" && strings.HasSuffix(err.Error(), "under another name") {
		return fmt.Errorf("%w, with --as", err)
	}
	if err != nil {
		return err
	}
	name := dottedName(r.Namespace, r.Name)
	if !r.Changes {
		return s.show(r, []string{fmt.Sprintf("The %s exists as %s.", r.Kind, name)})
	}
	var lines prose
	lines.say("Restored the %s %s, as version %d.", r.Kind, name, r.Version)
	if r.Checked+r.Unchecked > 0 {
		lines.say("Files: %d checked, %d not checked because they are encrypted or outside the table's locations.", r.Checked, r.Unchecked)
	}
	if r.DamagedRefs > 0 {
		lines.say("Branches and tags that lack files: %d. The branch main has all of its own.", r.DamagedRefs)
	}
	return s.show(r, lines...)
}
