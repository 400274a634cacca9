package rig

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// Schema is a schema of one column.
var Schema = Object{"type": "struct", "fields": []Object{{"id": 1, "name": "id", "type": "long", "required": false}}}

// Table is the part of a load or commit reply that tests look at.
type Table struct {
	MetadataLocation string `json:"metadata-location"`
	Config           map[string]string
	Metadata         struct {
		UUID               string `json:"table-uuid"`
		FormatVersion      int    `json:"format-version"`
		Location           string
		Properties         map[string]string
		LastSequenceNumber int64 `json:"last-sequence-number"`
		Refs               map[string]struct {
			ID int64 `json:"snapshot-id"`
		}
		Snapshots []struct {
			ID     int64 `json:"snapshot-id"`
			Parent int64 `json:"parent-snapshot-id"`
		}
		Log []struct {
			File string `json:"metadata-file"`
		} `json:"metadata-log"`
	}
}

// Table checks that the reply is a 200, and decodes it.
func (r Reply) Table() Table {
	r.t.Helper()
	var table Table
	r.Is(http.StatusOK).Into(&table)
	return table
}

// Chain returns the snapshots of main, newest first.
func (t Table) Chain() []int64 {
	parents := map[int64]int64{}
	for _, s := range t.Metadata.Snapshots {
		parents[s.ID] = s.Parent
	}
	var chain []int64
	for id := t.Metadata.Refs["main"].ID; id != 0; id = parents[id] {
		chain = append(chain, id)
	}
	return chain
}

// NamespacePath returns a namespace's path, with nothing left to guess in its spelling.
func NamespacePath(levels ...string) string {
	return "namespaces/" + Escape(strings.Join(levels, "\x1f"))
}

// TablePath returns the path of a table in a namespace of one level.
func TablePath(namespace, name string) string {
	return NamespacePath(namespace) + "/tables/" + Escape(name)
}

// Escape percent-encodes a name, plus signs and spaces too.
func Escape(name string) string { return strings.ReplaceAll(url.QueryEscape(name), "+", "%20") }

// CreateNamespace asks for a namespace.
func (c *Client) CreateNamespace(levels ...string) Reply {
	c.T.Helper()
	return c.Post("namespaces", Object{"namespace": levels})
}

// CreateTable asks for a table of one column. more adds to the request.
func (c *Client) CreateTable(namespace, name string, more Object) Reply {
	c.T.Helper()
	body := Object{"name": name, "schema": Schema}
	maps.Copy(body, more)
	return c.Post(NamespacePath(namespace)+"/tables", body)
}

// Rename asks for a table in a namespace of one level to be renamed.
func (c *Client) Rename(namespace, name, toNamespace, toName string) Reply {
	c.T.Helper()
	return c.Post("tables/rename", Object{"source": Identifier(namespace, name), "destination": Identifier(toNamespace, toName)})
}

// Identifier names a table or view in a body.
func Identifier(namespace, name string) Object {
	return Object{"namespace": []string{namespace}, "name": name}
}

// Updates returns a commit without requirements.
func Updates(updates ...Object) Object { return Object{"requirements": []Object{}, "updates": updates} }

// SetProperty returns the update that sets one property.
func SetProperty(key, value string) Object {
	return Object{"action": "set-properties", "updates": Object{key: value}}
}

// SetLocation returns the update that moves a table.
func SetLocation(location string) Object {
	return Object{"action": "set-location", "location": location}
}

// Append returns the commit that a client sends to put a snapshot on top of main.
func Append(base Table, id int64) Object {
	snapshot := Object{
		"snapshot-id": id, "sequence-number": base.Metadata.LastSequenceNumber + 1, "timestamp-ms": time.Now().UnixMilli(),
		"manifest-list": fmt.Sprintf("%s/metadata/snap-%d.avro", base.Metadata.Location, id),
		"summary":       Object{"operation": "append", "added-records": "3", "added-data-files": "1"},
	}
	onMain := Object{"type": "assert-ref-snapshot-id", "ref": "main", "snapshot-id": nil}
	if main, ok := base.Metadata.Refs["main"]; ok {
		snapshot["parent-snapshot-id"], onMain["snapshot-id"] = main.ID, main.ID
	}
	return Object{
		"requirements": []Object{{"type": "assert-table-uuid", "uuid": base.Metadata.UUID}, onMain},
		"updates": []Object{
			{"action": "add-snapshot", "snapshot": snapshot},
			{"action": "set-snapshot-ref", "ref-name": "main", "type": "branch", "snapshot-id": id},
		},
	}
}

// Creation returns the commit that makes a staged table, followed by more updates.
func Creation(staged Table, more ...Object) Object {
	return Object{"requirements": []Object{{"type": "assert-create"}}, "updates": append([]Object{
		{"action": "assign-uuid", "uuid": staged.Metadata.UUID},
		{"action": "upgrade-format-version", "format-version": staged.Metadata.FormatVersion},
		{"action": "add-schema", "schema": Schema},
		{"action": "set-current-schema", "schema-id": -1},
		{"action": "add-spec", "spec": Object{"spec-id": 0, "fields": []Object{}}},
		{"action": "set-default-spec", "spec-id": -1},
		{"action": "add-sort-order", "sort-order": Object{"order-id": 0, "fields": []Object{}}},
		{"action": "set-default-sort-order", "sort-order-id": -1},
		SetLocation(staged.Metadata.Location),
	}, more...)}
}

// Register asks for a metadata file to be registered as a table.
func (c *Client) Register(namespace, name, metadataLocation string, overwrite bool) Reply {
	c.T.Helper()
	return c.Post(NamespacePath(namespace)+"/register", Object{"name": name, "metadata-location": metadataLocation, "overwrite": overwrite})
}

// Transact commits to tables of one namespace, by their names, all or none.
func (c *Client) Transact(namespace string, commits map[string]Object) Reply {
	c.T.Helper()
	changes := []Object{}
	for _, name := range slices.Sorted(maps.Keys(commits)) {
		change := maps.Clone(commits[name])
		change["identifier"] = Identifier(namespace, name)
		changes = append(changes, change)
	}
	return c.Post("transactions/commit", Object{"table-changes": changes})
}

// ViewVersion returns a view's version with one query for each dialect.
func ViewVersion(sql string, dialects ...string) Object {
	var queries []Object
	for _, dialect := range dialects {
		queries = append(queries, Object{"type": "sql", "sql": sql, "dialect": dialect})
	}
	return Object{
		"version-id": 1, "schema-id": 0, "timestamp-ms": 1_700_000_000_000, "summary": Object{},
		"default-namespace": []string{}, "representations": queries,
	}
}

// CreateView asks for a view of one column.
func (c *Client) CreateView(namespace, name string) Reply {
	c.T.Helper()
	return c.Post(NamespacePath(namespace)+"/views", Object{
		"name": name, "schema": Schema, "view-version": ViewVersion("select 1", "spark"), "properties": Object{},
	})
}
