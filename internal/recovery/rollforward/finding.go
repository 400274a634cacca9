package rollforward

import (
	"fmt"
	"slices"
	"time"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/objects"
)

func (f *file) candidate(confirmed bool) Candidate {
	return Candidate{Location: f.location, Written: time.UnixMilli(f.writtenMS).UTC(), Rows: f.rows, Confirmed: confirmed, Damage: f.damage}
}

func (p *Plan) newFinding(l *lineage, last *file) *Finding {
	f := &Finding{Kind: l.kind, New: !l.entity.live(), lineage: l}
	l.finding = f
	p.choose(f, last)
	if l.entity == nil {
		p.guessName(f)
		return f
	}
	f.Warehouse, f.Ident, f.From = l.entity.warehouse, l.entity.ident, l.entity.MetadataLocation
	return f
}

func (p *Plan) choose(f *Finding, chosen *file) {
	f.chosen, f.To, f.Verdict, f.Why, f.Commits = chosen, chosen.location, Take, "", number(chosen.at)+1
	f.Own = false
	if e := f.lineage.entity; e != nil {
		f.Commits = max(0, number(chosen.at)-number(e.at))
		f.Own = !slices.ContainsFunc(p.commits(e, chosen), func(at objects.Location) bool { return !e.wroteInAnyEpoch(at) }) &&
			!slices.ContainsFunc(p.cancellations(e), isTakeover)
		f.Undrops = !e.live() && chosen.at == e.at
	}
}

// ask keeps every reason, since the answer must allow for each.
func (f *Finding) ask(why string) {
	if f.Why != "" {
		why = f.Why + "; " + why
	}
	f.Verdict, f.Why, f.To, f.Commits, f.doubted = Ask, why, "", 0, true
}

// commits returns a file, and those of its ancestors that are not the pointer's too.
func (p *Plan) commits(e *entity, f *file) []objects.Location {
	had := setOf(p.files.ancestry(e.at))
	return slices.DeleteFunc(p.files.ancestry(f.at), func(at objects.Location) bool { return had[at] })
}

// adoptedAt returns the source's last file, if this catalog wrote to a read-only entity on its way to f, or else "".
func (p *Plan) adoptedAt(e *entity, f *file) string {
	commits := p.commits(e, f)
	for i, at := range slices.Backward(commits) {
		if !e.wroteInAnyEpoch(at) {
			continue
		}
		if i+1 < len(commits) {
			return commits[i+1].String()
		}
		return e.MetadataLocation
	}
	return ""
}

// isOtherWriters reports whether a file's name shows that it was not written for the entity. A
// name without marks shows nothing while the pointer's has none, since not every release wrote them.
func (e *entity) isOtherWriters(at objects.Location) bool {
	_, tables := catalog.TransactionOf(at.Path)
	return !e.wroteInAnyEpoch(at) && (tables > 0 || e.wroteInAnyEpoch(e.at))
}

// wonTogether reports whether a file is of a commit to several tables, another of whose files is known to have won.
func (all *files) wonTogether(f *file) bool {
	mark, _ := catalog.TransactionOf(f.at.Path)
	return all.wonMarks[mark]
}

// checkTransactions keeps a commit to several tables from coming back in part. Files without a
// mark in their names can be such a commit's too, and then share only their time.
func (p *Plan) checkTransactions() {
	taken, parts := map[objects.Location]bool{}, map[string]int{}
	for _, f := range p.With(Take) {
		mark, _ := catalog.TransactionOf(f.chosen.at.Path)
		taken[f.chosen.at] = true
		parts[mark]++
	}
	passedOver := map[int64][]*lineage{}
	for _, l := range p.lineages {
		for _, f := range l.files {
			if f.kind == journal.Table && !p.files.won[f.at] && !taken[f.at] && !l.versions[f.at] {
				passedOver[f.writtenMS] = append(passedOver[f.writtenMS], l)
			}
		}
	}
	for _, f := range p.With(Take) {
		mark, tables := catalog.TransactionOf(f.chosen.at.Path)
		switch {
		case f.Confirmed:
		case parts[mark] < tables:
			f.ask(fmt.Sprintf("its last file is of one commit to %d tables, and only %d of them can be taken with it", tables, parts[mark]))
		case tables == 0 && f.Kind == journal.Table && slices.ContainsFunc(passedOver[f.chosen.writtenMS], func(l *lineage) bool { return l != f.lineage }):
			f.ask("its last file has the very time of another table's that is not taken, so both may be of one commit that lost")
		}
	}
}
