package rollforward

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/custody"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/store"
)

// A roll-forward reads only these attributes, so that an item which is damaged elsewhere stops nothing.
var (
	entityAttributes = []string{
		"kind", "id", "uuid", "version", "metadata_location", "namespace", "name",
		"claims", "borrowed", "read_only", "consent", "state", "purge", "drop_id",
	}
	namespaceAttributes = []string{"levels", "properties", "default_location"}
)

// entity is a stored table, view or function: live, dropped or only staged. All are in memory at
// once, so it holds only what is needed. The fields with capitals are those of item.Tombstone.
type entity struct {
	Kind                       journal.Kind
	ID, UUID, MetadataLocation string
	Version                    int64
	// State is empty unless the entity is dropped.
	State                      string
	Purge, ReadOnly, movedAway bool

	ident     naming.Ident
	warehouse string
	// dropKey is set while it awaits its purge.
	dropKey string
	// at is its metadata file, and locations are the folders that it claims or borrows.
	at        objects.Location
	locations []objects.Location
}

// newEntity copies the strings that it keeps. Those of a bbolt item are cut from one
// buffer, all of which any of them would keep in memory.
func newEntity(t *item.Tombstone, warehouse string) *entity {
	e := &entity{
		Kind: journal.Kind(strings.Clone(string(t.Kind))), ID: strings.Clone(t.ID), UUID: strings.Clone(t.UUID),
		MetadataLocation: strings.Clone(t.MetadataLocation), Version: t.Version, State: strings.Clone(t.State),
		Purge: t.Purge, ReadOnly: t.ReadOnly, movedAway: t.StoredConsent().MovedAway(),
		ident: naming.Ident{Namespace: t.Namespace, Name: strings.Clone(t.Name)}, warehouse: strings.Clone(warehouse),
		locations: slices.Concat(t.Claims, t.Borrowed).Locations(),
	}
	for i, level := range e.ident.Namespace {
		e.ident.Namespace[i] = strings.Clone(level)
	}
	if e.awaitsPurge() {
		e.dropKey = t.DropKey()
	}
	return e
}

func (e *entity) live() bool { return e != nil && e.State == "" }

func (e *entity) uses(at objects.Location) bool {
	return slices.ContainsFunc(e.locations, func(folder objects.Location) bool { return folder.Contains(at) })
}

func (e *entity) awaitsPurge() bool { return e != nil && e.Purge && e.State == item.StateKept }

// namespace is a stored namespace. One without levels stands for its warehouse's top.
type namespace struct {
	item.Namespace
	warehouse string
}

// restored is what the catalog knows.
type restored struct {
	catalog *catalog.Catalog
	header  item.Header
	// knownUntilMS is the time up to which the catalog has every change. It is 0 if it was never restored.
	knownUntilMS int64
	warehouses   []state.Warehouse

	entities []*entity
	// byUUID has the live entities first. Its keys are in lower case, as are those of staged.
	byUUID map[string][]*entity
	staged map[string]*entity
	// owners are the live entities by their locations, and namespaces the namespaces by theirs.
	owners     map[objects.Location]*entity
	namespaces map[objects.Location][]*namespace
	judged     map[string]item.Judged
	// everJudged has the subjects of earlier epochs too.
	everJudged map[string]bool

	// roots holds, by each claim's owner, the default warehouse's roots that its claims lie in.
	roots map[string][]objects.Location
	// top is where the default warehouse's namespaces say that it is.
	top objects.Location
	// lastChanges holds the time of each epoch's last record.
	lastChanges map[int64]int64
}

func readState(ctx context.Context, config Config) (*restored, error) {
	s := &restored{
		header: item.Header{Epoch: item.FirstEpoch}, byUUID: map[string][]*entity{}, staged: map[string]*entity{},
		owners: map[objects.Location]*entity{}, namespaces: map[objects.Location][]*namespace{}, judged: map[string]item.Judged{},
		roots: map[string][]objects.Location{}, lastChanges: map[int64]int64{}, everJudged: map[string]bool{},
	}
	done := 0
	for stored, err := range config.Store.Scan(ctx) {
		if err != nil {
			return nil, err
		}
		if err := s.add(stored); err != nil {
			return nil, err
		}
		done++
		config.Progress("Reading the catalog", done, 0)
	}
	maps.DeleteFunc(s.judged, func(_ string, j item.Judged) bool { return j.Epoch != s.header.Epoch })
	slices.SortFunc(s.entities, func(a, b *entity) int {
		return cmp.Or(compareBools(b.live(), a.live()), cmp.Compare(a.ID, b.ID))
	})
	for _, e := range s.entities {
		s.byUUID[strings.ToLower(e.UUID)] = append(s.byUUID[strings.ToLower(e.UUID)], e)
	}
	// The journal stands in where a restore did not note its time.
	s.knownUntilMS = s.header.RestoredToMS
	for epoch, at := range s.lastChanges {
		if s.header.RestoredToMS == 0 && epoch < s.header.Epoch {
			s.knownUntilMS = max(s.knownUntilMS, at)
		}
	}
	return s, s.open(ctx, config)
}

func (s *restored) add(stored store.Item) error {
	switch key, kind := stored.Key(), item.KindOf(stored.Key()); {
	case key == item.HeaderKey:
		return stored.Decode(&s.header)
	case item.IsPointer(key), kind == item.TombstonePrefix, kind == item.StagePrefix:
		return s.addEntity(stored, item.ScopeOf(key), kind == item.StagePrefix)
	case kind == item.NamespacePrefix:
		return s.addNamespace(stored, item.ScopeOf(key))
	case kind == item.ClaimPrefix && stored.Text("warehouse") == item.DefaultWarehouse:
		root, err := objects.Parse(stored.Text("root"))
		owner := strings.Clone(stored.Text("owner"))
		s.roots[owner] = append(s.roots[owner], root)
		return err
	case kind == item.JudgedPartition:
		var j item.Judged
		err := stored.Decode(&j)
		s.judged[j.Subject], s.everJudged[j.Subject] = j, true
		return err
	case kind == item.JournalPrefix:
		var r journal.Record
		err := stored.DecodeOnly(&r, "epoch", "at")
		s.lastChanges[r.Epoch] = max(s.lastChanges[r.Epoch], r.AtMS)
		return err
	}
	return nil
}

func (s *restored) addEntity(stored store.Item, warehouse string, staged bool) (err error) {
	var t item.Tombstone
	if err := stored.DecodeOnly(&t, entityAttributes...); err != nil {
		return err
	}
	e := newEntity(&t, warehouse)
	if staged {
		s.staged[strings.ToLower(e.UUID)] = e
		return nil
	}
	s.entities = append(s.entities, e)
	for _, at := range e.locations {
		if e.live() {
			s.owners[at] = e
		}
	}
	e.at, err = objects.Parse(e.MetadataLocation)
	return err
}

func (s *restored) addNamespace(stored store.Item, warehouse string) error {
	n := &namespace{warehouse: warehouse}
	if err := stored.DecodeOnly(&n.Namespace, namespaceAttributes...); err != nil {
		return err
	}
	if at, err := objects.Parse(n.DefaultLocation); err == nil && warehouse == item.DefaultWarehouse && len(n.Levels) == 1 {
		s.top = at.Parent()
	}
	if at, err := objects.Parse(n.Location()); err == nil {
		s.namespaces[at] = append(s.namespaces[at], n)
	}
	return nil
}

// open makes the catalog, with the roots that its server must have had.
func (s *restored) open(ctx context.Context, config Config) error {
	stored, _ := objects.Parse(s.header.Warehouse) // a stack stores none
	c := state.Config{Store: config.Store, Objects: config.Files, Warehouse: cmp.Or(config.Warehouse, stored, s.top), Roots: slices.Clone(config.Roots)}
	if known := cmp.Or(stored, s.top, c.Warehouse); !slices.ContainsFunc(append([]objects.Location{c.Warehouse}, c.Roots...), func(root objects.Location) bool { return root.Contains(known) }) {
		return fmt.Errorf("this catalog has its warehouse at %s, not %s; leave --warehouse out, or name another folder with --allow-root", known, c.Warehouse)
	}
	for _, e := range s.entities {
		for _, root := range s.roots[e.ID] {
			if e.live() && root != c.Warehouse && !slices.Contains(c.Roots, root) {
				c.Roots = append(c.Roots, root)
			}
		}
	}
	s.roots = nil // it has an entry for every table, and no further use
	s.catalog = catalog.New(c)
	if _, err := s.catalog.DB.ReadEpoch(ctx); err != nil {
		return err
	}
	all, err := s.catalog.DB.Warehouses(ctx)
	for _, w := range all {
		if w.Location.Scheme != "" {
			s.warehouses = append(s.warehouses, w)
			s.namespaces[w.Location] = append(s.namespaces[w.Location], &namespace{warehouse: w.Name})
		}
	}
	return err
}

// folders returns the outermost of all the places where a table may lie.
func (s *restored) folders() (outermost []objects.Location) {
	all := map[objects.Location]bool{}
	for _, w := range s.warehouses {
		for _, root := range w.Roots {
			all[root] = true
		}
	}
	for at := range s.owners {
		all[at] = true
	}
	for at := range all {
		if _, inner := around(all, at.Parent()); !inner || at.Path == "" {
			outermost = append(outermost, at)
		}
	}
	slices.SortFunc(outermost, func(a, b objects.Location) int { return cmp.Compare(a.String(), b.String()) })
	return outermost
}

// around returns what a map has for a location, or for the nearest folder above it.
func around[V any](byFolder map[objects.Location]V, at objects.Location) (V, bool) {
	for {
		if v, ok := byFolder[at]; ok || at.Path == "" {
			return v, ok
		}
		at = at.Parent()
	}
}

// horizon is the time up to which the catalog knows what became of an entity's commits.
func (s *restored) horizon(e *entity) int64 {
	if e == nil || s.header.Epoch > item.FirstEpoch {
		return s.knownUntilMS
	}
	if j, rebuilt := s.judged[e.ID]; rebuilt {
		return j.UntilMS
	}
	return time.Now().UnixMilli()
}

// wroteInAnyEpoch reports whether a file was written for this very entry, before a restore or after.
func (e *entity) wroteInAnyEpoch(at objects.Location) bool {
	return custody.MarkOf(e.ID, item.FirstEpoch).InAnyEpochOn(at.Path)
}

// wrote reports whether this catalog wrote a file in its present epoch, which began at the time that it is named for.
func (s *restored) wrote(e *entity, f *file) bool {
	return custody.MarkOf(e.ID, s.header.Epoch).On(f.at.Path) && f.writtenMS > s.header.Epoch-flightMS
}

func (s *restored) purges() (names []string) {
	for _, e := range s.entities {
		if e.awaitsPurge() {
			names = append(names, e.ident.String())
		}
	}
	slices.Sort(names)
	return names
}
