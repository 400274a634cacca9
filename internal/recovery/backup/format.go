// Package backup copies a whole catalog as it was at one instant, while it is in
// use, and loads such a copy into either store.
//
// It may import the catalog, the ground, integrity and events/delivery.
package backup

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"iter"
	"time"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/go-json-experiment/json/v1"
	"github.com/klauspost/compress/gzip"

	"github.com/serac-catalog/serac/internal/store"
)

// A file is gzipped lines of JSON: a heading, each item in DynamoDB's JSON, and a trailer.
const (
	// Version is that of the files that this release writes. It reads every earlier one.
	Version = 1
	// maxLineBytes holds the largest item, which can take twenty times its size as JSON.
	maxLineBytes = 32 * store.MaxItemBytes
	// trailerStart cannot start an item, whose values are all objects.
	trailerStart = `{"sha256":"`
)

// ErrDamaged marks a file that is not a whole, unaltered backup.
var ErrDamaged = errors.New("it is not a whole Serac backup")

// Summary describes a backup.
type Summary struct {
	// Began is a time before the backup's instant.
	Began time.Time
	Items int
}

type heading struct {
	Version int       `json:"serac-backup"`
	Began   time.Time `json:"began"`
}

type trailer struct {
	// SHA256 is the digest of all lines before this one.
	SHA256 string `json:"sha256"`
	Items  int    `json:"items"`
}

// Write writes items as a backup.
func Write(w io.Writer, began time.Time, items iter.Seq2[store.Item, error]) (Summary, error) {
	summary := Summary{Began: began.UTC()}
	// The fastest level, since a commit to bbolt can have to wait for a scan.
	packed, err := gzip.NewWriterLevel(w, gzip.BestSpeed)
	if err != nil {
		return summary, err
	}
	digest := sha256.New()
	lines := io.MultiWriter(digest, packed)
	if err := json.NewEncoder(lines).Encode(heading{Version, summary.Began}); err != nil {
		return summary, err
	}
	for item, err := range items {
		if err != nil {
			return summary, err
		}
		line, err := attributevalue.MarshalMapJSON(item)
		if err != nil {
			return summary, err
		}
		if _, err := lines.Write(append(line, '\n')); err != nil {
			return summary, err
		}
		summary.Items++
	}
	err = json.NewEncoder(packed).Encode(trailer{hex.EncodeToString(digest.Sum(nil)), summary.Items})
	return summary, errors.Join(err, packed.Close())
}

// Read yields a backup's items. Damage may show only at the end, so they count only if
// no error follows them.
func Read(r io.Reader) iter.Seq2[store.Item, error] { return read(r, new(Summary)) }

// Verify reads a backup to its end.
func Verify(r io.Reader) (summary Summary, err error) {
	for _, err = range read(r, &summary) { //nolint:revive // the last error is the verdict
	}
	return summary, err
}

// HasHeading reports whether r starts as a backup that this release reads, whole or not.
func HasHeading(r io.Reader) bool {
	var summary Summary
	_ = readLines(r, &summary, func(store.Item, error) bool { return false }) // later damage does not count
	return !summary.Began.IsZero()
}

func read(r io.Reader, summary *Summary) iter.Seq2[store.Item, error] {
	return func(yield func(store.Item, error) bool) {
		if err := readLines(r, summary, yield); err != nil {
			yield(nil, fmt.Errorf("cannot read the backup: %w", err))
		}
	}
}

func readLines(r io.Reader, summary *Summary, yield func(store.Item, error) bool) error {
	unpacked, err := gzip.NewReader(r)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	lines, digest := bufio.NewScanner(unpacked), sha256.New()
	lines.Buffer(nil, maxLineBytes)
	damaged := func(cause string) error {
		if lines.Err() != nil {
			return fmt.Errorf("%w: %w", ErrDamaged, lines.Err())
		}
		return fmt.Errorf("%w: %s", ErrDamaged, cause)
	}

	var head heading
	if !lines.Scan() || json.Unmarshal(lines.Bytes(), &head) != nil || head.Version < 1 {
		return damaged("it has no heading")
	}
	if head.Version > Version {
		return fmt.Errorf("it has version %d, and this release of Serac reads up to %d; upgrade Serac", head.Version, Version)
	}
	*summary = Summary{Began: head.Began}
	var decoder itemDecoder
	for {
		digest.Write(lines.Bytes())
		digest.Write([]byte{'\n'})
		if !lines.Scan() {
			return damaged("it ends before its trailer")
		}
		if bytes.HasPrefix(lines.Bytes(), []byte(trailerStart)) {
			break
		}
		item, err := decoder.decode(lines.Bytes())
		if summary.Items++; err != nil || item.Key().Validate() != nil {
			return damaged(fmt.Sprintf("item %d cannot be read", summary.Items))
		}
		if !yield(item, nil) {
			return nil
		}
	}
	var end trailer
	if json.Unmarshal(lines.Bytes(), &end) != nil || end != (trailer{hex.EncodeToString(digest.Sum(nil)), summary.Items}) {
		return damaged("its content does not match its digest and count")
	}
	if lines.Scan() || lines.Err() != nil {
		return damaged("something follows its trailer")
	}
	return nil
}
