package metadata

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// ViewDefinition is the part of a CreateViewRequest that becomes metadata.
type ViewDefinition struct {
	Schema, Version jsontext.Value
	Properties      map[string]string
}

// NewView returns the first state of a view. Its version gets the id 1 and the given schema, whatever ids it names.
func NewView(d ViewDefinition, c Change) (*View, error) {
	s, schemaErr := readPart("schema", d.Schema, readSchema)
	version, versionErr := readPart("view-version", d.Version, readVersion)
	if err := cmp.Or(schemaErr, versionErr, checkProperties(d.Properties, viewRule)); err != nil {
		return nil, err
	}
	if s == nil || version.content == nil {
		return nil, invalid("Cannot create a view without a schema and a view-version")
	}
	b := newViewBuilder(&View{header: header{uuid: c.UUID, location: c.Location, properties: map[string]string{}}})
	maps.Copy(b.properties, d.Properties)
	version.id, version.schemaID = 1, lastAdded
	if err := cmp.Or(b.addSchema(s), b.addVersion(version), b.setCurrentVersion(lastAdded)); err != nil {
		return nil, err
	}
	return b.build(c)
}

// ViewCommit is a decoded request to change a view. It is immutable, and can be applied many times.
type ViewCommit struct {
	uuids   []string // asserted
	updates []func(*viewBuilder) error
}

// ParseViewCommit decodes the requirements and updates of a CommitViewRequest. It keeps no reference to them.
func ParseViewCommit(requirements, updates []jsontext.Value) (*ViewCommit, error) {
	uuids, err := readEach("requirement", "type", requirements, func(kind string, v value) string {
		if kind != "assert-view-uuid" {
			v.fail("Unknown view requirement: %s", excerpt(kind))
		}
		return v.need("uuid").text()
	})
	if err != nil {
		return nil, err
	}
	c := &ViewCommit{uuids: uuids}
	c.updates, err = readEach("update", "action", updates, readViewUpdate)
	if err != nil {
		return nil, err
	}
	return c, nil
}

func readViewUpdate(action string, v value) func(*viewBuilder) error {
	switch action {
	case "assign-uuid":
		return with((*viewBuilder).keepUUID, readUUID(v.need("uuid")))
	case "upgrade-format-version":
		v.needFormat(viewFormatVersion)
		return func(*viewBuilder) error { return nil }
	case "set-location":
		return with((*viewBuilder).setLocation, readLocation(v.need("location")))
	case "set-properties":
		updates := readPropertyUpdates(v, viewRule)
		return always(func(b *viewBuilder) { maps.Copy(b.properties, updates) })
	case "remove-properties":
		return with((*viewBuilder).removeProperties, readPropertyRemovals(v))
	case "add-schema":
		return with((*viewBuilder).addSchema, readSchema(v.need("schema")))
	case "add-view-version":
		return with((*viewBuilder).addVersion, readVersion(v.need("view-version")))
	case "set-current-view-version":
		return with((*viewBuilder).setCurrentVersion, v.need("view-version-id").integer())
	}
	v.fail("Unknown view update: %s", excerpt(action))
	return nil
}

// Apply checks the requirements in order, then applies the updates. If nothing changes, the result is base itself.
func (c *ViewCommit) Apply(base *View, ch Change) (*View, error) {
	if base == nil {
		return nil, invalid("Cannot commit to a view that does not exist")
	}
	for _, want := range c.uuids {
		if err := base.requireUUID("view UUID", want); err != nil {
			return nil, err
		}
	}
	b := newViewBuilder(base)
	for _, apply := range c.updates {
		if err := apply(b); err != nil {
			return nil, err
		}
	}
	return b.build(ch)
}

// A viewBuilder is a view in the middle of a commit. It never writes to its base.
type viewBuilder struct {
	header
	base              *View
	currentVersionID  int
	schemas, versions *registry
}

func newViewBuilder(base *View) *viewBuilder {
	return &viewBuilder{
		header: base.draft(), base: base, currentVersionID: base.currentVersionID,
		schemas: newRegistry("schema", base.schemas), versions: newRegistry("version", base.versions),
	}
}

func (b *viewBuilder) addSchema(s *schema) error { return b.schemas.addSchema(s) }

func (b *viewBuilder) addVersion(version viewVersion) error {
	if err := b.schemas.choose(&version.schemaID, version.schemaID); err != nil {
		return err
	}
	sum := version.digest()
	if b.versions.reuse(sum) {
		return nil
	}
	var err error
	version.id, err = b.versions.nextID(max(version.id, 0))
	if err := cmp.Or(err, version.checkDialects()); err != nil {
		return err
	}
	b.versions.add(definition{id: version.id, digest: sum, fragment: fragment{version.encode()}})
	return nil
}

func (b *viewBuilder) setCurrentVersion(id int) error {
	return b.versions.choose(&b.currentVersionID, id)
}

func (b *viewBuilder) build(ch Change) (*View, error) {
	base, creating := b.base, b.base.document == nil
	v := &View{
		header: b.header, currentVersionID: b.currentVersionID,
		schemas: b.schemas.entries(), versions: b.versions.entries(), log: slices.Clone(base.log),
	}
	moved := creating || v.currentVersionID != base.currentVersionID
	if !moved && v.same(&base.header) && sameList(v.schemas, base.schemas) && sameList(v.versions, base.versions) {
		return base, nil
	}
	current, err := v.currentVersion()
	if err := cmp.Or(err, v.checkIdentity()); err != nil {
		return nil, err
	}
	if !creating && !strings.EqualFold(v.properties[dropDialectProperty], "true") {
		previous, err := base.currentVersion()
		if err := cmp.Or(err, current.checkKeepsDialects(previous)); err != nil {
			return nil, err
		}
	}
	if moved {
		e := logEntry{id: int64(current.id), timestamp: ch.Now.UnixMilli()}
		if b.versions.isNew(current.id) {
			e.timestamp = current.timestamp
		}
		e.raw = object("{").long("timestamp-ms", e.timestamp).long("version-id", e.id).end()
		v.log = append(v.log, e)
	}
	b.expire(v)
	v.seal()
	return v, nil
}

// expire keeps the current version and the newest others: as many as the view's property says, but at least those
// of this request.
func (b *viewBuilder) expire(v *View) {
	needed := len(b.versions.added)
	if !b.versions.isNew(v.currentVersionID) {
		needed++
	}
	keep := max(needed, countProperty(v.properties, historySizeProperty, defaultHistorySize))
	if len(v.versions) <= keep {
		return
	}
	kept := map[int64]bool{int64(v.currentVersionID): true}
	for _, id := range slices.Backward(b.versions.ids) {
		if len(kept) < keep {
			kept[int64(id)] = true
		}
	}
	v.versions = slices.DeleteFunc(v.versions, func(d definition) bool { return !kept[int64(d.id)] })
	v.log = slices.Clone(cutLog(v.log, func(id int64) bool { return kept[id] }))
}
