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
	"strings"

	"github.com/serac-catalog/serac/internal/aws/awsconfig"
	"github.com/serac-catalog/serac/internal/migrate/source"
	"github.com/serac-catalog/serac/internal/objects"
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
