package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/history/diff"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/maintenance/health"
	"github.com/serac-catalog/serac/internal/text/phrase"
)

// description takes from a load only what it names, which leaves out any keys to storage.
type description struct {
	entity           `json:",inline"`
	Properties       map[string]string `json:"properties,omitzero"`
	MetadataLocation string            `json:"metadata-location,omitzero"`
	// Metadata is as Iceberg defines it. A table's has only the snapshots that refs name.
	Metadata jsontext.Value `json:"metadata,omitzero"`
	Health   []api.Finding  `json:"health,omitzero"`
}

func newDescribeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "describe [KIND] NAME",
		Short: "Show a namespace, table, view or function",
		Long: "Show a namespace's properties, a view's or function's SQL, or a table's schema, partitioning, refs, totals,\n" +
			"properties and health. With --json you get the Iceberg metadata itself.\n" + kindHelp,
		Example:           "  serac describe sales.orders\n  serac describe namespace sales --json",
		Args:              takes(1, 2),
		ValidArgsFunction: completeEntity(anyKind...),
	}
	return managing(cmd, func(ctx context.Context, s *session, args []string) (err error) {
		var d description
		d.entity, err = s.lookUp(ctx, args, anyKind...)
		if err != nil {
			return err
		}
		query := url.Values{}
		if d.Kind == "table" {
			query.Set("snapshots", "refs")
			d.Health, err = s.Health(ctx, d.path())
			if err != nil {
				return err
			}
		}
		if err := s.Get(ctx, d.path(), query, &d); err != nil {
			return err
		}
		var page sheet
		page.row(strings.ToUpper(d.Kind[:1])+d.Kind[1:], d.Name)
		if d.EntityID != "" {
			page.row("Id", d.EntityID)
		}
		if d.Version != 0 {
			page.row("Version", strconv.FormatInt(d.Version, 10))
		}
		if d.ReadOnly {
			page.row("Read-only", "yes")
		}
		switch d.Kind {
		case "table":
			err = page.table(d, s.suggest)
		case "view":
			err = page.view(d.Metadata)
		case "function":
			err = page.function(d.Metadata)
		default:
			page.properties(d.Properties)
		}
		if err != nil {
			return err
		}
		return s.show(d, page...)
	})
}

// sheet is rows under headings. Each section has columns of its own.
type sheet [][]string

// row leaves out empty cells at the end, which would be printed as spaces.
func (p *sheet) row(cells ...string) {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	*p = append(*p, cells)
}

func (p *sheet) heading(text string) { *p = append(*p, nil, []string{text}) }

func (p *sheet) item(cells ...string) { p.row(append([]string{""}, cells...)...) }

func (p *sheet) properties(all map[string]string) {
	if len(all) > 0 {
		p.heading("Properties")
	}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		p.item(key, all[key])
	}
}

func (p *sheet) schema(columns []*metadata.Column) {
	p.heading("Schema")
	for _, c := range columns {
		var notes []string
		if c.Required {
			notes = append(notes, "required")
		}
		if c.Identifier {
			notes = append(notes, "identifier")
		}
		if c.Default != "" {
			notes = append(notes, "default "+c.Default)
		}
		if c.Doc != "" {
			notes = append(notes, strconv.Quote(c.Doc))
		}
		p.item(c.Path, c.Type, strings.Join(notes, ", "))
	}
}

func (p *sheet) table(d description, suggest func(format string, args ...any) string) error {
	table, err := metadata.ParseTable(d.Metadata)
	if err != nil {
		return fmt.Errorf("read the table's metadata: %w", err)
	}
	p.row("Format", strconv.Itoa(table.FormatVersion()))
	p.row("Location", table.Location())
	p.row("Partitioned by", cmp.Or(diff.Terms(table.Partitioning()), "-"))
	p.row("Sorted by", cmp.Or(diff.Terms(table.SortOrder()), "-"))
	p.row("Holds", totalsOf(table))
	p.schema(table.Columns())

	written := map[int64]time.Time{}
	for _, s := range table.Snapshots() {
		written[s.ID] = time.UnixMilli(s.TimestampMS).UTC()
	}
	if len(written) > 0 {
		p.heading("Branches and tags")
	}
	for _, ref := range table.Retentions() {
		kind := "tag"
		if ref.IsBranch {
			kind = "branch"
		}
		p.item(ref.Name, kind, strconv.FormatInt(ref.Snapshot, 10), written[ref.Snapshot].Format(time.RFC3339))
	}
	p.properties(table.Properties())

	p.heading("Health")
	for _, f := range d.Health {
		p.item(f.Check, f.Status, f.Text)
		switch command := suggest("maintain %s --job %s", shellWord(d.Name), f.Job); {
		case f.Status == health.OK:
		case f.Advice != "":
			p.item("", "", f.Advice)
		case f.Obstacle != "":
			p.item("", "", "The job "+f.Job+" cannot help: "+f.Obstacle)
		case f.Status == health.Unknown:
			p.item("", "", "To find out: "+command+" --dry-run")
		case f.WaitsFor != "": // A run now would fail a MERGE that is under way, or keep a branch from being published.
			p.item("", "", "The job "+f.Job+" is on, and waits for "+f.WaitsFor+", until "+f.WaitsUntil.Format(time.RFC3339))
		case f.Enabled:
			p.item("", "", "The job "+f.Job+" is on. To run it now: "+command)
		default:
			p.item("", "", "The job "+f.Job+" is off. To run it once: "+command)
		}
	}
	return nil
}

// totalsOf gives what the writer of main's snapshot recorded.
func totalsOf(table *metadata.Table) string {
	id, ok := table.Ref("main")
	if !ok {
		return "no rows"
	}
	head, _ := table.Snapshot(id)
	summary := head.Summary()
	total := func(key string) int64 {
		n, err := strconv.ParseInt(summary["total-"+key], 10, 64)
		if err != nil {
			return -1
		}
		return n
	}
	var parts []string
	if n := total("records"); n >= 0 && total("delete-files") > 0 {
		parts = append(parts, phrase.Count(n, "row")+" before deletes")
	} else if n >= 0 {
		parts = append(parts, phrase.Count(n, "row"))
	}
	if n := total("data-files"); n >= 0 {
		parts = append(parts, phrase.Count(n, "data file"))
	}
	if n := total("delete-files"); n > 0 {
		parts = append(parts, phrase.Count(n, "delete file"))
	}
	if n := total("files-size"); n >= 0 {
		parts = append(parts, phrase.Bytes(n))
	}
	if len(parts) == 0 {
		return "not recorded by its writer"
	}
	return list(parts)
}
