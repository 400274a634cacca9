package cli

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/serac-catalog/serac/internal/objects/durable"
	"github.com/serac-catalog/serac/internal/recovery/backup"
)

// checkDestination refuses a path that a backup must not replace.
func checkDestination(path string, force bool) error {
	switch info, err := os.Lstat(path); {
	case err != nil:
		return nil //nolint:nilerr // if it cannot be written either, writing says why
	case !info.Mode().IsRegular():
		return misuse("%s is not a regular file; name one, or - for standard output", path)
	case info.Size() > 0 && !startsAsBackup(path):
		return misuse("%s exists and cannot be read as a backup, so it is never replaced; choose another name", path)
	case !force:
		return errExists(path)
	}
	return nil
}

// startsAsBackup reports whether a file has a backup's heading. A mistyped name must not replace any other file.
func startsAsBackup(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // it is only read
	return backup.HasHeading(file)
}

func errExists(path string) error {
	return misuse("%s exists; choose another name, or replace it with --force", path)
}

// publish gives a file its name once it is whole and on the disk.
func publish(file *os.File, path string, force bool) error {
	if err := file.Sync(); err != nil {
		return err
	}
	// A link cannot replace a file that has appeared meanwhile, but not every disk has links.
	if err := os.Link(file.Name(), path); err != nil {
		if errors.Is(err, os.ErrExist) && !force {
			return errExists(path)
		}
		if err := os.Rename(file.Name(), path); err != nil {
			return err
		}
	}
	return durable.SyncDir(filepath.Dir(path))
}

// openBackup spools what cannot be read twice, such as a pipe.
func openBackup(path string, in io.Reader) (io.ReadSeekCloser, error) {
	if path != standardStream {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		if _, err := file.Seek(0, io.SeekStart); err == nil {
			return file, nil
		}
		defer func() { _ = file.Close() }() // it is only read
		in = file
	}
	return spool("", func(file *os.File) error {
		_, err := io.Copy(file, in)
		return err
	})
}

// spool returns a temporary file that write has filled, at its start. Closing it removes it.
func spool(folder string, write func(*os.File) error) (io.ReadSeekCloser, error) {
	file, err := backup.NewSpool(folder)
	if err != nil {
		return nil, err
	}
	err = write(file.File)
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
