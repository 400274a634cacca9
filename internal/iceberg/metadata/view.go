package metadata

// viewFormatVersion is the only format that views have.
const viewFormatVersion = 1

// View is one state of a view. It is immutable and safe for concurrent use.
type View struct {
	header
	currentVersionID  int
	schemas, versions []definition
	log               []logEntry
}

// Footprint returns about how many bytes of memory the view holds.
func (v *View) Footprint() int {
	return v.header.Footprint() + entryBytes*(len(v.schemas)+len(v.versions)+len(v.log))
}

// ParseView reads a view's metadata file, which is not gzipped, and takes ownership of it.
func ParseView(document []byte) (*View, error) {
	root, err := scanFile("view metadata", document)
	if err != nil {
		return nil, err
	}
	root.needFormat(viewFormatVersion)
	v := &View{
		header: header{
			document:   root.t.text,
			uuid:       root.need("view-uuid").text(),
			location:   readLocation(root.need("location")),
			properties: root.expect("properties").textMap(),
		},
		currentVersionID: root.need("current-version-id").integer(),
		schemas:          readDefinitions(root.need("schemas"), readStoredSchema),
		versions:         readDefinitions(root.need("versions"), readStoredVersion),
		log: readLog(root.need("version-log"), func(item value, e *logEntry) {
			e.id = int64(item.need("version-id").integer())
		}),
	}
	v.unknown = root.unknownMembers()
	if root.t.err != nil {
		return nil, root.t.err
	}
	if _, err := v.currentVersion(); err != nil {
		return nil, err
	}
	if err := v.checkIdentity(); err != nil {
		return nil, err
	}
	if root.t.stale {
		v.seal()
	}
	return v, nil
}

func (v *View) currentVersion() (viewVersion, error) {
	d := lookup(v.versions, v.currentVersionID)
	if d == nil {
		return viewVersion{}, invalid("Cannot find current version %d in view versions", v.currentVersionID)
	}
	root, err := scanFile("version", d.raw)
	if err != nil {
		return viewVersion{}, err
	}
	version := readVersion(root)
	if lookup(v.schemas, version.schemaID) == nil {
		root.fail("Cannot find current schema with id %d in schemas", version.schemaID)
	}
	return version, root.t.err
}

// seal writes the document of a view that shares no list with another, and points every entry into it.
func (v *View) seal() {
	head := string(object("{").text("view-uuid", v.uuid).integer("format-version", viewFormatVersion).
		text("location", v.location).raw("properties", encodeTextMap(v.properties)).
		integer("current-version-id", v.currentVersionID))
	v.document = splice(true, func(s *splicer) {
		s.literal(head)
		spliceList(s, "schemas", v.schemas)
		spliceList(s, "versions", v.versions)
		spliceList(s, "version-log", v.log)
		s.finish(v.unknown)
	})
}
