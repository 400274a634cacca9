package backup

import (
	"errors"
	"os"
)

// Spool is a temporary file that only its owner can read.
type Spool struct{ *os.File }

// NewSpool makes one in a folder, or in the system's if that is "".
func NewSpool(folder string) (Spool, error) {
	file, err := os.CreateTemp(folder, ".serac-backup-*")
	return Spool{file}, err
}

// Close also removes the file, if it is still there.
func (s Spool) Close() error {
	err := s.File.Close()
	if removal := os.Remove(s.Name()); !errors.Is(removal, os.ErrNotExist) {
		err = errors.Join(err, removal)
	}
	return err
}
