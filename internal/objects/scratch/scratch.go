// Package scratch keeps what is too long for memory in the system's folder for temporary files.
//
// It may import nothing else of Serac.
package scratch

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// ErrDisk marks a failure of the temporary folder, which says nothing about what was being written.
var ErrDisk = errors.New("the folder for temporary files cannot be written")

// File is written from start to end, and what it has so far can be read.
type File struct {
	file *os.File
	size int64
	err  error
}

// New returns an empty file. Except on Windows it has no name, so that it goes with a process that is killed.
func New() (*File, error) {
	file, err := os.CreateTemp("", "serac-")
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDisk, err)
	}
	_ = os.Remove(file.Name()) // If this fails, Close does it.
	return &File{file: file}, nil
}

func (f *File) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	f.size += int64(n)
	if err != nil {
		f.err = fmt.Errorf("%w: %w", ErrDisk, err)
	}
	return n, f.err
}

// Err returns the failure of any Write, for a caller whose library does not pass it on.
func (f *File) Err() error { return f.err }

// Size is how much has been written.
func (f *File) Size() int64 { return f.size }

// From returns what has been written from an offset on.
func (f *File) From(offset int64) *io.SectionReader {
	return io.NewSectionReader(f.file, offset, f.size-offset)
}

// Close frees the file's room.
func (f *File) Close() {
	_, _ = f.file.Close(), os.Remove(f.file.Name()) // Nothing is left that anyone needs.
}
