package integrity

import (
	"context"
	"errors"
	"fmt"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/objects"
)

// namedRefs keeps the violation of a table with many tags short.
const namedRefs = 10

const droppedBoundsAdvice = "If it is still wanted, restore it with `serac undrop`, and repair it with `serac maintain TABLE --job manifests` before anyone reads it"

// boundsFault says which of a table's branches and tags have lost a partition's bound, if any has.
// Older snapshots are left out: nothing can change them, and they expire.
func boundsFault(ctx context.Context, files objects.Store, e *entity, table *metadata.Table) (string, error) {
	bounds, err := manifest.NewBoundsCheck(table, func(path string) ([]byte, error) {
		at, unparsed := objects.ParseFile(path)
		if unparsed != nil || !e.Uses(at) {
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
