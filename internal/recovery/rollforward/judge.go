package rollforward

import (
	"context"
	"fmt"
	"slices"

	"github.com/serac-catalog/serac/internal/catalog/custody"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/iceberg/inventory"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/parallel"
)

const (
	// flightMS is the longest from a commit's file to its swap: a request's 25 seconds, and clocks that differ.
	flightMS = 60_000
	// lineagesAtOnce is low because each table's own files are checked in parallel too.
	lineagesAtOnce = 4
)

func (p *Plan) judge(ctx context.Context) error {
	err := parallel.Each(ctx, lineagesAtOnce, p.lineages, func(ctx context.Context, l *lineage) error {
		tips, err := p.tips(ctx, l)
		if err != nil {
			return err
		}
		if len(tips) == 0 {
			return p.judgeCancelled(ctx, l)
		}
		return p.judgeTips(ctx, l, tips)
	})
	for _, l := range p.lineages {
		if l.finding != nil {
			p.Findings = append(p.Findings, l.finding)
		} else if _, left := p.state.judged[l.uuid]; l.entity == nil && !left {
			p.Strays = append(p.Strays, l.files[0].location)
		}
	}
	slices.Sort(p.Strays)
	p.checkNames()
	p.checkTransactions()
	return err
}

// tips returns the files that nothing was built on, and of which the catalog cannot know that they lost.
func (p *Plan) tips(ctx context.Context, l *lineage) ([]*file, error) {
	judged, wasJudged := p.state.judged[l.subject()]
	if !l.entity.live() && wasJudged {
		return nil, nil
	}
	tips := slices.DeleteFunc(slices.Clone(l.files), func(f *file) bool {
		return p.files.won[f.at] || f.writtenMS <= judged.UntilMS || p.knownToHaveLost(l, f)
	})
	if len(tips) == 0 {
		return nil, nil
	}
	err := l.readJournal(ctx, p.config.Store, p.state.header.Epoch)
	return slices.DeleteFunc(tips, func(f *file) bool { return l.versions[f.at] }), err
}

// knownToHaveLost reports whether the catalog would have a file among its versions, had that won.
func (p *Plan) knownToHaveLost(l *lineage, f *file) bool {
	horizon := p.state.horizon(l.entity)
	if !l.entity.live() {
		return f.writtenMS < horizon-flightMS || l.entity != nil && f.writtenMS < horizon
	}
	// The files of a read-only table are its source's, until an adoption lets this catalog write.
	if l.entity.ReadOnly && p.adoptedAt(l.entity, f) == "" {
		return true
	}
	// A table that has moved to another catalog has that one's files beside its own.
	if l.entity.movedAway && !l.entity.wroteInAnyEpoch(f.at) {
		return true
	}
	// Only a restore says that the store has not come back from a copy, which would know nothing of it.
	switch ahead := p.ahead(l.entity, f); {
	case ahead > 1:
		return false // another file ahead of the pointer has won
	case p.state.wrote(l.entity, f):
		return ahead == 0 || p.state.header.MaintenancePaused
	case ahead == 1:
		return f.writtenMS < horizon-flightMS && p.state.header.Epoch > item.FirstEpoch
	}
	return f.writtenMS < horizon
}

// ahead returns by how many commits a file follows an entity's pointer, or 0 if it does not. Where
// the logs do not reach back that far, and for views and functions, which have none, numbers decide.
func (p *Plan) ahead(e *entity, f *file) int {
	if number(f.at) <= number(e.at) {
		return 0
	}
	chain := p.files.ancestry(f.at)
	if i := slices.Index(chain, e.at); i >= 0 {
		return i
	}
	if number(chain[len(chain)-1]) <= number(e.at) {
		return 0
	}
	return number(f.at) - number(e.at)
}

func (p *Plan) judgeTips(ctx context.Context, l *lineage, tips []*file) error {
	last := tips[0]
	if i := slices.IndexFunc(tips, p.files.wonTogether); i > 0 && number(tips[i].at) == number(last.at) {
		last = tips[i]
	}
	f := p.newFinding(l, last)
	f.Confirmed = p.files.wonTogether(last)
	chain := p.files.ancestry(last.at)
	ancestors := setOf(chain)
	tips = slices.DeleteFunc(tips, func(rival *file) bool {
		if rival == last {
			return false
		}
		if l.kind != journal.Table {
			return number(rival.at) < number(last.at)
		}
		// A rival with a parent off the chain has a winner of its own behind it, and one that is later
		// than the whole chain was written after the table was registered back.
		parent, known := p.files.parents[rival.at]
		forks := known && !ancestors[parent] && number(parent) >= number(chain[len(chain)-1])
		return !forks && (number(rival.at) < number(last.at) && rival.writtenMS <= last.writtenMS || number(rival.at) == number(last.at) && f.Confirmed)
	})
	for _, tip := range tips {
		if err := p.checkFiles(ctx, l, tip); err != nil {
			return err
		}
		f.Candidates = append(f.Candidates, tip.candidate(p.files.wonTogether(tip)))
	}
	if parent := p.parentOf(l, last); parent != nil && !l.versions[parent.at] {
		f.Candidates = append(f.Candidates, parent.candidate(true))
	}
	if why := p.doubt(l, tips, chain, f); why != "" {
		f.ask(why)
	}
	if notes := p.notes[custody.FileKey(last.at.Path)]; len(notes) > 0 {
		f.offer(notes)
		f.ask("another file was registered over its last commit")
	}
	return nil
}

// doubt says why the files do not settle that the finding's file is the one to take, or "".
func (p *Plan) doubt(l *lineage, tips []*file, chain []objects.Location, f *Finding) string {
	e, last := l.entity, f.chosen
	switch {
	case e != nil && !e.live():
		return "it is dropped in the catalog, and has been written to since, here or by another catalog"
	case e.live() && p.state.wrote(e, last):
		return "this catalog wrote its last file and does not have it: that commit lost, or the catalog came back from a copy and needs serac restore --in-place"
	case e.live() && l.committed && !slices.Contains(chain, e.at):
		return "it has had commits since the restore, and taking the forgotten ones would discard those"
	case e == nil && l.files[len(l.files)-1].writtenMS < p.state.knownUntilMS-flightMS:
		return "it is older than the backup, which does not have it: it was registered since, or is another catalog's"
	case len(tips) > 1:
		return fmt.Sprintf("%d files could be its last commit", len(tips))
	case last.damage != "":
		return "its last commit is damaged: it may have failed, or the table may have been purged"
	case e.live() && p.ahead(e, last) == 0:
		return "its later metadata does not follow from the catalog's: an older file may have been registered over it"
	case e.live() && slices.ContainsFunc(p.commits(e, last), e.isOtherWriters):
		return "another catalog wrote some of its later metadata: it may have been exported, or dropped and registered again"
	case f.Confirmed:
	case last.writtenMS < p.state.horizon(e):
		return "its last file is older than the catalog's state, which does not have it: that commit may have lost"
	case len(chain) > 1 && !p.files.listed[chain[1]]:
		return "the metadata before its last file is gone: a purge leaves the file of a commit that lost"
	}
	for _, at := range p.locations(l, last) {
		if owner, _ := around(p.state.owners, at); owner != nil {
			return fmt.Sprintf("it lies in a location of %s, which must be dropped first if it was dropped since", owner.ident)
		}
	}
	return ""
}

// parentOf returns the file that a commit was built on, if it is there and known.
func (p *Plan) parentOf(l *lineage, f *file) *file {
	if parent, known := p.files.parents[f.at]; known {
		return p.files.read[parent]
	}
	before := slices.DeleteFunc(slices.Clone(l.files), func(other *file) bool { return number(other.at) != number(f.at)-1 })
	if len(before) != 1 {
		return nil
	}
	return before[0]
}

// checkFiles looks for the files of main and of the latest snapshot. A writer deletes its own when it is refused.
func (p *Plan) checkFiles(ctx context.Context, l *lineage, f *file) error {
	if f.kind != journal.Table {
		return nil
	}
	content, err := p.config.Files.Get(ctx, f.at, metadata.MaxFileBytes)
	if err != nil {
		return err
	}
	table, err := metadata.ParseTableFile(content)
	if err != nil || len(table.Snapshots()) == 0 {
		return err
	}
	head, _ := table.Ref("main")
	latest := table.Snapshots()[len(table.Snapshots())-1].ID
	own := setOf(p.locations(l, f))
	if l.entity != nil {
		for _, at := range l.entity.locations {
			own[at] = true
		}
	}
	gaps, err := inventory.Missing(ctx, p.config.Files, table, inventory.Options{
		Within:    func(at objects.Location) bool { _, ok := around(own, at); return ok && p.searched(at) },
		Snapshots: func(s metadata.Snapshot) bool { return s.ID == head || s.ID == latest },
	})
	for _, id := range []int64{latest, head} {
		if missing := gaps.Snapshots[id]; missing != "" {
			f.damage = "it needs " + missing + ", which is missing or damaged"
		}
	}
	return err
}

// searched keeps a path that a file names from leading out of the warehouses.
func (p *Plan) searched(at objects.Location) bool {
	return slices.ContainsFunc(p.Searched, func(folder objects.Location) bool { return folder.Contains(at) })
}
