package objects

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/serac-catalog/serac/internal/objects/durable"
)

// Engines write into the same folders, so the umask alone decides who may.
const (
	folderMode = 0o777
	fileMode   = 0o666
)

// Files is the Store of the local disk. The zero value is ready to use.
type Files struct{}

// Get implements Store.
func (f Files) Get(ctx context.Context, at Location, limit int64) ([]byte, error) {
	file, size, err := f.open(ctx, at)
	if err != nil {
		return nil, failure("read", at, err)
	}
	defer file.Close()
	if size > limit {
		return nil, failure("read", at, tooLarge(limit))
	}
	content := make([]byte, size)
	if _, err := io.ReadFull(file, content); err != nil {
		return nil, failure("read", at, err)
	}
	return content, nil
}

// Download implements Store.
func (f Files) Download(ctx context.Context, at Location, span Span, to io.Writer) error {
	file, _, err := f.open(ctx, at)
	if err != nil {
		return failure("read", at, err)
	}
	defer file.Close()
	_, err = io.Copy(to, span.Of(file))
	return failure("read", at, err)
}

func (f Files) open(ctx context.Context, at Location) (_ *os.File, size int64, _ error) {
	path, size, err := f.find(ctx, at)
	if err != nil {
		return nil, 0, err
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = ErrNotFound
	}
	return file, size, err
}

// Exists implements Store.
func (f Files) Exists(ctx context.Context, at Location) (bool, error) {
	_, _, err := f.find(ctx, at)
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	return err == nil, failure("look for", at, err)
}

// Delete implements Store.
func (f Files) Delete(ctx context.Context, at Location) error {
	path, _, err := f.find(ctx, at)
	if err == nil {
		err = os.Remove(path)
	}
	if errors.Is(err, ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return failure("delete", at, err)
}

// find returns the path and size of a regular file. As on S3, a folder is no
// file; nor is a pipe or a device, whose reading might never end.
func (Files) find(ctx context.Context, at Location) (string, int64, error) {
	path, err := at.osPath()
	if err := errors.Join(err, ctx.Err()); err != nil {
		return "", 0, err
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), isUnusable(err), err == nil && !info.Mode().IsRegular():
		return "", 0, ErrNotFound
	case err != nil:
		return "", 0, err
	}
	return path, info.Size(), nil
}

// Create implements Store.
func (Files) Create(ctx context.Context, at Location, content []byte) error {
	return create(ctx, at, func(file *os.File) error { return durable.Write(file, content) })
}

// Upload implements Store.
func (Files) Upload(ctx context.Context, at Location, content *io.SectionReader) error {
	return create(ctx, at, func(file *os.File) error {
		if _, err := io.Copy(file, fromStart(content)); err != nil {
			return err
		}
		return file.Sync()
	})
}

// fill writes a new file's content, and puts it on disk.
type fill func(*os.File) error

func create(ctx context.Context, at Location, content fill) error {
	path, err := at.osPath()
	if err == nil && len(at.Path) > maxPathBytes {
		err = fmt.Errorf("%w: its path is longer than %d bytes", ErrUnusable, maxPathBytes)
	}
	if err := errors.Join(err, ctx.Err()); err != nil {
		return failure("create", at, err)
	}
	err = createFile(path, content)
	if errors.Is(err, fs.ErrExist) {
		err = ErrExists
		if info, statErr := os.Stat(path); statErr == nil && info.IsDir() {
			err = fmt.Errorf("%w: it is a folder", ErrUnusable)
		}
	} else if isUnusable(err) {
		err = fmt.Errorf("%w: %w", ErrUnusable, err)
	}
	return failure("create", at, err)
}

// createFile gives the file its name only once it is whole and on disk. It does
// so with a link, which unlike a rename never replaces.
func createFile(path string, content fill) error {
	dir := filepath.Dir(path)
	if err := durable.MkdirAll(dir, folderMode); err != nil {
		return err
	}
	draft := filepath.Join(dir, ".serac-"+rand.Text()+".tmp")
	if err := writeNew(draft, content); err != nil {
		return err
	}
	err := os.Link(draft, path)
	_ = os.Remove(draft) // Nothing names a draft, so one that stays does no harm.
	if err != nil && !errors.Is(err, fs.ErrExist) {
		// Some file systems (FAT, shared folders) have no links. A crash can leave a
		// partial file there, but not one that the caller was told about.
		err = writeNew(path, content)
	}
	if err != nil {
		return err
	}
	return durable.SyncDir(dir)
}

func writeNew(path string, content fill) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
	if err != nil {
		return err
	}
	if err := errors.Join(content(file), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

func isUnusable(err error) bool {
	errno, ok := errors.AsType[syscall.Errno](err)
	return ok && (errno == syscall.ENOTDIR || errno == syscall.ENAMETOOLONG || errno == syscall.ELOOP || errno == syscall.EILSEQ)
}

// FromPath returns the location of a path in the operating system's spelling. A
// relative path starts at the working folder.
func FromPath(dir string) (Location, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return Location{}, fmt.Errorf("resolve %q: %w", dir, err)
	}
	// C:\data becomes file:///C:/data.
	return Parse("file:///" + strings.TrimPrefix(filepath.ToSlash(absolute), "/"))
}

func (l Location) osPath() (string, error) {
	if l.Scheme != SchemeFile {
		return "", fmt.Errorf("%w: it is not on the local disk", ErrUnusable)
	}
	if runtime.GOOS != "windows" {
		return "/" + l.Path, nil
	}
	path := filepath.FromSlash(l.Path)
	if !filepath.IsAbs(path) {
		return "", fmt.Errorf("%w: it needs a drive, as in file:///C:/data", ErrUnusable)
	}
	return path, nil
}
