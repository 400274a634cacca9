package integrity

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/iceberg/property"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/parallel"
	"github.com/serac-catalog/serac/internal/store"
)

// fileParallelism hides S3's latency, and bounds the files that are in memory.
const fileParallelism = 8

// ErrUnreadable marks a check that ended because the storage gave no answer about a file.
var ErrUnreadable = errors.New("cannot read a metadata file")

// checkFiles reads the file of every pointer. Of dropped tables, whose owners may delete their files,
// it checks only the bounds, without which they would be read wrongly after an undrop.
func (c *checker) checkFiles(ctx context.Context) error {
	if c.Objects == nil {
		return nil
	}
	var live, restorable, missing []*entity
	for _, e := range c.at {
		if hasFiles(e.Kind) && !e.dropped {
			live = append(live, e)
		} else if e.Kind == journal.Table && e.State == item.StateKept && e.UntilMS > c.Now().UnixMilli() {
			restorable = append(restorable, e)
		}
	}
	var mu sync.Mutex
	err := parallel.Each(ctx, fileParallelism, slices.Concat(live, restorable), func(ctx context.Context, e *entity) error {
		rule, fault, err := c.readFile(ctx, e)
		mu.Lock()
		defer mu.Unlock()
		switch {
		case e.dropped && state.IsLostFile(err):
			// Nobody can remove a dropped table, so one whose files are out of reach must not stop every check.
		case !e.dropped && errors.Is(err, objects.ErrNotFound):
			missing = append(missing, e)
		case err != nil:
			return fmt.Errorf("%w, that of the %s: %w", ErrUnreadable, e, err)
		case fault == "":
		case rule == Bounds && e.dropped:
			c.add(Violation{Bounds, e.String(), fault, droppedBoundsAdvice})
		case rule == Bounds:
			c.violate(Bounds, e, "%s", fault)
		case !e.dropped:
			c.violate(File, e, "its metadata file %s %s", e.MetadataLocation, fault)
		}
		if !e.dropped {
			c.report.Files++
			c.Progress("Reading metadata files", c.report.Files, len(live))
		}
		return nil
	})
	if err != nil {
		return err
	}
	return c.confirmMissing(ctx, missing)
}

// confirmMissing reports the files that their pointers still name. The catalog deletes
// a file only after the pointer has left it.
func (c *checker) confirmMissing(ctx context.Context, missing []*entity) error {
	var current []store.Item
	if c.Current != nil && len(missing) > 0 {
		keys := make([]store.Key, len(missing))
		for i, e := range missing {
			keys[i] = e.key
		}
		var err error
		current, err = c.Current(ctx, keys)
		if err != nil {
			return fmt.Errorf("read pointers again: %w", err)
		}
	}
	for i, e := range missing {
		if c.Current == nil || (current[i].Text("id") == e.ID && current[i].Text("metadata_location") == e.MetadataLocation) {
			c.violate(File, e, "its metadata file %s does not exist", e.MetadataLocation)
		}
	}
	return nil
}

// Reread returns an Options.Current that asks a store.
func Reread(s store.Store) func(context.Context, []store.Key) ([]store.Item, error) {
	return func(ctx context.Context, keys []store.Key) (items []store.Item, _ error) {
		for _, key := range keys {
			stored, err := s.Get(ctx, key)
			if err != nil {
				return nil, err
			}
			items = append(items, stored)
		}
		return items, nil
	}
}

// readFile says what is wrong with a pointer's file, or with the manifest lists that it names, if anything is.
func (c *checker) readFile(ctx context.Context, e *entity) (_ Rule, fault string, err error) {
	at, unparsed := objects.Parse(e.MetadataLocation)
	if unparsed != nil {
		return File, fmt.Sprintf("cannot exist: %v", unparsed), nil
	}
	files := c.Objects
	if w := c.at[item.WarehouseKey(e.warehouse)]; w != nil && w.storageRole != "" && c.ObjectsAs != nil {
		files = c.ObjectsAs(w.storageRole)
	}
	content, err := files.Get(ctx, at, metadata.MaxFileBytes)
	if errors.Is(err, objects.ErrTooLarge) {
		return File, fmt.Sprintf("is longer than %d bytes", metadata.MaxFileBytes), nil
	}
	if err != nil {
		return File, "", err
	}
	d, err := state.ParseDocument(e.Kind, content)
	if err != nil {
		return File, fmt.Sprintf("is not that of a %s: %v", e.Kind, err), nil
	}
	c.noteProperties(e, d.Properties())
	table, isTable := d.(*metadata.Table)
	if fault := documentFault(e, d); fault != "" || !isTable {
		return File, fault, nil
	}
	fault, err = boundsFault(ctx, files, e, table)
	return Bounds, fault, err
}

func documentFault(e *entity, d state.Document) string {
	switch {
	case !strings.EqualFold(d.UUID(), e.UUID):
		return fmt.Sprintf("has the UUID %s instead of %s", d.UUID(), e.UUID)
	case property.Protected.IsTrue(d.Properties()) != e.Protected:
		return "disagrees with its pointer about serac.protected"
	case !e.covers(d.Location()):
		return fmt.Sprintf("has the location %s, outside its claims", d.Location())
	}
	for key, value := range d.Properties() {
		if strings.HasPrefix(key, "write.") && strings.HasSuffix(key, ".path") && !e.covers(value) {
			return "has a write path outside its claims"
		}
	}
	return ""
}

// namedRefs keeps the violation of a table with many tags short.
const namedRefs = 10

const droppedBoundsAdvice = "If it is still wanted, restore it with `serac undrop`, and repair it with `serac maintain TABLE --job manifests` before anyone reads it"

// boundsFault says which of a table's branches and tags have lost a partition's bound, if any has.
// Older snapshots are left out: nothing can change them, and they expire.
func boundsFault(ctx context.Context, files objects.Store, e *entity, table *metadata.Table) (string, error) {
	bounds, err := manifest.NewBoundsCheck(table, func(path string) ([]byte, error) {
		at, unparsed := objects.ParseFile(path)
		if unparsed != nil || !e.uses(at) {
			return nil, nil
		}
		content, err := files.Get(ctx, at, manifest.MaxBytes)
		// Expiry may have deleted the file since the pointer was read.
		if errors.Is(err, objects.ErrNotFound) || errors.Is(err, objects.ErrTooLarge) || errors.Is(err, objects.ErrUnusable) {
			return nil, nil
		}
		return content, err
	})
	if err != nil {
		return "", err
	}
	var damaged []string
	for _, name := range table.RefNames() {
		id, _ := table.Ref(name)
		snapshot, _ := table.Snapshot(id)
		_, mended, err := bounds.Mend(snapshot.ManifestList())
		if err != nil {
			return "", err
		}
		if len(mended) > 0 {
			damaged = append(damaged, name)
		}
	}
	if len(damaged) == 0 {
		return "", nil
	}
	names := fmt.Sprintf("%.100q", damaged[:min(len(damaged), namedRefs)])
	if more := len(damaged) - namedRefs; more > 0 {
		names += fmt.Sprintf(" and %d more", more)
	}
	return "a partition's bound is missing from the manifest lists of the refs " + names + ", so filtered reads and deletes miss rows", nil
}

// noteProperties writes only to e, so files can be read in parallel.
func (c *checker) noteProperties(e *entity, properties map[string]string) {
	if c.Properties && !e.dropped {
		e.problems = property.Problems(e.Kind.PropertyLevel(), properties)
	}
}

func (c *checker) checkProperties() {
	for _, e := range c.at {
		for _, problem := range e.problems {
			effect := ""
			if problem.StopsDeletion() && e.Kind != journal.View && e.Kind != journal.Function {
				effect = "; meanwhile Serac deletes no file there"
			}
			c.violate(Property, e, "%s%s", problem.Text, effect)
		}
	}
}
