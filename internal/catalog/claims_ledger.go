package catalog

import (
	"context"

	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/store"
)

// pathItem is what the store knows of one path: it is claimed, or it is a folder
// with claims below it, never both.
//
// A new claim adds to Below in every folder above it, on condition that the folder
// is not claimed, and takes its own path on condition that Below is as it was
// read. So of two racing claims that overlap, one always fails.
type pathItem struct {
	holder
	// Root is where the folders that count this claim begin.
	Root  string `dynamodbav:"root,omitempty"`
	Below int64  `dynamodbav:"below"`
}

// pathKey leaves the warehouse out, so that tables cannot overlap across warehouses.
func pathKey(l objects.Location) store.Key {
	return store.Key{Partition: "claim#" + l.Scheme + "://" + l.Bucket, Sort: l.Path}
}

// ledger holds the paths that a change has read, and what it will make of them.
type ledger map[objects.Location]*pathChange

type pathChange struct {
	stored        bool
	seen, planned pathItem
}

// within returns the paths below a location that the change has looked at.
func (l ledger) within(location objects.Location) []objects.Location {
	var found []objects.Location
	for path := range l {
		if location.Contains(path) {
			found = append(found, path)
		}
	}
	return found
}

func foldersAbove(location, root objects.Location) []objects.Location {
	var folders []objects.Location
	for folder := location.Parent(); len(folder.Path) > len(root.Path); folder = folder.Parent() {
		folders = append(folders, folder)
	}
	return folders
}

func (ch *change) path(ctx context.Context, at objects.Location) (*pathChange, error) {
	if p := ch.claims[at]; p != nil {
		return p, nil
	}
	if len(ch.claims) >= store.MaxActions {
		return nil, refuse(Invalid, "Invalid location: claiming %s involves more than %d folders and former tables", at, store.MaxActions)
	}
	p := &pathChange{}
	item, err := ch.read(ctx, pathKey(at), &p.seen)
	if err != nil {
		return nil, err
	}
	p.stored, p.planned = item != nil, p.seen
	if ch.claims == nil {
		ch.claims = ledger{}
	}
	ch.claims[at] = p
	return p, nil
}

// hold claims a path that clearWay has cleared.
func (ch *change) hold(ctx context.Context, h holder, at, root objects.Location) error {
	p := ch.claims[at]
	if p.planned.Below != 0 {
		return errLost // a claim came or went between reading the count and listing them
	}
	p.planned = pathItem{holder: h, Root: root.String()}
	return ch.countBelow(ctx, at, root, +1)
}

func (ch *change) release(ctx context.Context, at objects.Location) error {
	p := ch.claims[at]
	root, err := objects.Parse(p.planned.Root)
	if err != nil {
		return err
	}
	p.planned = pathItem{}
	return ch.countBelow(ctx, at, root, -1)
}

func (ch *change) countBelow(ctx context.Context, at, root objects.Location, delta int64) error {
	for _, folder := range foldersAbove(at, root) {
		p, err := ch.path(ctx, folder)
		if err != nil {
			return err
		}
		p.planned.Below += delta
	}
	return nil
}

// addClaims turns the ledger into actions.
func (ch *change) addClaims() error {
	for at, p := range ch.claims {
		if p.planned == p.seen {
			continue
		}
		action, err := p.action()
		if err != nil {
			return err
		}
		action.Key = pathKey(at)
		ch.add(action)
	}
	return nil
}

func (p *pathChange) action() (store.Action, error) {
	unclaimed := store.Missing("owner")
	if p.planned.Owner == "" && p.seen.Owner == "" {
		// Adding commutes, so creates under one folder never refuse each other.
		format, err := store.Encode(struct{}{})
		return store.Action{
			Verb: store.Update, Item: format,
			Add: map[string]int64{"below": p.planned.Below - p.seen.Below},
			If:  []store.Condition{unclaimed},
		}, err
	}
	asSeen := []store.Condition{store.Absent()}
	if p.seen.Owner != "" {
		asSeen = []store.Condition{store.Equal("owner", p.seen.Owner)}
	} else if p.stored {
		asSeen = []store.Condition{unclaimed, store.Equal("below", p.seen.Below)}
	}
	// A path that is given up stays as an empty folder, so a claim needs no right to delete.
	item, err := store.Encode(p.planned)
	return store.Action{Verb: store.Put, Item: item, If: asSeen}, err
}
