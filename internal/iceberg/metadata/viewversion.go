package metadata

import (
	"crypto/sha256"
	"strings"
)

// A viewVersion is one definition of a view's query.
type viewVersion struct {
	id, schemaID int
	timestamp    int64
	dialects     []string // in lower case
	content      object   // the members that make two versions equal, but for the schema
}

func readVersion(v value) viewVersion {
	version := viewVersion{
		id:        v.need("version-id").integer(),
		schemaID:  v.need("schema-id").integer(),
		timestamp: v.need("timestamp-ms").long(),
	}
	o := object("{").raw("summary", encodeTextMap(v.need("summary").textMap()))
	if catalog := v.get("default-catalog"); catalog.present() {
		o = o.text("default-catalog", catalog.text())
	}
	namespace := list(v.need("default-namespace"), value.text)
	if strings.Contains(strings.Join(namespace, ""), "\x00") {
		v.fail("Cannot parse default-namespace: it holds the null character")
	}
	representations := list(v.need("representations"), func(item value) []byte {
		kind := item.need("type")
		if !strings.EqualFold(kind.text(), "sql") {
			if v.t.request {
				kind.mismatch(`"sql", the only view representation`)
			}
			return item.raw()
		}
		dialect := item.need("dialect").text()
		version.dialects = append(version.dialects, strings.ToLower(dialect))
		return object("{").text("type", "sql").text("sql", item.need("sql").text()).text("dialect", dialect).end()
	})
	version.content = o.raw("default-namespace", encodeList(namespace, appendText)).
		raw("representations", encodeList(representations, func(out, raw []byte) []byte { return append(out, raw...) }))
	return version
}

func readStoredVersion(v value) definition {
	version := readVersion(v)
	return definition{id: version.id, digest: version.digest(), fragment: fragment{v.stored()}}
}

func (v viewVersion) digest() digest {
	v.id, v.timestamp = 0, 0
	return sha256.Sum256(v.encode())
}

func (v viewVersion) encode() []byte {
	o := object("{").integer("version-id", v.id).long("timestamp-ms", v.timestamp).integer("schema-id", v.schemaID)
	return append(append(o, ','), v.content[len("{"):]...).end()
}

func (v viewVersion) checkDialects() error {
	seen := map[string]bool{}
	for _, dialect := range v.dialects {
		if !firstTime(seen, dialect) {
			return invalid("Invalid view version: Cannot add multiple queries for dialect %s", excerpt(dialect))
		}
	}
	return nil
}

// checkKeepsDialects protects the engines that can read previous from a version that they could not.
func (v viewVersion) checkKeepsDialects(previous viewVersion) error {
	kept := setOf(v.dialects)
	for _, dialect := range previous.dialects {
		if !kept[dialect] {
			return invalid("Cannot replace view due to loss of view dialects (%s=false):\nPrevious dialects: [%s]\nNew dialects: [%s]",
				dropDialectProperty, listDialects(previous), listDialects(v))
		}
	}
	return nil
}

func listDialects(v viewVersion) string {
	if len(v.dialects) == 0 {
		return ""
	}
	return excerpt(strings.Join(v.dialects, ", "))
}
