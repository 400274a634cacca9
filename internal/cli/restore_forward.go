package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/recovery/rollforward"
)

// leaveAll cannot be a table's name, which has a dot.
const leaveAll = "all"

// rollForwardFlags say where to look for forgotten commits, and what to do with them.
type rollForwardFlags struct {
	on, dryRun         bool
	warehouse          string
	roots, take, leave []string

	// These are the above, parsed.
	search        rollforward.Config
	takes, leaves []choice
}

// choice is a name, a metadata file, or both.
type choice struct {
	name naming.Ident
	file objects.Location
}

func (f *rollForwardFlags) register(flags *pflag.FlagSet) {
	switchFlag(flags, &f.on, "roll-forward", "take back the commits and tables that the catalog lacks, or with no catalog, rebuild it from its warehouse")
	switchFlag(flags, &f.dryRun, "dry-run", "only say what --roll-forward would do")
	flags.StringArrayVar(&f.take, "take", nil, "choose a metadata file, as `[NAME=]FILE`; can be repeated")
	flags.StringArrayVar(&f.leave, "leave", nil, "give up the later files of a table, by its `NAME` or one FILE, or of all that --take does not name; can be repeated")
	mark(flags.Lookup("take"), noVariable)
	mark(flags.Lookup("leave"), noVariable)
	flags.StringVar(&f.warehouse, "warehouse", "", "`location` of the default warehouse, if the catalog does not know it (default DATA/warehouse)")
	flags.StringSliceVar(&f.roots, "allow-root", nil, "further `location` to look in, as for serac serve; can be repeated")
}

func (f *rollForwardFlags) parse() (err error) {
	if !f.on && (f.dryRun || len(f.take)+len(f.leave) > 0) {
		return misuse("--dry-run, --take and --leave go with --roll-forward")
	}
	if f.warehouse != "" {
		f.search.Warehouse, err = locationOrFolder(strings.TrimSpace(f.warehouse))
		if err != nil {
			return fmt.Errorf("--warehouse: %w", err)
		}
	}
	f.search.Roots, err = parseEach("--allow-root", f.roots, locationOrFolder)
	if err != nil {
		return err
	}
	f.takes, err = parseEach("--take", f.take, parseTake)
	if err != nil {
		return err
	}
	f.leaves, err = parseEach("--leave", f.leave, parseLeave)
	return err
}

func parseEach[T any](flag string, texts []string, parse func(string) (T, error)) (all []T, _ error) {
	for _, text := range texts {
		parsed, err := parse(strings.TrimSpace(text))
		if err != nil {
			return nil, misuse("%s: %w", flag, err)
		}
		all = append(all, parsed)
	}
	return all, nil
}

func parseIdent(name string) (naming.Ident, error) {
	o, err := parseObject("table", strings.TrimSpace(name))
	_, leaf := o.Leaf()
	return naming.Ident{Namespace: o.Namespace, Name: leaf}, err
}

// parseTake allows for an equals sign in a path, which has a slash before it.
func parseTake(text string) (c choice, err error) {
	if name, file, named := strings.Cut(text, "="); named && !strings.Contains(name, "/") {
		c.name, err = parseIdent(name)
		if err != nil {
			return c, err
		}
		text = strings.TrimSpace(file)
	}
	if !metadata.IsFileName(text) {
		return c, fmt.Errorf("%.200q is no metadata file; give one that serac restore --roll-forward --dry-run lists", text)
	}
	c.file, err = locationOrFolder(text)
	return c, err
}

func parseLeave(text string) (c choice, err error) {
	switch {
	case strings.EqualFold(text, leaveAll):
	case metadata.IsFileName(text):
		c.file, err = locationOrFolder(text)
	default:
		c.name, err = parseIdent(text)
	}
	return c, err
}

// arguments are the flags that name the catalog and its folders again.
func (r *restoration) arguments() string {
	words := r.flags.arguments()
	if r.forward.warehouse != "" {
		words += " --warehouse " + shellWord(r.forward.warehouse)
	}
	for _, root := range r.forward.roots {
		words += " --allow-root " + shellWord(root)
	}
	return words
}

func (r *restoration) search(ctx context.Context) (*rollforward.Plan, error) {
	config := r.forward.search
	config.Store, config.Files, config.Principal, config.Progress = r.store, r.files, operatorPrincipal, r.bar.update
	config.Exclusive = r.dynamo == nil // this process holds the data folder's lock
	var named []objects.Location
	for _, c := range append(r.forward.takes, r.forward.leaves...) {
		named = append(named, c.file)
	}
	plan, err := rollforward.Find(ctx, config, named...)
	if err != nil {
		return nil, fmt.Errorf("cannot look for later commits: %w", err)
	}
	return plan, nil
}

func (r *restoration) rollForward(ctx context.Context, cmd *cobra.Command) error {
	plan, err := r.search(ctx)
	if err != nil {
		return err
	}
	if len(plan.Searched) == 0 {
		return misuse("the catalog does not know where its warehouse is; give that with --warehouse")
	}
	if err := r.choose(ctx, plan); err != nil {
		return misuse("%w; nothing was rolled forward", err)
	}
	if !r.forward.dryRun {
		if err := r.askAll(cmd, plan); err != nil {
			return err
		}
		err = plan.Apply(ctx)
	}
	r.sayPlan(plan)
	if err != nil {
		return fmt.Errorf("%w; to go on, run the same command again", err)
	}
	if n := len(plan.With(rollforward.Ask, rollforward.Failed)); n > 0 {
		return unsound("%d of them are not settled; see above, then run serac restore --roll-forward %s", n, r.arguments())
	}
	return nil
}

// choose gives --take the last word, so that it can make exceptions to --leave all.
func (r *restoration) choose(ctx context.Context, plan *rollforward.Plan) (err error) {
	for _, c := range r.forward.leaves {
		switch {
		case c.name.Name != "":
			err = plan.LeaveName(c.name)
		case c.file.Scheme != "":
			err = plan.LeaveFile(c.file)
		default:
			for _, f := range plan.Findings {
				f.Leave()
			}
		}
		if err != nil {
			return fmt.Errorf("--leave: %w", err)
		}
	}
	for _, c := range r.forward.takes {
		changes, err := plan.Take(ctx, c.file, c.name)
		if err != nil {
			return fmt.Errorf("--take: %w", err)
		}
		if !changes {
			r.say("The catalog has the commit of %s already. To go back to it, use serac rollback.", c.file)
		}
	}
	return nil
}
