package sqldb_test

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/migrate/export"
	"github.com/serac-catalog/serac/internal/migrate/source"
	"github.com/serac-catalog/serac/internal/migrate/source/sqldb"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sqlite(path string) *url.URL { return &url.URL{Scheme: "sqlite", Path: path} }

// create makes a catalog with the namespace sales.
func create(t *testing.T, path string) export.Target {
	target := must(sqldb.OpenTarget(t.Context(), sqlite("/"+path), export.Options{}))
	t.Cleanup(func() { _ = target.Close() })
	if err := target.PutNamespace(t.Context(), source.Namespace{Levels: []string{"sales"}}); err != nil {
		t.Fatal(err)
	}
	return target
}

func TestEverySpellingOfAFileIsOneCatalog(t *testing.T) {
	t.Chdir(t.TempDir())
	const name = "a b?#%.db"
	path := must(filepath.Abs(name))
	id := create(t, path).ID()
	for _, u := range []*url.URL{sqlite(path), sqlite("/" + path), sqlite("/" + name), must(url.Parse(id))} {
		c := must(sqldb.Open(t.Context(), u, source.Options{}))
		if c.ID() != id {
			t.Errorf("%s is %s, want %s", u, c.ID(), id)
		}
		_ = c.Close()
	}

	if err := os.MkdirAll("."+filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	create(t, must(filepath.Abs("."+path)))
	if _, err := sqldb.Open(t.Context(), sqlite(path), source.Options{}); err == nil || !strings.Contains(err.Error(), "four slashes") {
		t.Errorf("a path that could be two files gave %v", err)
	}
}

func TestReadingCreatesNoFile(t *testing.T) {
	folder := t.TempDir()
	if _, err := sqldb.Open(t.Context(), sqlite(folder+"/typo.db"), source.Options{}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
	_ = must(sqldb.OpenTarget(t.Context(), sqlite(folder+"/new.db"), export.Options{DryRun: true})).Close()
	if left := must(os.ReadDir(folder)); len(left) > 0 {
		t.Errorf("%v was created", left)
	}
}

func TestAWriteThatLostARaceChangesNothing(t *testing.T) {
	target := create(t, filepath.Join(t.TempDir(), "catalog.db"))
	find := func(location string) export.Slot {
		return must(target.Find(t.Context(), source.Entry{Namespace: []string{"sales"}, Name: "orders", Kind: journal.Table, MetadataLocation: location}))
	}
	for _, winner := range []string{"created", "updated"} {
		late := find("late")
		if err := find(winner).Write(t.Context(), nil); err != nil {
			t.Fatal(err)
		}
		if err := late.Write(t.Context(), nil); !errors.Is(err, export.ErrRaced) || find("").MetadataLocation != winner {
			t.Errorf("after %s: got %v, and the pointer %s", winner, err, find("").MetadataLocation)
		}
	}
}

func TestAPasswordThatBreaksTheURLIsNotShown(t *testing.T) {
	_, err := sqldb.Open(t.Context(), must(url.Parse("postgresql://127.0.0.1:0/hunter2@db/catalog")), source.Options{})
	if err == nil || strings.Contains(err.Error(), "hunter2") || !strings.Contains(err.Error(), "percent-encode") {
		t.Errorf("got %v", err)
	}
}
