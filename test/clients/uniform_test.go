//go:build integration

package clients_test

import (
	"bytes"
	"compress/flate"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/avro/ocf"

	"github.com/serac-catalog/serac/test/outside"
	"github.com/serac-catalog/serac/test/program"
	"github.com/serac-catalog/serac/test/rig"
	"github.com/serac-catalog/serac/test/serve"
)

// uniformHome is where Delta wrote the table, which its files say.
const uniformHome = "/tmp/marksheet_uniform"

const countRows = `import sys
from pyiceberg.catalog import load_catalog
catalogs = [load_catalog("serac", uri=sys.argv[1], **{"scan-planning-mode": mode}) for mode in ("client", "server")]
print(*(catalog.load_table("delta.marks").scan().to_arrow().num_rows for catalog in catalogs))`

func TestAUniFormTableIsReadAndNothingTouchesItsFiles(t *testing.T) {
	lake := t.TempDir()
	home := filepath.Join(lake, "marks")
	relocate(t, outside.Path(t, "uniform"), home)
	before := contents(t, home)
	s := serve.Start(t, nil, "--data", t.TempDir(), "--allow-root", lake)
	c, table := rig.Remote(t, s.URL), rig.TablePath("delta", "marks")
	readsRows := func() {
		t.Helper()
		python := program.Python(t, nil, "-c", countRows, s.CheckedURL)
		if out, err := python.CombinedOutput(); err != nil || !strings.HasSuffix("\n"+string(out), "\n15 15\n") {
			t.Errorf("PyIceberg: %v, want 15 rows, whoever plans:\n%s", err, out)
		}
	}
	refusesWrites := func() {
		t.Helper()
		loaded := c.Get(table).Table()
		cleaning := rig.Updates(rig.SetProperty("write.metadata.delete-after-commit.enabled", "true"), rig.SetProperty("write.metadata.previous-versions-max", "1"))
		c.Delete(table + "?purgeRequested=true").Is(403)
		c.Post(table, cleaning).Is(403)
		c.Post(table, rig.Append(loaded, 7)).Is(403)
		c.Post(table, rig.Updates(rig.Object{"action": "remove-properties", "removals": []string{"delta-version"}})).Is(403)
		c.Transact("delta", map[string]rig.Object{"marks": cleaning}).Is(403)
		c.Register("delta", "marks", loaded.Metadata.Log[0].File, true).Is(403)
		c.RollBack("delta", "marks", 1, nil).Is(403)
	}

	if out, err := serve.Run(t, nil, "import", "delta+file://"+home, "--into", "delta", "--uri", s.CheckedURL); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	readsRows()
	refusesWrites()
	for _, earlier := range c.Get(table).Table().Metadata.Log {
		c.Post(table+"/unregister", nil).Is(200)
		c.Register("delta", "marks", earlier.File, false).Is(200)
		refusesWrites()
	}
	readsRows()
	c.Delete(table).Is(204)
	c.CreateTable("delta", "squatter", rig.Object{"location": home}).Is(400)
	if after := contents(t, home); !maps.Equal(before, after) {
		t.Errorf("the table's files have changed: there were %d, and are %d", len(before), len(after))
	}
}

func contents(t *testing.T, folder string) map[string]string {
	files := map[string]string{}
	rig.Must(t, filepath.WalkDir(folder, func(path string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		files[path] = string(content)
		return err
	}))
	return files
}

// relocate copies the table, and rewrites the paths in its metadata and manifests.
func relocate(t *testing.T, from, to string) {
	rig.Must(t, os.CopyFS(to, os.DirFS(from)))
	// Manifests come before their lists, which hold their lengths.
	for _, pattern := range []string{"*.json", "*-m0.avro", "snap-*.avro"} {
		paths, err := filepath.Glob(filepath.Join(to, "metadata", pattern))
		rig.Must(t, err)
		for _, path := range paths {
			content, err := os.ReadFile(path)
			rig.Must(t, err)
			if filepath.Ext(path) == ".avro" {
				content = relocateAvro(t, content, to)
			} else {
				content = bytes.ReplaceAll(content, []byte(uniformHome), []byte(to))
			}
			rig.Must(t, os.WriteFile(path, content, 0o600))
		}
	}
}

func relocateAvro(t *testing.T, content []byte, to string) []byte {
	r, err := ocf.NewReader(bytes.NewReader(content))
	rig.Must(t, err)
	header := maps.Clone(r.Metadata())
	maps.DeleteFunc(header, func(key string, _ []byte) bool { return strings.HasPrefix(key, "avro.") })
	var out bytes.Buffer
	w, err := ocf.NewWriter(&out, r.Schema(), ocf.WithMetadata(header), ocf.WithCodec(ocf.DeflateCodec(flate.DefaultCompression)))
	rig.Must(t, err)
	for {
		var record map[string]any
		if err = r.Decode(&record); errors.Is(err, io.EOF) {
			rig.Must(t, w.Close())
			return out.Bytes()
		}
		rig.Must(t, err)
		if file, ok := record["data_file"].(map[string]any); ok {
			file["file_path"] = strings.Replace(file["file_path"].(string), uniformHome, to, 1)
		} else {
			path := strings.Replace(record["manifest_path"].(string), uniformHome, to, 1)
			info, err := os.Stat(strings.TrimPrefix(path, "file:"))
			rig.Must(t, err)
			record["manifest_path"], record["manifest_length"] = path, info.Size()
		}
		rig.Must(t, w.Encode(record))
	}
}
