package compact

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"
	"github.com/go-json-experiment/json/v1"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/maintenance/policy"
	"github.com/serac-catalog/serac/internal/maintenance/target"
	"github.com/serac-catalog/serac/internal/objects"
)

// head is the newest snapshot of the main branch.
type head struct {
	*layout
	table     *metadata.Table
	snapshot  metadata.Snapshot
	manifests []iceberg.ManifestFile
}

// readHead refuses a table that neither job can rewrite, and returns nil for one without a main branch.
func readHead(ctx context.Context, table *target.Table) (*head, error) {
	if why := policy.WhyNotRewrite(table.Metadata); why != "" {
		return nil, unfit(why)
	}
	l, err := readLayout(table.Metadata)
	id, ok := table.Metadata.Ref(mainBranch)
	if err != nil || !ok {
		return nil, err
	}
	h := &head{layout: l, table: table.Metadata}
	h.snapshot, _ = table.Metadata.Snapshot(id)
	list := h.snapshot.ManifestList()
	if list == "" {
		return nil, unfit("the current snapshot has no manifest list")
	}
	content, err := readFile(ctx, table.Files(), list, manifest.MaxBytes)
	if err != nil {
		return nil, err
	}
	h.manifests, err = iceberg.ReadManifestList(bytes.NewReader(content))
	if err != nil {
		return nil, unfitf("the manifest list %q cannot be read: %v", list, err)
	}
	for _, m := range h.manifests {
		if len(m.KeyMetadata()) > 0 {
			return nil, unfitf("the manifest %q is encrypted", m.FilePath())
		}
		if min(m.AddedDataFiles(), m.ExistingDataFiles(), m.DeletedDataFiles()) < 0 || min(m.AddedRows(), m.ExistingRows(), m.DeletedRows()) < 0 {
			return nil, unfitf("the manifest list %q does not count its files and rows", list)
		}
	}
	return h, h.checkWhole(ctx, table.Files(), content)
}

// checkWhole refuses a list that seems to have been cut, since a snapshot on top would make the loss
// the table's own. It reads the parent's list only to see whether the totals were wrong already.
func (h *head) checkWhole(ctx context.Context, files objects.Store, list []byte) error {
	var totals manifest.Totals
	compare := func(s metadata.Snapshot, list []byte) {
		if names, err := manifest.Names(list); err == nil {
			totals.Compare(s.ManifestList(), names, s.Summary())
		}
	}
	compare(h.snapshot, list)
	if totals.Err() != nil && h.snapshot.Parent != nil {
		if parent, found := h.table.Snapshot(*h.snapshot.Parent); found {
			earlier, err := readFile(ctx, files, parent.ManifestList(), manifest.MaxBytes)
			if _, lasting := errors.AsType[unfit](err); err != nil && !lasting {
				return err
			}
			compare(parent, earlier)
		}
	}
	if err := totals.Err(); err != nil {
		return unfit(err.Error())
	}
	return nil
}

const mainBranch = "main"

// layout is the part of a table's metadata that says how to write its files.
type layout struct {
	Version      int                     `json:"format-version"`
	LastSequence int64                   `json:"last-sequence-number"`
	LastColumn   int                     `json:"last-column-id"`
	SchemaID     int                     `json:"current-schema-id"`
	Schemas      []*iceberg.Schema       `json:"schemas"`
	Specs        []iceberg.PartitionSpec `json:"partition-specs"`
	Location     string                  `json:"location"`
	Properties   map[string]string       `json:"properties"`

	schema *iceberg.Schema // the current one
}

// readLayout leaves the defaults out of the schemas, as iceberg-go rounds them. readDefaults has them.
func readLayout(table *metadata.Table) (*layout, error) {
	l := &layout{}
	if err := json.Unmarshal(table.RefsOnlyJSON(), l); err != nil {
		return nil, unfitf("a schema or partition spec is not understood: %v", err)
	}
	for i, schema := range l.Schemas {
		l.Schemas[i] = withDefaults(schema, nil)
		if schema.ID == l.SchemaID {
			l.schema = l.Schemas[i]
		}
	}
	if l.schema == nil {
		return nil, fmt.Errorf("the current schema, %d, is missing", l.SchemaID)
	}
	return l, nil
}

// follows reports whether files that were written for an earlier layout are good in this one. After a
// rollback or a registration, they could lack a column, have too wide a type, or escape later deletes.
func (l *layout) follows(earlier *layout) bool {
	fields, err := iceberg.IndexByID(l.schema)
	if err != nil || l.LastSequence < earlier.LastSequence {
		return false
	}
	for id, field := range fields {
		written, found := earlier.schema.FindTypeByID(id)
		if !found && id <= earlier.LastColumn {
			return false
		}
		if _, primitive := written.(iceberg.PrimitiveType); primitive && !written.Equals(field.Type) {
			if _, err := iceberg.PromoteType(written, field.Type); err != nil {
				return false
			}
		}
	}
	return true
}

func (l *layout) spec(id int32) (iceberg.PartitionSpec, error) {
	for _, spec := range l.Specs {
		if spec.ID() == int(id) {
			return spec, nil
		}
	}
	return iceberg.PartitionSpec{}, unfitf("a manifest has partition spec %d, which the table does not", id)
}

var avroName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// manifestShape returns what manifests of a spec are written with. The schema is the newest
// that has the spec's columns, as iceberg-go writes null for a column that it does not find.
func (l *layout) manifestShape(id int32) (iceberg.PartitionSpec, *iceberg.Schema, error) {
	spec, err := l.spec(id)
	if err != nil {
		return spec, nil, err
	}
	var fields []iceberg.PartitionField
	for _, field := range spec.Fields() {
		if _, unknown := field.Transform.(iceberg.UnknownTransform); unknown {
			return spec, nil, unfitf("the partition transform %.40q is not known", field.Transform)
		}
		if !avroName.MatchString(field.Name) { // Readers go by the id.
			field.Name = fmt.Sprintf("_partition_%d", field.FieldID)
		}
		fields = append(fields, field)
	}
	for _, schema := range slices.Backward(append(slices.Clone(l.Schemas), l.schema)) {
		if !slices.ContainsFunc(fields, func(field iceberg.PartitionField) bool {
			_, found := schema.FindFieldByID(field.SourceID())
			_, void := field.Transform.(iceberg.VoidTransform)
			return !found && !void
		}) {
			return iceberg.NewPartitionSpecID(spec.ID(), fields...), schema, checkDecimals(spec, schema)
		}
	}
	return spec, nil, unfitf("no schema has the columns of partition spec %d", id)
}

// checkDecimals refuses a spec before any of its data is rewritten. iceberg-go gives every decimal
// one name in Avro, and so cannot write a manifest with two.
func checkDecimals(spec iceberg.PartitionSpec, schema *iceberg.Schema) error {
	decimals := 0
	for _, field := range spec.PartitionType(schema).FieldList {
		if _, ok := field.Type.(iceberg.DecimalType); ok {
			decimals++
		}
	}
	if decimals > 1 {
		return unfitf("partition spec %d has more than one decimal field", spec.ID())
	}
	return nil
}

func (l *layout) metadataFolder() string {
	return l.folder("metadata", l.Properties["write.metadata.path"])
}

// dataFolder returns the folder for a file that replaces input. Input's own already has the
// partition's name and any hash prefix, unless the table has since been told to write elsewhere.
func (l *layout) dataFolder(input string) string {
	root := l.folder("data", cmp.Or(l.Properties["write.data.path"],
		l.Properties["write.object-storage.path"], l.Properties["write.folder-storage.path"]))
	if strings.HasPrefix(input, root) {
		return input[:strings.LastIndex(input, "/")+1]
	}
	return root
}

func (l *layout) folder(usual, chosen string) string {
	return strings.TrimRight(cmp.Or(chosen, strings.TrimRight(l.Location, "/")+"/"+usual), "/") + "/"
}
