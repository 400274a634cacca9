package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"time"
)

const (
	plain      fs.FileMode = 0o644
	executable fs.FileMode = 0o755
)

// written is every file's time, so that the same source gives the same archive.
var written = time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)

type file struct {
	data []byte
	mode fs.FileMode
}

// contents are an archive's files, by their paths.
type contents map[string]file

// addTree adds a file or a folder of the repository.
func (c contents) addTree(root string) error {
	return fs.WalkDir(os.DirFS("."), root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(name)
		c[name] = file{data, plain}
		return err
	})
}

func (c contents) under(folder string) contents {
	moved := contents{}
	for name, f := range c {
		moved[path.Join(folder, name)] = f
	}
	return moved
}

func (c contents) zip() ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(c)) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: written}
		header.SetMode(c[name].mode)
		entry, err := archive.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := entry.Write(c[name].data); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}

func (c contents) tarball() ([]byte, error) {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressed)
	for _, name := range slices.Sorted(maps.Keys(c)) {
		f := c[name]
		if err := archive.WriteHeader(&tar.Header{Name: name, Mode: int64(f.mode), Size: int64(len(f.data)), ModTime: written}); err != nil {
			return nil, err
		}
		if _, err := archive.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), compressed.Close())
	return out.Bytes(), err
}
