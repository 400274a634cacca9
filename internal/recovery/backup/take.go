package backup

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"os"
	"slices"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/recovery/integrity"
	"github.com/serac-catalog/serac/internal/store"
)

// maxTries is more than rare races need. What is wrong every time is the catalog's own damage.
const maxTries = 3

// ErrUnfinished marks a catalog whose restore was begun and not ended.
var ErrUnfinished = errors.New("a restore of this catalog has not finished; run the same `serac restore` again")

// Take writes a backup to an empty file, and checks what it wrote. A copy that is not sound
// is taken again, unless it has the very faults of the one before. The last is kept either
// way, since a damaged catalog is worth a backup too.
func Take(ctx context.Context, s store.Scanner, file *os.File, options Options) (summary Summary, report integrity.Report, err error) {
	options = options.filled()
	for range maxTries {
		before := report.Violations
		if err := errors.Join(file.Truncate(0), rewind(file)); err != nil {
			return summary, report, err
		}
		summary, err = Copy(ctx, s, file, options)
		if err != nil {
			break
		}
		report, err = Check(ctx, file, summary, options.Progress)
		if err != nil || len(report.Violations) == 0 || slices.Equal(report.Violations, before) {
			break
		}
	}
	return summary, report, err
}

// Copy writes a backup without checking it.
func Copy(ctx context.Context, s store.Scanner, w io.Writer, options Options) (Summary, error) {
	return Write(w, options.filled().Now(), Items(ctx, s, options))
}

// Items yields what a backup would hold. It is Instant, but refuses a catalog whose restore has not finished.
func Items(ctx context.Context, s store.Scanner, options Options) iter.Seq2[store.Item, error] {
	return func(yield func(store.Item, error) bool) {
		for stored, err := range Instant(ctx, s, options) {
			if err == nil && stored.Key() == item.HeaderKey && stored.Text("restoring") != "" {
				err = ErrUnfinished
			}
			if !yield(stored, err) || err != nil {
				return
			}
		}
	}
}

// Check judges whether the items of a backup agree with each other.
func Check(ctx context.Context, file io.ReadSeeker, summary Summary, progress func(string, int, int)) (integrity.Report, error) {
	if err := rewind(file); err != nil {
		return integrity.Report{}, err
	}
	return integrity.Check(ctx, Read(file), integrity.Options{Progress: func(_ string, done, _ int) {
		progress("Checking the backup", done, summary.Items)
	}})
}

func rewind(file io.Seeker) error {
	_, err := file.Seek(0, io.SeekStart)
	return err
}

// DefaultSkew allows for a clock that was set by a Date header, which has whole seconds.
const DefaultSkew = time.Second

// Options say how a store is copied.
type Options struct {
	// Now is the writers' clock, to within Skew. The default is this machine's.
	Now func() time.Time
	// Skew is DefaultSkew if zero. A copy of DynamoDB waits for twice as long.
	Skew time.Duration
	// Progress, if set, is called often. A total of 0 is not known.
	Progress func(stage string, done, total int)
}

func (o Options) filled() Options {
	if o.Now == nil {
		o.Now = time.Now
	}
	if o.Progress == nil {
		o.Progress = func(string, int, int) {}
	}
	o.Skew = cmp.Or(o.Skew, DefaultSkew)
	return o
}
