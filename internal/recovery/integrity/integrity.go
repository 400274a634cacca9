// Package integrity verifies that a catalog's items agree with each other and with
// the files that they name.
//
// It shares only the items' keys and shapes with the code that wrote them, and states every rule
// again, so that a fault in an operation cannot hide in the check.
//
// It may import the catalog, the ground, and events/event.
package integrity

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/store"
)

// Options say how far a check goes. The zero value checks the items alone.
type Options struct {
	// Objects, if set, is where the metadata files are read.
	Objects objects.Store
	// ObjectsAs, if set, returns the storage as a warehouse's storage role reaches it.
	ObjectsAs func(role string) objects.Store
	// Current, if set, reads the items at some keys as they are now, with nil for none.
	// A live catalog needs it, since a commit can delete a file after the items were read.
	Current func(ctx context.Context, keys []store.Key) ([]store.Item, error)
	// Properties also lists stored properties that Serac cannot read. They are no damage, so
	// they stand in the way of no backup or restore.
	Properties bool
	// Now is the moment by which records count as expired. It is read after the last
	// item. The default is the real clock.
	Now func() time.Time
	// Progress, if set, is called from one goroutine at a time, and often. A total of 0
	// is not known.
	Progress func(stage string, done, total int)
}

// Check verifies the items of a catalog, which must be those of one instant. They may
// come in any order. Memory grows with the entities and not with the journal, as long as
// an entity's records mostly follow each other, which they do in a scan of either store.
//
// An error means that the check could not be finished.
func Check(ctx context.Context, items iter.Seq2[store.Item, error], options Options) (Report, error) {
	if options.Now == nil {
		options.Now = time.Now
	}
	if options.Progress == nil {
		options.Progress = func(string, int, int) {}
	}
	c := &checker{
		Options: options, report: Report{Violations: []Violation{}}, epoch: item.FirstEpoch,
		entities: map[entityKey]*entity{}, at: map[store.Key]*entity{}, histories: map[entityKey]*history{},
		paths: map[objects.Location]*path{}, grants: map[grantKey]*grant{}, listings: map[store.Key]*item.Restorable{},
		transactions: transactions{open: map[string]*transaction{}}, interned: map[string]string{},
	}
	for stored, err := range items {
		if err != nil {
			return Report{}, err
		}
		c.read(stored)
		c.report.Items++
		c.Progress("Reading items", c.report.Items, 0)
	}
	c.horizon = c.Now().Add(clockSlack)
	c.report.Entities = len(c.entities)
	c.checkHistories()
	c.checkTransactions()
	c.checkTree()
	c.checkClaims()
	c.checkGrants()
	c.checkDrops()
	if err := c.checkFiles(ctx); err != nil {
		return Report{}, err
	}
	c.checkProperties()
	slices.SortFunc(c.report.Violations, func(a, b Violation) int {
		return cmp.Or(cmp.Compare(a.Entity, b.Entity), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Cause, b.Cause))
	})
	return c.report, nil
}

// checker is what one check remembers of the items.
type checker struct {
	Options
	report Report

	epoch    int64
	entities map[entityKey]*entity
	// at finds the same entities by the keys of their items.
	at           map[store.Key]*entity
	histories    map[entityKey]*history
	transactions transactions
	paths        map[objects.Location]*path
	grants       map[grantKey]*grant
	listings     map[store.Key]*item.Restorable
	interned     map[string]string

	// retention is the shortest that any record has, or 0 if there is none.
	retention time.Duration
	// horizon is the expiry up to which the store may have deleted a record.
	horizon time.Time
}

// Report is the outcome of a check that ran to its end.
type Report struct {
	Items int `json:"items"`
	// Entities counts what has a journal: tables, namespaces, roles and the like.
	Entities int `json:"entities"`
	Records  int `json:"records"`
	// Files counts the metadata files that were read.
	Files int `json:"files"`
	// Violations are in a stable order. None means that the catalog is sound.
	Violations []Violation `json:"violations"`
	// Unlisted counts the violations past MaxViolations.
	Unlisted int `json:"unlisted-violations"`
}

// MaxViolations bounds a report, so that a ruined journal does not have to fit in memory.
const MaxViolations = 10_000

// Rule names an invariant. docs/design/recovery.md states each.
type Rule string

// The rules.
const (
	Format      Rule = "format"
	File        Rule = "file"
	Bounds      Rule = "bounds"
	Version     Rule = "version"
	Journal     Rule = "journal"
	Transaction Rule = "transaction"
	Event       Rule = "event"
	Tree        Rule = "tree"
	Claim       Rule = "claim"
	Grant       Rule = "grant"
	Drop        Rule = "drop"
	Property    Rule = "property"
)

var advice = map[Rule]string{
	Format:      "If a later release of Serac wrote it, check with that release; otherwise restore a backup",
	File:        "Put the file back from the bucket's versions or a copy, or register an earlier metadata file with overwrite",
	Bounds:      "Repair it with `serac maintain TABLE --job manifests`, and then repeat any delete or update that ran meanwhile",
	Version:     "Stop its writers, compare it with what `serac audit` shows, and restore a backup if a change is lost",
	Journal:     "Its history and events cannot be trusted there; have consumers read its current state again",
	Transaction: "Find its tables with `serac audit`, and commit the missing part again or roll the others back",
	Event:       "Consumers can miss this change; have them read the current state again",
	Tree:        "Drop no namespace there, and restore a backup",
	Claim:       "Delete no files there and create no table there, and restore a backup",
	Grant:       "Grant the privilege again, and then revoke it if the role should not have it",
	Property:    "Correct or remove the property",
	Drop:        "While it can be restored, undrop it by its id and drop it again; otherwise its files have to be deleted by hand",
}

// Violation is one broken invariant.
type Violation struct {
	Rule Rule `json:"rule"`
	// Entity says what is affected, for people.
	Entity string `json:"entity"`
	Cause  string `json:"cause"`
	Advice string `json:"advice"`
}

func (v Violation) String() string { return fmt.Sprintf("%s: %s. %s", v.Entity, v.Cause, v.Advice) }

func (c *checker) violate(rule Rule, entity any, format string, args ...any) {
	c.add(Violation{rule, fmt.Sprint(entity), fmt.Sprintf(format, args...), advice[rule]})
}

func (c *checker) add(v Violation) {
	if len(c.report.Violations) == MaxViolations {
		c.report.Unlisted++
		return
	}
	c.report.Violations = append(c.report.Violations, v)
}
