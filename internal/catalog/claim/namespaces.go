package claim

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"github.com/serac-catalog/serac/internal/catalog/access"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/naming"
	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/store"
)

// FreeLocation returns the default location of a new namespace, or a random one if a table holds that.
func (l *Ledger) FreeLocation(ctx context.Context, parent *item.Namespace, ns naming.Namespace) (string, error) {
	location := l.namespaceLocation(parent, ns)
	at, err := objects.Parse(location)
	if err != nil {
		return "", err
	}
	path, err := l.Path(ctx, at)
	if err != nil || path.seen.Owner == "" {
		return location, err
	}
	return naming.RandomFolder(naming.FolderOf(location), ns[len(ns)-1]), nil
}

// checkNamespaceFolders refuses a location for p that is, or holds, the folder of a namespace other than p's.
func (l *Ledger) checkNamespaceFolders(ctx context.Context, p *item.Pointer, location objects.Location) error {
	if location == p.DefaultLocation {
		return nil
	}
	// Files that exist already lie where they lie, and a manager may bring them in.
	if l.Intake != nil && (l.Intake.Rehearsal || l.auth.Rights().Administrator || l.auth.Rights().Granted(l.auth.PointerSecurable(p).Path) == access.Manage) {
		return nil
	}
	start, err := namespaceAround(ctx, l.db, p.Namespace, location)
	if err != nil {
		return err
	}
	return searchFolders(ctx, l.db, start, p.Namespace, location)
}

// namespaceAround goes down the levels of ns while their default folders lie around a location.
// The namespaces beside those have other folders, so a search need not read them.
func namespaceAround(ctx context.Context, db *state.DB, ns naming.Namespace, location objects.Location) (naming.Namespace, error) {
	for depth := range ns {
		n, err := db.NamespaceAt(ctx, ns[:depth+1])
		if n == nil || err != nil {
			return ns[:depth], err
		}
		folder, _ := objects.Parse(n.DefaultLocation)
		if n.Location() != n.DefaultLocation || folder == location || !folder.Contains(location) {
			return ns[:depth], nil
		}
	}
	return ns, nil
}

// searchFolders looks at the children of parent, and into those whose folders lie around the location.
func searchFolders(ctx context.Context, db *state.DB, parent, own naming.Namespace, location objects.Location) error {
	for n, err := range state.Each[item.Namespace](ctx, db, store.Query{Partition: db.Keys.Namespaces(parent)}) {
		if err != nil {
			return err
		}
		// A namespace that has moved can go back to its default, and leaves its children there.
		folder, _ := objects.Parse(n.Location())
		former, _ := objects.Parse(n.DefaultLocation)
		holds := location.Contains(folder) || location.Contains(former)
		if holds && !slices.Equal(n.Levels, own) {
			return refusal.New(refusal.Invalid, "Invalid location %s: it overlaps the folder of another namespace, which could then get no table. Choose another", location)
		}
		if holds || folder.Contains(location) || former.Contains(location) {
			if err := searchFolders(ctx, db, n.Levels, own, location); err != nil {
				return err
			}
		}
	}
	return nil
}

// namespaceLocation returns the default location of a new namespace: a folder of
// its name in its parent's, told apart by a hash if the name had to be changed.
func (l *Ledger) namespaceLocation(parent *item.Namespace, ns naming.Namespace) string {
	name := ns[len(ns)-1]
	hash := sha256.Sum256([]byte(ns.Key()))
	hashed := naming.Slug(name) + "-" + hex.EncodeToString(hash[:6])
	switch {
	case len(parent.Location()) > len(l.db.Warehouse.Location.String())+naming.MaxNestedBytes:
		return naming.Below(l.db.Warehouse.Location.String(), hashed)
	case naming.Slug(name) != name:
		return naming.Below(parent.Location(), hashed)
	}
	return naming.Below(parent.Location(), name)
}
