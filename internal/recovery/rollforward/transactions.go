package rollforward

import (
	"fmt"
	"slices"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/objects"
)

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
