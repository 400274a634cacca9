package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/migrate"
	"github.com/serac-catalog/serac/internal/migrate/source"
	"github.com/serac-catalog/serac/internal/migrate/source/delta"
	"github.com/serac-catalog/serac/internal/migrate/source/dynamodb"
	"github.com/serac-catalog/serac/internal/migrate/source/glue"
	"github.com/serac-catalog/serac/internal/migrate/source/hadoop"
	"github.com/serac-catalog/serac/internal/migrate/source/hive"
	"github.com/serac-catalog/serac/internal/migrate/source/rest"
	"github.com/serac-catalog/serac/internal/migrate/source/sqldb"
)

const (
	// defaultParallel lets `serac serve` put many tables in one sync, and is well
	// below what Glue and a new DynamoDB table take.
	defaultParallel = 32
	// maxParallel keeps a run within the usual limit of 1,024 open files.
	maxParallel = 256
)

// selectionFlags narrow an import or an export.
type selectionFlags struct{ namespaces, tables, exclude []string }

func (f *selectionFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.namespaces, "namespace", nil, "take only this `namespace` and those below it; can be repeated")
	flags.StringArrayVar(&f.tables, "table", nil, "take only this `table` or view; can be repeated")
	flags.StringArrayVar(&f.exclude, "exclude", nil, "leave out this `namespace` and those below it; can be repeated")
}

func (f *selectionFlags) read(names *nameReader) migrate.Selection {
	return migrate.Selection{
		Namespaces: names.all("namespace", f.namespaces), Tables: names.all("table", f.tables), Exclude: names.all("namespace", f.exclude),
	}
}

func registerRun(cmd *cobra.Command, run *migrate.Run) {
	cmd.Flags().BoolVar(&run.DryRun, "dry-run", false, "check each table, say what would happen, and change nothing")
	cmd.Flags().IntVar(&run.Parallel, "parallel", defaultParallel, fmt.Sprintf("the `number` of tables to work on at once; %d for a catalog on AWS unless given", client.ParallelOnAWS))
}

// fitRun lowers the default of --parallel on AWS, so that a run does not use up the account's Lambda concurrency.
func fitRun(cmd *cobra.Command, s *session, run *migrate.Run) {
	if s.OnAWS() && !cmd.Flags().Changed("parallel") {
		run.Parallel = client.ParallelOnAWS
	}
}

func checkParallel(n int) error {
	if n < 1 || n > maxParallel {
		return misuse("--parallel must be from 1 to %d", maxParallel)
	}
	return nil
}

// nameReader reads names into their levels, and keeps the first error.
type nameReader struct{ err error }

func (r *nameReader) one(kind, name string) []string {
	o, err := parseObject(kind, name)
	if r.err == nil {
		r.err = err
	}
	return levelsOf(o)
}

func (r *nameReader) all(kind string, names []string) (all [][]string) {
	for _, name := range names {
		all = append(all, r.one(kind, name))
	}
	return all
}

const sourceHelp = "A source is one of:\n" +
	"  sqlite:///PATH, postgresql://USER@HOST/DATABASE\n" +
	"  glue://[REGION], thrift://HOST:PORT, dynamodb://TABLE\n" +
	"  hadoop+s3://BUCKET/PATH, hadoop+file:///PATH\n" +
	"  delta+s3://BUCKET/PATH, delta+file:///PATH\n" +
	"  rest+https://HOST/PATH[?warehouse=NAME]\n" +
	"Give its secret as SERAC_SOURCE_PASSWORD, SERAC_SOURCE_TOKEN or SERAC_SOURCE_CREDENTIAL (ID:SECRET)."

// sources has the opener of each scheme.
var sources = map[string]source.Opener{
	"sqlite": sqldb.Open, "postgresql": sqldb.Open, "postgres": sqldb.Open,
	"glue": glue.Open, "thrift": hive.Open, "dynamodb": dynamodb.Open,
	"hadoop+s3": hadoop.Open, "hadoop+s3a": hadoop.Open, "hadoop+file": hadoop.Open,
	"delta+s3": delta.Open, "delta+s3a": delta.Open, "delta+file": delta.Open,
	"rest+https": rest.Open, "rest+http": rest.Open,
}

// sourceOptions returns the settings for opening a source, without any secret.
func (s *session) sourceOptions(parallel int) source.Options {
	return source.Options{AWS: s.remote.aws, Parallel: parallel}
}

// withSourceSecrets adds the secrets in the environment. It is only for a source that the user has named, never for a stored one.
func withSourceSecrets(o source.Options) source.Options {
	o.Password, o.Token, o.Credential = os.Getenv("SERAC_SOURCE_PASSWORD"), os.Getenv("SERAC_SOURCE_TOKEN"), os.Getenv("SERAC_SOURCE_CREDENTIAL")
	return o
}

// openSource opens the source at a URL. Its errors never repeat the text, which may hold a secret.
func openSource(ctx context.Context, text string, o source.Options) (source.Catalog, error) {
	u, err := url.Parse(text)
	if err != nil || u.Fragment != "" {
		return nil, misuse("the source is not a URL: percent-encode any %%, #, /, ? or @ within a name or a secret")
	}
	open := sources[u.Scheme]
	if open == nil {
		return nil, misuse("unknown kind of source. %s", sourceHelp)
	}
	opened, err := source.OpenRedacted(ctx, open, u, o)
	if err != nil {
		// As text, so that a source's refusal is not taken for the catalog's.
		return nil, errors.New(err.Error())
	}
	return opened, nil
}

// shownNames is enough to recognise a group by. --json has them all.
const shownNames = 5

var outcomeWords = map[migrate.Outcome]string{
	migrate.Updated: "caught up", migrate.Ahead: "ahead here", migrate.Renamed: "renamed here", migrate.Dropped: "dropped here",
}

func wordFor(outcome migrate.Outcome) string { return cmp.Or(outcomeWords[outcome], string(outcome)) }

// showRun prints the report of an import or an adoption, and returns an error unless all went well.
func (p printer) showRun(r *migrate.Report) error {
	var rows prose
	for _, cause := range r.Causes() {
		var names []string
		for _, result := range cause {
			names = append(names, result.Name)
		}
		rows.say("%d %s: %s", len(cause), wordFor(cause[0].Outcome), some(names))
		if !slices.ContainsFunc(cause, func(r migrate.Result) bool { return r.Reason != cause[0].Reason }) {
			rows.say("  %s", printable(cause[0].Reason))
		} else {
			rows.say("  For example, %s: %s", printable(cause[0].Name), printable(cause[0].Reason))
		}
		if folders := cause.Folders(); len(cause) > 1 && len(folders) > 0 && cause[0].Outcome == migrate.Failed {
			rows.say("  Their metadata is all below %s", some(folders))
		}
		rows.say("")
	}
	rows = append(rows, []string{"", "Namespaces", "Tables", "Views"})
	for _, outcome := range migrate.Outcomes {
		if r.Count(outcome) > 0 || outcome == migrate.Failed {
			row := []string{wordFor(outcome)}
			for _, kind := range []string{"namespace", "table", "view"} {
				row = append(row, strconv.Itoa(r.Counts[kind][outcome]))
			}
			rows = append(rows, row)
		}
	}
	if r.DryRun {
		rows.say("This was a dry run. Nothing changed.")
	}
	switch err := p.show(r, rows...); {
	case err != nil:
		return err
	case r.Stopped != "":
		return fmt.Errorf("stopped early (%s); run the same command again to go on", r.Stopped)
	case r.Count(migrate.Failed) > 0:
		return fmt.Errorf("%d failed; it is safe to run the command again", r.Count(migrate.Failed))
	case r.Count(migrate.Contested) > 0:
		return errors.New("the source is still being written")
	}
	return nil
}

func some(names []string) string {
	text := printable(list(names[:min(len(names), shownNames)]))
	if len(names) > shownNames {
		text += fmt.Sprintf(" and %d more", len(names)-shownNames)
	}
	return text
}
