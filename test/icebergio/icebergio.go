// Package icebergio lets tests use iceberg-go as an independent reader and writer on the catalog's own storage.
package icebergio

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"time"

	iceio "github.com/apache/iceberg-go/io"

	"github.com/serac-catalog/serac/internal/objects"
)

// IO is iceberg-go's file system over a store. It holds each open file whole in memory.
type IO struct {
	ctx   context.Context // iceberg-go's calls bring none
	files objects.Store
	limit int64
}

var (
	_ iceio.ReadFileIO  = (*IO)(nil)
	_ iceio.WriteFileIO = (*IO)(nil)
)

// New returns an IO that reads files of up to limit bytes.
func New(ctx context.Context, files objects.Store, limit int64) *IO {
	return &IO{ctx: ctx, files: files, limit: limit}
}

// ReadFile returns a file's content. Its error wraps the store's.
func (f *IO) ReadFile(name string) (content []byte, err error) {
	at, err := objects.ParseFile(name)
	if err == nil {
		content, err = f.files.Get(f.ctx, at, f.limit)
	}
	if errors.Is(err, objects.ErrNotFound) {
		err = fmt.Errorf("%w (%w)", err, fs.ErrNotExist)
	}
	return content, onPath("open", name, err)
}

// Open reads a file whole.
func (f *IO) Open(name string) (iceio.File, error) {
	content, err := f.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return file{bytes.NewReader(content), name}, nil
}

// WriteFile writes a new file, and never replaces one.
func (f *IO) WriteFile(name string, content []byte) error {
	at, err := objects.ParseFile(name)
	if err == nil {
		err = f.files.Create(f.ctx, at, content)
	}
	return onPath("write", name, err)
}

// Create returns a file that is written when it is closed.
func (f *IO) Create(name string) (iceio.FileWriter, error) {
	if _, err := objects.ParseFile(name); err != nil {
		return nil, onPath("create", name, err)
	}
	return &writer{to: f, name: name}, nil
}

// Remove refuses: only custody's gate deletes a table's files.
func (*IO) Remove(name string) error { return onPath("remove", name, errors.ErrUnsupported) }

func onPath(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}

type writer struct {
	bytes.Buffer
	to     *IO
	name   string
	closed bool
	err    error
}

// Close may be called again, as Parquet's writer and its caller both do.
func (w *writer) Close() error {
	if !w.closed {
		w.closed, w.err = true, w.to.WriteFile(w.name, w.Bytes())
		w.Buffer = bytes.Buffer{}
	}
	return w.err
}

// file is its own fs.FileInfo.
type file struct {
	*bytes.Reader
	name string
}

func (f file) Stat() (fs.FileInfo, error) { return f, nil }
func (f file) Name() string               { return path.Base(f.name) }
func (file) Close() error                 { return nil }
func (file) Mode() fs.FileMode            { return 0o444 }
func (file) ModTime() time.Time           { return time.Time{} }
func (file) IsDir() bool                  { return false }
func (file) Sys() any                     { return nil }
