package doctor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/api/client"
	"github.com/serac-catalog/serac/internal/iceberg/property"
)

const namespacesPath = "/v1/{prefix}/namespaces"

type object = map[string]any

// table is the part of a load's or a commit's reply that checks read.
type table struct {
	Location string `json:"metadata-location"`
	Metadata struct {
		UUID       string            `json:"table-uuid"`
		Properties map[string]string `json:"properties"`
	} `json:"metadata"`
}

func (e *exam) namespace() []string { return []string{e.scratch} }

func (e *exam) tablePath(name string) string { return client.TablePath(e.namespace(), name) }

var errProtected = errors.New("the warehouse is protected, so a scratch namespace could not be dropped again")

func (e *exam) createScratch(ctx context.Context) (string, error) {
	properties, _ := e.Client.Properties(ctx) // If this fails, the create below says why.
	if property.Protected.IsTrue(properties) {
		return "", errProtected
	}
	e.undo = append(e.undo, e.dropScratch)
	err := e.do(ctx, http.MethodPost, namespacesPath, object{"namespace": e.namespace()}, nil)
	return fmt.Sprintf("created %s in the warehouse %s", e.scratch, e.Client.Prefix()), err
}

func (e *exam) dropScratch(ctx context.Context) error {
	var listing struct {
		Identifiers []struct{ Name string }
	}
	path := client.NamespacePath(e.namespace())
	err := ignoreMissing(e.Client.Get(ctx, path+"/tables", nil, &listing))
	for i, t := range listing.Identifiers {
		err = errors.Join(err, e.dropTable(ctx, t.Name, fmt.Sprint("dropped_", i)))
	}
	return errors.Join(err, ignoreMissing(e.Client.Do(ctx, http.MethodDelete, path, nil, nil, nil)))
}

// dropTable first renames a table whose name the gateway might damage in a path.
func (e *exam) dropTable(ctx context.Context, name, plainName string) error {
	if client.Escape(name) != name {
		if err := e.rename(ctx, name, plainName); err != nil {
			return err
		}
		name = plainName
	}
	return e.Client.Do(ctx, http.MethodDelete, e.tablePath(name), url.Values{"purgeRequested": {"true"}}, nil, nil)
}

// table sends a request whose reply is a table.
func (e *exam) table(ctx context.Context, method, path string, body any) (reply table, err error) {
	err = e.do(ctx, method, path, body, &reply)
	return reply, err
}

func (e *exam) createTable(ctx context.Context, name string) (table, error) {
	return e.table(ctx, http.MethodPost, client.NamespacePath(e.namespace())+"/tables", object{
		"name":   name,
		"schema": object{"type": "struct", "fields": []object{{"id": 1, "name": "id", "type": "long", "required": false}}},
		// These keep what the table leaves in storage to a few kilobytes.
		"properties": object{
			"write.metadata.compression-codec":           "gzip",
			"write.metadata.delete-after-commit.enabled": "true",
			"write.metadata.previous-versions-max":       "1",
		},
	})
}

func (e *exam) load(ctx context.Context, name string) (table, error) {
	return e.table(ctx, http.MethodGet, e.tablePath(name), nil)
}

func (e *exam) rename(ctx context.Context, from, to string) error {
	return e.do(ctx, http.MethodPost, "/v1/{prefix}/tables/rename", api.Rename{
		Source:      &api.Identifier{Namespace: e.namespace(), Name: from},
		Destination: &api.Identifier{Namespace: e.namespace(), Name: to},
	}, nil)
}

func (e *exam) commit(ctx context.Context, name string, requirements []object, updates ...object) (table, error) {
	body := object{"requirements": append([]object{}, requirements...), "updates": updates}
	return e.table(ctx, http.MethodPost, e.tablePath(name), body)
}

func setProperty(key, value string) object {
	return object{"action": "set-properties", "updates": object{key: value}}
}
