package metadata

import (
	"maps"
	"strings"
	"time"
)

// Change is what the server supplies to a create or a commit.
type Change struct {
	Now          time.Time
	BaseLocation string // the metadata file that the base was read from, for metadata-log; "" on create
	UUID         string // for a new table or view, unless the request assigns one
	Location     string // for a new table or view, unless a creating commit has set-location
	Always       bool   // a table's commit gives a new state even if it changes nothing
}

// header is what tables and views have in common.
type header struct {
	document   []byte
	uuid       string
	location   string
	properties map[string]string
	unknown    [][]byte // top-level members that this package does not know
}

// JSON returns the whole document, which must not be modified.
func (h *header) JSON() []byte { return h.document }

// UUID returns the table-uuid or view-uuid.
func (h *header) UUID() string { return h.uuid }

// Location returns the base location.
func (h *header) Location() string { return h.location }

// Properties returns the properties, which must not be modified. The map is never nil.
func (h *header) Properties() map[string]string { return h.properties }

// entryBytes is about what an index entry takes, with its share of a map.
const entryBytes = 96

// Footprint returns about how many bytes of memory are held.
func (h *header) Footprint() int {
	size := cap(h.document) + len(h.location) + entryBytes*(len(h.unknown)+8)
	for key, text := range h.properties {
		size += len(key) + len(text) + entryBytes
	}
	return size
}

// draft returns a copy that may be changed.
func (h *header) draft() header {
	return header{
		uuid: h.uuid, location: h.location, properties: maps.Clone(h.properties), unknown: append([][]byte(nil), h.unknown...),
	}
}

func (h *header) same(other *header) bool {
	return h.location == other.location && maps.Equal(h.properties, other.properties)
}

func (h *header) checkIdentity() error {
	if h.uuid == "" {
		return invalid("Invalid metadata: there is no UUID")
	}
	if h.location == "" {
		return invalid("Invalid metadata: there is no location")
	}
	return nil
}

// keepUUID refuses an assign-uuid that would change the identity by which clients detect a drop and re-create.
func (h *header) keepUUID(id string) error {
	if !strings.EqualFold(id, h.uuid) {
		return invalid("Cannot reassign uuid from %s to %s", excerpt(h.uuid), id)
	}
	return nil
}

func (h *header) setLocation(location string) error {
	h.location = location
	return nil
}

func (h *header) removeProperties(keys []string) error {
	for _, key := range keys {
		delete(h.properties, key)
	}
	return nil
}

// needFormat is for views and functions, which have only one format.
func (v value) needFormat(only int) {
	if version := v.need("format-version").integer(); version != only {
		v.fail("Unsupported format version: %d", version)
	}
}

func readUUID(v value) string {
	id := v.text()
	if !isUUID(id) {
		v.mismatch("a UUID")
	}
	return id
}

// readLocation drops trailing slashes, as Java does.
func readLocation(v value) string {
	location := v.text()
	for len(location) > 1 && strings.HasSuffix(location, "/") && !strings.HasSuffix(location, "://") {
		location = location[:len(location)-1]
	}
	if location == "" {
		v.mismatch("a location")
	}
	return location
}
