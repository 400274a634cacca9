// Package folder reads a tree of folders as a catalog, for the table formats that
// keep their pointer among their files. A folder is a table or else a namespace.
//
// It may import other packages of migrate, catalog and the ground.
package folder

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/serac-catalog/serac/internal/aws/awsconfig"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/migrate/source"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/parallel"
)

// Store is storage that can be listed a level at a time.
type Store interface {
	objects.Store
	Children(ctx context.Context, folder objects.Location, prefix string) iter.Seq2[objects.Child, error]
}

// Format knows one kind of table.
type Format interface {
	// IsTable says whether a folder is one, without listing its data files.
	IsTable(ctx context.Context, files Store, at objects.Location) (bool, error)
	// Pointer returns the current metadata file of a folder that is one.
	Pointer(ctx context.Context, files Store, at objects.Location) (string, error)
}

type tree struct {
	id      string
	root    objects.Location
	files   Store
	format  Format
	options source.Options
	// single says that the root is itself a table.
	single bool
	// entries is what Namespaces found, by the path of each namespace.
	entries map[string][]source.Entry
}

// Open opens FORMAT+s3://bucket/path or FORMAT+file:///path.
func Open(ctx context.Context, u *url.URL, options source.Options, format Format) (source.Catalog, error) {
	name, scheme, _ := strings.Cut(u.Scheme, "+")
	if u.User != nil || u.RawQuery != "" || u.Fragment != "" || u.Opaque != "" {
		return nil, fmt.Errorf("write the source as %[1]s+s3://bucket/path or %[1]s+file:///path, with no user or query; keys come from your AWS settings", name)
	}
	root, err := objects.Parse(scheme + "://" + u.Host + u.Path)
	if err != nil {
		return nil, err
	}
	id := url.URL{Scheme: name + "+" + root.Scheme, Host: root.Bucket, Path: "/" + root.Path}
	t := &tree{id: id.String(), root: root, files: objects.Files{}, format: format, options: options}
	if root.Scheme == objects.SchemeS3 {
		cloud, err := options.AWS(ctx)
		if err != nil {
			return nil, err
		}
		t.files = objects.NewS3(awsconfig.S3(cloud))
	}
	found, err := HasChildren(ctx, t.files, root)
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, fmt.Errorf("there is nothing in %s", root)
	}
	t.single, err = format.IsTable(ctx, t.files, root)
	if err != nil {
		return nil, err
	}
	return t, nil
}

// HasChildren reports whether anything is in a folder.
func HasChildren(ctx context.Context, files Store, at objects.Location) (bool, error) {
	for _, err := range files.Children(ctx, at, "") {
		return err == nil, err
	}
	return false, nil
}

func (t *tree) ID() string   { return t.id }
func (t *tree) Close() error { return nil }

// Entries returns what the last call of Namespaces found, since one walk finds both.
func (t *tree) Entries(_ context.Context, namespace []string) ([]source.Entry, error) {
	return t.entries[path.Join(namespace...)], nil
}

func (t *tree) Pointer(ctx context.Context, e source.Entry) (string, error) {
	at := t.root
	if !t.single {
		var err error
		at, err = objects.Parse(at.Join(e.Namespace...).Join(e.Name).String())
		if err != nil {
			return "", err
		}
	}
	location, err := t.format.Pointer(ctx, t.files, at)
	if t.single && errors.Is(err, source.ErrNotIceberg) {
		// To skip the one table that was asked for is to fail.
		return "", errors.New(err.Error())
	}
	return location, err
}

// maxDepth is deeper than a namespace can be, so it ends a walk that went astray.
const maxDepth = 32

// visit is one folder, and what it turned out to be.
type visit struct {
	levels []string
	link   bool

	table bool
	skip  string
	below []*visit
	err   error
}

// Namespaces walks the tree a level at a time, and enters no table.
func (t *tree) Namespaces(ctx context.Context) (namespaces []source.Namespace, _ error) {
	t.entries = map[string][]source.Entry{}
	level := []*visit{{}}
	if t.single {
		level = []*visit{{levels: []string{path.Base(t.root.Path)}, table: true}}
	}
	for len(level) > 0 {
		err := parallel.Each(ctx, max(1, t.options.Parallel), level, func(ctx context.Context, v *visit) error {
			if !v.table {
				v.err = t.look(ctx, v)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		var next []*visit
		for _, v := range level {
			switch last := len(v.levels) - 1; {
			case last < 0 && v.err != nil:
				return nil, v.err
			case v.table || v.skip != "":
				parent := path.Join(v.levels[:last]...)
				t.entries[parent] = append(t.entries[parent], source.Entry{Namespace: v.levels[:last], Name: v.levels[last], Kind: journal.Table, Skip: v.skip})
			case last >= 0:
				namespaces = append(namespaces, source.Namespace{Levels: v.levels, Err: v.err})
			}
			next = append(next, v.below...)
		}
		level = next
	}
	if len(t.entries[""]) > 0 {
		namespaces = append(namespaces, source.Namespace{})
	}
	return namespaces, nil
}

// look finds out whether a folder is a table, is to be skipped, or has folders to visit.
func (t *tree) look(ctx context.Context, v *visit) (err error) {
	at, top := t.root.Join(v.levels...), len(v.levels) == 0
	if len(v.levels) > maxDepth {
		return fmt.Errorf("it is more than %d folders deep", maxDepth)
	}
	if !top {
		v.table, err = t.format.IsTable(ctx, t.files, at)
		if v.table || err != nil {
			return err
		}
		if v.link {
			v.skip = "a link to a folder that is no table, which is not followed"
			return nil
		}
		if t.options.Wants != nil && !t.options.Wants(v.levels) {
			return nil
		}
	}
	var folders []objects.Child
	var data, partitions bool
	for child, err := range t.files.Children(ctx, at, "") {
		switch {
		case err != nil:
			return err
		case !top && (child.Name == "_delta_log" || child.Name == ".hoodie"):
			v.skip = "a Delta or Hudi table; a Delta table with UniForm comes in through delta+" + at.Scheme + "://"
			return nil
		case !top && child.Name == "metadata" && child.Folder && holdsMetadata(ctx, t.files, at.Join(child.Name)):
			v.skip = "an Iceberg table of another kind of catalog"
			return nil
		case !child.Folder:
			data = data || isData(child.Name)
		case !strings.HasPrefix(child.Name, ".") && child.Name != "_temporary":
			folders = append(folders, child)
		}
	}
	if len(folders) > 0 && !slices.ContainsFunc(folders, func(c objects.Child) bool { return !strings.Contains(c.Name, "=") }) {
		table, err := t.format.IsTable(ctx, t.files, at.Join(folders[0].Name))
		if err != nil {
			return err
		}
		partitions = !table
	}
	if !top && (partitions || data && len(folders) == 0) {
		v.skip = "a folder of data files, and not a table of this format"
		return nil
	}
	for _, child := range folders {
		v.below = append(v.below, &visit{levels: append(slices.Clone(v.levels), child.Name), link: child.Link})
	}
	return nil
}

// holdsMetadata tells an Iceberg table's folder from a namespace of the same name. A
// failure to list it comes up again when it is visited.
func holdsMetadata(ctx context.Context, files Store, at objects.Location) bool {
	for child, err := range files.Children(ctx, at, "") {
		if err != nil || strings.Contains(child.Name, ".metadata.json") {
			return err == nil
		}
	}
	return false
}

func isData(name string) bool {
	return name == "_SUCCESS" || slices.Contains([]string{".parquet", ".orc", ".avro", ".csv", ".json", ".gz"}, path.Ext(name))
}
