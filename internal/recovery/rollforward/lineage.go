package rollforward

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/store"
)

// lineage is the metadata files of one table, view or function.
type lineage struct {
	uuid string
	kind journal.Kind
	// entity is nil if the catalog has no record of it.
	entity *entity
	// files are sorted by number and then by time, the latest first.
	files []*file
	// versions are the files that the entity's journal names, and committed says that it has
	// had a commit since the restore. readJournal sets both.
	versions  map[objects.Location]bool
	committed bool
	finding   *Finding
}

func (l *lineage) subject() string {
	if l.entity.live() {
		return l.entity.ID
	}
	return l.uuid
}

// group sorts the files into lineages.
func (p *Plan) group() {
	type key struct {
		uuid   string
		entity *entity
	}
	lineages, byFolder := map[key]*lineage{}, map[objects.Location]*lineage{}
	join := func(k key, f *file) *lineage {
		if lineages[k] == nil {
			lineages[k] = &lineage{uuid: k.uuid, kind: f.kind, entity: k.entity}
			p.lineages = append(p.lineages, lineages[k])
		}
		lineages[k].files = append(lineages[k].files, f)
		return lineages[k]
	}
	latestFirst := func(a, b *file) int {
		return cmp.Or(cmp.Compare(number(b.at), number(a.at)), cmp.Compare(b.writtenMS, a.writtenMS), cmp.Compare(a.at.Path, b.at.Path))
	}
	all := slices.SortedFunc(maps.Values(p.files.read), latestFirst)
	for _, f := range slices.Backward(all) {
		if f.uuid != "" {
			byFolder[f.at.Parent()] = join(key{f.uuid, p.entityOf(f)}, f)
		}
	}
	// A file that cannot be read may be the last commit of those beside it.
	p.Strays = p.files.misplaced
	for _, f := range all {
		switch l := byFolder[f.at.Parent()]; {
		case f.uuid != "":
		case l != nil:
			l.files = append(l.files, f)
		default:
			p.Strays = append(p.Strays, f.location)
		}
	}
	for _, l := range p.lineages {
		slices.SortFunc(l.files, latestFirst)
	}
}

// entityOf allows for copies of a table, which share its UUID, being registered side by side.
func (p *Plan) entityOf(f *file) *entity {
	entities := p.state.byUUID[f.uuid]
	if len(entities) == 0 {
		return nil
	}
	if e, _ := around(p.state.owners, f.at); slices.Contains(entities, e) {
		return e
	}
	// Of the entries that a table has had, only the last can wait for a purge.
	for _, e := range entities {
		if e.awaitsPurge() && slices.ContainsFunc(e.locations, func(at objects.Location) bool { return at.Contains(f.at) }) {
			return e
		}
	}
	if len(entities) > 1 && entities[1].live() {
		for _, at := range p.files.ancestry(f.at) {
			if e, _ := around(p.state.owners, at); slices.Contains(entities, e) {
				return e
			}
		}
	}
	return entities[0]
}

func (l *lineage) readJournal(ctx context.Context, s store.Store, epoch int64) error {
	if l.entity == nil || l.versions != nil {
		return nil
	}
	l.versions = map[objects.Location]bool{l.entity.at: true}
	for stored, err := range store.All(ctx, s, store.Query{Partition: journal.Partition(l.entity.warehouse, l.entity.ID)}) {
		if err != nil {
			return err
		}
		var r journal.Record
		if err := stored.Decode(&r); err != nil {
			return err
		}
		for _, text := range []string{r.OldMetadataLocation, r.MetadataLocation} {
			if at, err := objects.Parse(text); err == nil {
				l.versions[at] = true
			}
		}
		l.committed = l.committed || (r.Epoch == epoch && r.Action == journal.Committed)
	}
	return nil
}

// locations returns every place that the entity wrote to on its way to a file, and does not hold yet.
func (p *Plan) locations(l *lineage, last *file) (all []objects.Location) {
	chain := p.files.ancestry(last.at)
	ancestors, oldest := setOf(chain), number(chain[len(chain)-1])
	for _, f := range slices.Backward(l.files) {
		if !ancestors[f.at] && number(f.at) >= oldest {
			continue
		}
		for _, at := range f.locations {
			if owner, _ := around(p.state.owners, at); (owner == nil || owner != l.entity) && !slices.Contains(all, at) {
				all = append(all, at)
			}
		}
	}
	return all
}

func setOf(locations []objects.Location) map[objects.Location]bool {
	set := make(map[objects.Location]bool, len(locations))
	for _, at := range locations {
		set[at] = true
	}
	return set
}
