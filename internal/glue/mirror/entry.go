package mirror

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/glue"
	"github.com/aws/aws-sdk-go-v2/service/glue/types"

	"github.com/serac-catalog/serac/internal/glue/gluetable"
)

// Place is a table's name in Glue, whether or not a table has it.
type Place struct {
	Database, Table string
}

func (p Place) String() string { return p.Database + "." + p.Table }

// glueEntry is what Glue has at a place. Without a table, or with marks that were made for
// another place, it has no marks.
type glueEntry struct {
	table *types.Table
	marks map[string]string
}

func read(ctx context.Context, client *glue.Client, catalogID *string, at Place) (glueEntry, error) {
	reply, err := client.GetTable(ctx, &glue.GetTableInput{CatalogId: catalogID, DatabaseName: &at.Database, Name: &at.Table})
	if is[*types.EntityNotFoundException](err) {
		return glueEntry{}, nil
	}
	if err != nil {
		return glueEntry{}, fmt.Errorf("read %s from Glue: %w", at, err)
	}
	return entryAt(at, reply.Table), nil
}

func entryAt(at Place, table *types.Table) glueEntry {
	if table.Parameters[markPlace] != at.String() {
		return glueEntry{table: table}
	}
	return glueEntry{table, table.Parameters}
}

func (h glueEntry) location() string {
	if h.table == nil {
		return ""
	}
	return h.table.Parameters[gluetable.MetadataLocation]
}

func (h glueEntry) handed() bool { return h.marks[markHanded] != "" }

// untouched reports whether Glue still points where the mirror left it.
func (h glueEntry) untouched() bool { return h.marks != nil && h.location() == h.marks[markLocation] }

func (h glueEntry) version() int64 {
	version, _ := strconv.ParseInt(h.marks[markVersion], 10, 64) // 0 is no table's version.
	return version
}

// input returns the table unchanged as a TableInput, since an update replaces all of it.
func (h glueEntry) input() *types.TableInput {
	t := h.table
	parameters := map[string]string{}
	maps.Copy(parameters, t.Parameters)
	return &types.TableInput{
		Name: t.Name, Description: t.Description, Owner: t.Owner, Retention: t.Retention, TableType: t.TableType,
		LastAccessTime: t.LastAccessTime, LastAnalyzedTime: t.LastAnalyzedTime,
		StorageDescriptor: t.StorageDescriptor, PartitionKeys: t.PartitionKeys, Parameters: parameters,
	}
}

// replace fails if the table has changed since it was read. Glue limits the versions
// that an account keeps, so only one that holds another writer's pointer is archived.
func (h glueEntry) replace(ctx context.Context, client *glue.Client, catalogID *string, at Place, input *types.TableInput) error {
	if aws.ToString(h.table.VersionId) == "" {
		return fmt.Errorf("%s has no VersionId in Glue, so it cannot be updated safely", at)
	}
	_, err := client.UpdateTable(ctx, &glue.UpdateTableInput{
		CatalogId: catalogID, DatabaseName: &at.Database, TableInput: input, VersionId: h.table.VersionId, SkipArchive: new(h.untouched()),
	})
	return err
}

// raced reports whether a write met another, so that reading again settles it.
func raced(err error) bool {
	return is[*types.ConcurrentModificationException](err) || is[*types.AlreadyExistsException](err) || is[*types.EntityNotFoundException](err)
}

func is[E error](err error) bool {
	_, ok := errors.AsType[E](err)
	return ok
}

// name returns the table that the mirror last wrote here.
func (h glueEntry) name() (_ Name, ok bool) {
	levels := strings.Split(h.marks[markTable], ".")
	for i, level := range levels {
		plain, err := url.PathUnescape(level)
		if err != nil {
			return Name{}, false
		}
		levels[i] = plain
	}
	last := len(levels) - 1
	return Name{h.marks[markWarehouse], levels[:last], levels[last]}, last > 0
}

// markPrefix starts the name of every mark.
const markPrefix = "serac."

// The marks are the Glue parameters by which the mirror recognizes what it wrote. It keeps no other state.
const (
	// markCatalog is on a database that a catalog created, and on a table that it wrote.
	markCatalog = "serac.catalog"
	markEntity  = "serac.entity-id"
	// markPlace is where the marks were put. A rename through Glue copies them elsewhere.
	markPlace = "serac.mirror"
	// markHanded is on a table that was there before Serac, and that it never deletes.
	markHanded    = "serac.handed"
	markWarehouse = "serac.warehouse"
	// markTable is the Serac table's name, as event.Path spells it.
	markTable   = "serac.table"
	markVersion = "serac.version"
	// markLocation is the metadata_location that the mirror last wrote.
	markLocation = "serac.metadata-location"
)

// Mirrors reports whether a Glue table only reflects a table of some Serac. One that
// was handed over and then written through Glue has something of its own again.
func Mirrors(at Place, table *types.Table) bool {
	h := entryAt(at, table)
	return h.marks[markCatalog] != "" && (h.untouched() || !h.handed())
}

// Unmarked returns a table's or a database's parameters without the marks, after
// which no mirror takes it for its own.
func Unmarked(parameters map[string]string) map[string]string {
	rest := map[string]string{}
	maps.Copy(rest, parameters)
	maps.DeleteFunc(rest, func(key, _ string) bool { return strings.HasPrefix(key, markPrefix) })
	return rest
}
