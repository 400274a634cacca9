package rollforward

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/objects"
)

var (
	// defaultFolder matches the folder that the catalog gives a table whose name it did not have to cut short.
	defaultFolder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([\w-]{1,47})-[a-z2-7]{12}$`) })
	// plainFolder matches a namespace's folder that is its name, unless hashedFolder does too.
	plainFolder  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w-]{1,48}$`) })
	hashedFolder = regexp.MustCompile(`-[0-9a-f]{12}$`)
)

// guessName names an entity after its first folder, since metadata holds no name.
func (p *Plan) guessName(f *Finding) {
	if staged := p.state.staged[f.lineage.uuid]; staged != nil {
		f.Warehouse, f.Ident = staged.warehouse, staged.ident
		return
	}
	var home objects.Location
	for _, first := range f.lineage.files {
		if first.uuid != "" {
			home = first.home
		}
	}
	for _, w := range p.state.warehouses {
		if slices.ContainsFunc(w.Roots, func(root objects.Location) bool { return root.Contains(f.chosen.at) }) {
			f.Warehouse = w.Name
		}
	}
	levels, sure := p.namespaceAt(f.Warehouse, home.Parent())
	name := path.Base(home.Path)
	if match := defaultFolder().FindStringSubmatch(name); match != nil {
		name = match[1]
	} else {
		sure = false
	}
	if len(levels) > 0 {
		f.Ident = naming.Ident{Namespace: levels, Name: name}
	}
	f.NeedsName = !sure || len(levels) == 0
	if f.NeedsName {
		f.ask("its folder does not tell its name")
	}
}

// namespaceAt returns the namespace that has a folder, or that would get it by default.
func (p *Plan) namespaceAt(warehouse string, folder objects.Location) (levels []string, sure bool) {
	for sure = true; ; folder = folder.Parent() {
		known := slices.DeleteFunc(slices.Clone(p.state.namespaces[folder]), func(n *namespace) bool { return n.warehouse != warehouse })
		// A namespace can have its warehouse's own location, and a table cannot lie at the top.
		if len(known) > 1 {
			known = slices.DeleteFunc(known, func(n *namespace) bool { return len(n.Levels) == 0 })
		}
		if len(known) > 0 {
			return slices.Concat(known[0].Levels, levels), sure && len(known) == 1
		}
		if folder.Path == "" {
			return nil, false
		}
		level := path.Base(folder.Path)
		sure = sure && plainFolder().MatchString(level) && !hashedFolder.MatchString(level)
		levels = slices.Insert(levels, 0, strings.TrimSuffix(level, ".db")) // Hive's suffix
	}
}

// nameKey is the same for entities that cannot exist side by side.
type nameKey struct {
	warehouse, levels string
	function          bool
}

func keyOf(warehouse string, kind journal.Kind, id naming.Ident) nameKey {
	return nameKey{warehouse, strings.Join(id.Levels(), "\x1f"), kind == journal.Function}
}

// checkNames asks about each new entity that shares its name. No file tells a drop from a rename.
func (p *Plan) checkNames() {
	holders := map[nameKey]int{}
	for _, e := range p.state.entities {
		if e.live() {
			holders[keyOf(e.warehouse, e.Kind, e.ident)]++
		}
	}
	for _, f := range p.Findings {
		if f.New {
			holders[keyOf(f.Warehouse, f.Kind, f.Ident)]++
		}
	}
	for _, f := range p.Findings {
		if f.New && !f.NeedsName && holders[keyOf(f.Warehouse, f.Kind, f.Ident)] > 1 {
			f.NeedsName = true
			f.ask("another has its name: one was dropped or renamed, or its creation lost")
		}
	}
}
