package rest_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/serac-catalog/serac/test/rig"
)

func TestATableInAMissingNamespaceIsAMissingTable(t *testing.T) {
	c := withTable(t)
	for _, namespace := range []string{"db", "none"} {
		path, message := rig.TablePath(namespace, "u"), "Table does not exist: "+namespace+".u"
		c.Get(path).Fails(404, "NoSuchTableException", message)
		c.Head(path).Is(404)
		c.Delete(path).Fails(404, "NoSuchTableException", message)
		c.Post(path, rig.Updates(rig.SetProperty("k", "v"))).Fails(404, "NoSuchTableException", message)
		c.Rename(namespace, "u", "db", "v").Fails(404, "NoSuchTableException", message)
	}
	c.Get("namespaces/none/tables").Fails(404, "NoSuchNamespaceException", "Namespace does not exist: none")
	c.CreateTable("none", "t", nil).Fails(404, "NoSuchNamespaceException", "Namespace does not exist: none")
	c.Rename("db", "t", "none", "t").Fails(404, "NoSuchNamespaceException", "Namespace does not exist: none")
}

func TestARenameMovesOnlyThePointer(t *testing.T) {
	rig.Each(t, func(t *testing.T, r *rig.Rig) {
		c := r.Instance(t)
		c.CreateNamespace("db").Is(200)
		c.CreateNamespace("other").Is(200)
		created := c.CreateTable("db", "t", nil).Table()
		c.CreateTable("other", "taken", nil).Is(200)
		c.Rename("db", "t", "other", "taken").Fails(409, "AlreadyExistsException", "Cannot rename db.t to other.taken. Table already exists")
		c.Rename("db", "t", "db", "t").Is(409)
		c.Rename("db", "t", "other", "u").Is(204)

		if got := c.Get("namespaces/other/tables/u").Table().MetadataLocation; got != created.MetadataLocation {
			t.Errorf("the metadata moved to %s", got)
		}
		c.Delete("namespaces/db").Is(204)
		c.Delete("namespaces/other/tables/taken").Is(204)
		c.Delete("namespaces/other").Is(409)
	})
}

func TestListingsPage(t *testing.T) {
	rig.Each(t, func(t *testing.T, r *rig.Rig) {
		c := r.Instance(t)
		for i := range 4 {
			c.CreateNamespace(fmt.Sprint("n", i)).Is(200)
			c.CreateTable("n0", fmt.Sprint("n", i), nil).Is(200)
		}
		for _, path := range []string{"namespaces", "namespaces/n0/tables"} {
			for query, want := range map[string][]string{
				"?":                      {"n0n1n2n3"},
				"?pageSize=1":            {"n0n1n2n3"},
				"?pageToken=":            {"n0n1n2n3"},
				"?pageSize=2&pageToken=": {"n0n1", "n2n3"},
				"?pageSize=3&pageToken=": {"n0n1n2", "n3"},
			} {
				if got := pages(c, path+query); !slices.Equal(got, want) {
					t.Errorf("%s%s gives %v, want %v", path, query, got, want)
				}
			}
			c.Get(path+"?pageToken=%21").Fails(400, "BadRequestException", "Invalid pageToken")
			c.Get(path+"?pageToken=&pageSize=0").Fails(400, "BadRequestException", "Invalid pageSize")
		}
	})
}

// pages follows a listing, and returns the names of each page joined.
func pages(c *rig.Client, path string) (found []string) {
	for token := ""; ; {
		var page struct {
			Namespaces  [][]string
			Identifiers []struct{ Name string }
			Next        *string `json:"next-page-token"`
		}
		c.Get(path + token).Is(200).Into(&page)
		names := ""
		for _, namespace := range page.Namespaces {
			names += namespace[0]
		}
		for _, id := range page.Identifiers {
			names += id.Name
		}
		found = append(found, names)
		if page.Next == nil {
			return found
		}
		token = *page.Next
	}
}
