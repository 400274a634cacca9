// Package rollforward finds the commits and the tables that a restore made the catalog forget, and
// takes them back. With no backup at all, that rebuilds a catalog from its warehouse.
//
// A commit writes its metadata file before it knows whether it wins, so a file is no proof of a
// commit. What the files do prove:
//
//   - A file that another names in its metadata log won, since only a pointer's file is built on.
//   - A file whose rival has a successor lost, and so did one that the backup would have known.
//   - A last file with no rival either won, or its writer got no success and nobody wrote after it.
//     It is taken, and called unconfirmed, unless something speaks against it.
//
// Everything else is a question for a person. docs/guides/recovery.md has the list.
//
// It may import backup, the catalog and the ground.
package rollforward

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/recovery/backup"
)

// Config says where to look. Store and Files are required.
type Config struct {
	Store backup.Target
	Files objects.Store
	// Warehouse is the default warehouse's location, and Roots are its further folders. They are
	// needed only where the catalog has nothing that lies in them.
	Warehouse objects.Location
	Roots     []objects.Location
	// Exclusive says that nothing else can write to Store, so that it is enough to read it once.
	Exclusive bool
	// Whole, if not nil, has Find look for the files of each table while it has the table's
	// metadata at hand, and add those that lack none. It is for backup.CheckFiles.
	Whole map[string]backup.Whole
	// Principal is who the journal names.
	Principal string
	// Progress, if set, is called often. A total of 0 is not known.
	Progress func(stage string, done, total int)
}

// Verdict is what becomes of a Finding.
type Verdict string

// Find gives the first two, a person can give the third, and Apply turns them into the rest.
const (
	Take   Verdict = "take"
	Ask    Verdict = "ask"
	Leave  Verdict = "leave"
	Taken  Verdict = "taken"
	Left   Verdict = "left"
	Failed Verdict = "failed"
)

// Finding is a table, view or function that has metadata which the catalog does not know.
type Finding struct {
	Warehouse string
	Kind      journal.Kind
	// Ident is a guess from the folder if the entity is New, and may then be empty.
	Ident naming.Ident
	// New says that the catalog has no such live entity. NeedsName says that Ident will not do for it.
	New, NeedsName bool
	// Undrops says that it is dropped in the catalog, and comes back at the file that it had.
	Undrops bool
	// From is the file that the catalog has, and To the one to take.
	From, To string
	// Commits is how many files To is ahead, by their numbers.
	Commits int
	// Confirmed says that other files prove that To won.
	Confirmed bool
	// Own says that this catalog wrote all that is taken back. Otherwise a table loses its consent to delete files.
	Own     bool
	Verdict Verdict
	// Why is the reason to ask, or for the failure.
	Why        string
	Candidates []Candidate

	lineage *lineage
	chosen  *file
	// doubted says that a person decides, who can be wrong.
	doubted bool
}

// Candidate is a file that a person may choose.
type Candidate struct {
	Location string    `json:"metadata-location"`
	Written  time.Time `json:"written"`
	// Rows is the main branch's total-records, if its writer gave that.
	Rows      string `json:"rows,omitzero"`
	Confirmed bool   `json:"confirmed"`
	// Damage says why it cannot be read whole.
	Damage string `json:"damage,omitzero"`
}

// Plan is what a search found. Nothing changes before Apply.
type Plan struct {
	// Findings are sorted by name, the new ones last.
	Findings []*Finding
	// Searched are the folders that were listed.
	Searched []objects.Location
	// Strays are metadata files that were passed over: unreadable ones in no table's folder, those
	// that do not lie where their content says, and the last of each unknown table that is older than the backup.
	Strays []string
	// Purges names the dropped tables whose purge waits.
	Purges []string

	config   Config
	state    *restored
	files    *files
	notes    map[string][]note
	lineages []*lineage
}

// Find lists the warehouses, and judges each metadata file that the catalog does not know.
// also are files to read even if they are old, for Plan.Take.
func Find(ctx context.Context, config Config, also ...objects.Location) (*Plan, error) {
	if config.Progress == nil {
		config.Progress = func(string, int, int) {}
	}
	before, err := readState(ctx, config)
	if err != nil {
		return nil, err
	}
	p := &Plan{config: config, state: before, Searched: before.folders()}
	listed, notes, err := list(ctx, config, p.Searched)
	if err != nil {
		return nil, err
	}
	// The state must be later than the listing, or a served catalog's own commits would look forgotten.
	if !config.Exclusive {
		p.state = nil // or both would be in memory
		p.state, err = readState(ctx, config)
		if err != nil {
			return nil, err
		}
	}
	p.files, err = read(ctx, config, p.state, listed, also)
	if err != nil {
		return nil, err
	}
	p.notes = notesOf(p.state, notes)
	p.group()
	p.Purges = p.state.purges()
	if err := p.judge(ctx); err != nil {
		return nil, err
	}
	slices.SortFunc(p.Findings, func(a, b *Finding) int {
		return cmp.Or(compareBools(a.New, b.New), cmp.Compare(a.Warehouse, b.Warehouse), cmp.Compare(a.Ident.String(), b.Ident.String()),
			cmp.Compare(a.chosen.location, b.chosen.location))
	})
	return p, nil
}

// With returns the findings that have one of some verdicts.
func (p *Plan) With(verdicts ...Verdict) []*Finding {
	return slices.DeleteFunc(slices.Clone(p.Findings), func(f *Finding) bool { return !slices.Contains(verdicts, f.Verdict) })
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
