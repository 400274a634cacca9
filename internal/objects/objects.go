// Package objects reads and writes the files of a warehouse, on S3 or on a local
// disk, and gives their locations one spelling so that they can be compared.
//
// It may import only the ground.
package objects

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
)

// Store holds files that are written once and never changed.
type Store interface {
	// Get returns a file's content, or ErrTooLarge if it is longer than limit bytes. A denial
	// is fs.ErrPermission.
	Get(ctx context.Context, at Location, limit int64) ([]byte, error)

	// Create writes a new file, whole, and returns once it would survive a power
	// cut. It never replaces a file: ErrExists. A resend of its own write, after a
	// lost reply, is not taken for another's file.
	Create(ctx context.Context, at Location, content []byte) error

	// Download is Get for a span of a file, or for a file that is too long to hold. It copies what there is
	// of the span. After an error, a part may have been copied.
	Download(ctx context.Context, at Location, span Span, to io.Writer) error

	// Upload is Create for content that is too long to hold, of up to 5 GB.
	Upload(ctx context.Context, at Location, content *io.SectionReader) error

	// Exists reports whether there is a file.
	Exists(ctx context.Context, at Location) (bool, error)

	// List returns the files at any depth below a folder, in no promised order. A
	// folder that is not there is empty.
	List(ctx context.Context, folder Location) iter.Seq2[Entry, error]

	// Delete removes a file. One that is already gone is no error.
	Delete(ctx context.Context, at Location) error
}

// Span is a part of a file. A Length of 0 reaches to the file's end.
type Span struct{ Offset, Length int64 }

// Of returns the span's part of some content.
func (s Span) Of(content io.ReaderAt) *io.SectionReader {
	return io.NewSectionReader(content, s.Offset, cmp.Or(s.Length, math.MaxInt64))
}

var (
	// ErrOutside marks a path that a table's metadata names, and that is not the table's own.
	ErrOutside = errors.New("outside the table's own locations")
	// ErrNotFound marks a file that does not exist.
	ErrNotFound = errors.New("no such file")
	// ErrExists marks a file that Create would have replaced.
	ErrExists = errors.New("the file already exists")
	// ErrTooLarge marks a file that is longer than the reader's limit.
	ErrTooLarge = errors.New("the file is too large")
	// ErrUnusable marks a location where no file can ever be written, such as one
	// below a regular file.
	ErrUnusable = errors.New("the location cannot hold a file")
)

// failure says what was being done to which file. It keeps nil as nil.
func failure(verb string, at Location, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s %s: %w", verb, at, err)
}

func tooLarge(limit int64) error {
	return fmt.Errorf("%w: the limit is %d bytes", ErrTooLarge, limit)
}

// Router is a Store that hands each call to the store of the location's scheme.
// A scheme without a store is ErrUnusable.
type Router map[string]Store

func (r Router) route(at Location) (Store, error) {
	if s := r[at.Scheme]; s != nil {
		return s, nil
	}
	return nil, failure("reach", at, fmt.Errorf("%w: this server has no storage for %s://", ErrUnusable, at.Scheme))
}

// Get implements Store.
func (r Router) Get(ctx context.Context, at Location, limit int64) ([]byte, error) {
	s, err := r.route(at)
	if err != nil {
		return nil, err
	}
	return s.Get(ctx, at, limit)
}

// Create implements Store.
func (r Router) Create(ctx context.Context, at Location, content []byte) error {
	s, err := r.route(at)
	if err != nil {
		return err
	}
	return s.Create(ctx, at, content)
}

// Download implements Store.
func (r Router) Download(ctx context.Context, at Location, span Span, to io.Writer) error {
	s, err := r.route(at)
	if err != nil {
		return err
	}
	return s.Download(ctx, at, span, to)
}

// Upload implements Store.
func (r Router) Upload(ctx context.Context, at Location, content *io.SectionReader) error {
	s, err := r.route(at)
	if err != nil {
		return err
	}
	return s.Upload(ctx, at, content)
}

// Exists implements Store.
func (r Router) Exists(ctx context.Context, at Location) (bool, error) {
	s, err := r.route(at)
	if err != nil {
		return false, err
	}
	return s.Exists(ctx, at)
}

// Delete implements Store.
func (r Router) Delete(ctx context.Context, at Location) error {
	s, err := r.route(at)
	if err != nil {
		return err
	}
	return s.Delete(ctx, at)
}

// List implements Store.
func (r Router) List(ctx context.Context, folder Location) iter.Seq2[Entry, error] {
	s, err := r.route(folder)
	if err != nil {
		return func(yield func(Entry, error) bool) { yield(Entry{}, err) }
	}
	return s.List(ctx, folder)
}

// fromStart returns a reader of its own for content that is read more than once.
func fromStart(content *io.SectionReader) *io.SectionReader {
	return io.NewSectionReader(content, 0, content.Size())
}
