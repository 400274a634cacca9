package custody

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/objects"
)

// maxAround is about 20 seconds of listing on S3, so that a huge table still gets its clean-up.
const maxAround = 200_000

// Search looks for a metadata file that another catalog wrote for a table. It goes by names and
// contents, never by a file's time in the storage, which a copy changes.
type Search struct {
	Table *metadata.Table
	// MetadataLocation is the table's current file.
	MetadataLocation string
	Mark             Mark
	// ConsentMS is Consent.AtMS, and JudgedMS is Consent.JudgedMS.
	ConsentMS, JudgedMS int64
	Files               objects.Store
	// CreatedMS is when the table came into the catalog.
	CreatedMS int64
	// Exports is how many of the table's exports the catalog knows of.
	Exports int64
	// Folders are listed, and Also are metadata files that were seen elsewhere.
	Folders, Also []objects.Location
	// Around are listed as far as maxAround, for a writer that has moved its metadata folder.
	Around []objects.Location
	// Journal yields the table's records, newest first.
	Journal iter.Seq2[journal.Record, error]
	// Cleared is that of the last search's finding.
	Cleared string
}

// Finding is the result of a search.
type Finding struct {
	// File is the other catalog's, or the note of its adoption, or of an export that a restore forgot, or "".
	File string
	// Cleared stands for the files without the mark that turned out to be harmless. While
	// they stay the same, the next search reads none of them.
	Cleared string
}

// Run costs only the listing for a table whose files all have the mark or are in its log.
func (s Search) Run(ctx context.Context) (Finding, error) {
	suspects, note, err := s.list(ctx)
	if note != "" || err != nil {
		return Finding{File: note}, err
	}
	h := &history{Search: s, suspects: suspects, versions: map[objects.Location]bool{}, reached: map[Mark]int{}}
	current, err := readOutline(s.Table.JSON())
	if err != nil {
		return Finding{}, err
	}
	h.sinceMS = current.UpdatedMS
	h.add(s.MetadataLocation, current.UpdatedMS)
	h.addLog(current)
	cleared := digest(h.left())
	if cleared == "" || cleared == s.Cleared {
		return Finding{Cleared: s.Cleared}, nil
	}
	if err := h.complete(ctx); err != nil {
		return Finding{}, err
	}
	return h.judge(ctx, cleared)
}

// list also returns the note of an export or an adoption that the catalog does not know of.
func (s Search) list(ctx context.Context) (suspects map[objects.Location]bool, note string, _ error) {
	suspects = map[objects.Location]bool{}
	consider := func(at objects.Location) {
		if n := s.Mark.ExportOf(at.Path); n > s.Exports {
			note, s.Exports = at.String(), n
		}
		if note == "" && s.Mark.adoptedByAnother(at.Path) > max(s.ConsentMS, s.CreatedMS) {
			note = at.String()
		}
		if metadata.IsFileName(at.Path) && !s.Mark.On(at.Path) {
			suspects[at] = true
		}
	}
	for _, at := range s.Also {
		consider(at)
	}
	for _, folder := range s.Folders {
		for entry, err := range s.Files.List(ctx, folder) {
			if err != nil {
				return nil, "", err
			}
			consider(entry.At)
		}
	}
	listed := 0
	for _, folder := range s.Around {
		for entry, err := range s.Files.List(ctx, folder) {
			listed++
			if err != nil || listed > maxAround {
				return suspects, note, err
			}
			consider(entry.At)
		}
	}
	return suspects, note, nil
}

func digest(files []objects.Location) string {
	if len(files) == 0 {
		return ""
	}
	hash := sha256.New()
	for _, at := range files {
		hash.Write([]byte(at.String() + "\n"))
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// history gathers the files that have been versions of the table, and so are no suspects.
type history struct {
	Search
	suspects, versions map[objects.Location]bool
	// oldest is the earliest of the versions. They are complete from sinceMS on.
	oldest  objects.Location
	sinceMS int64
	// reached is the highest number among the versions that have a mark.
	reached map[Mark]int
}

func (h *history) add(file string, atMS int64) {
	at, err := objects.Parse(file)
	if err != nil {
		return
	}
	h.versions[at] = true
	delete(h.suspects, at)
	if number, mark, ok := readName(file); ok {
		h.reached[mark] = max(h.reached[mark], number)
	}
	if atMS <= h.sinceMS {
		h.oldest, h.sinceMS = at, atMS
	}
}

func (h *history) addLog(o outline) {
	for _, earlier := range slices.Backward(o.Log) {
		h.add(earlier.File, earlier.AtMS)
	}
}

// left returns the suspects, with later versions first.
func (h *history) left() []objects.Location {
	return slices.SortedFunc(maps.Keys(h.suspects), func(a, b objects.Location) int { return strings.Compare(b.String(), a.String()) })
}

// complete goes back through the journal, and from its end through the logs of earlier files.
func (h *history) complete(ctx context.Context) error {
	for r, err := range h.Journal {
		if err != nil || len(h.suspects) == 0 {
			return err
		}
		h.add(r.MetadataLocation, r.AtMS)
		h.add(r.OldMetadataLocation, r.AtMS)
	}
	for read := map[objects.Location]bool{}; len(h.suspects) > 0 && !read[h.oldest]; {
		read[h.oldest] = true
		o, _, err := h.read(ctx, h.oldest)
		if err != nil {
			return err
		}
		h.addLog(o)
	}
	return nil
}

// judge reads the suspects that are left.
func (h *history) judge(ctx context.Context, cleared string) (Finding, error) {
	for _, at := range h.left() {
		// Its writer went on to a version of that number, so this is of a commit that lost.
		if number, mark, ok := readName(at.Path); !h.suspects[at] || (ok && number > 0 && h.reached[mark] >= number) {
			continue
		}
		o, whole, err := h.read(ctx, at)
		switch {
		case err != nil:
			return Finding{}, err
		case !whole:
			cleared = h.Cleared // it may be half written, so the next search reads it again
			continue
		case o.UpdatedMS <= h.JudgedMS && h.Mark.InAnyEpochOn(at.Path):
		case h.isOtherWriters(o):
			return Finding{File: at.String()}, nil
		}
		// What came before a file that predates the consent does so too.
		if o.UpdatedMS <= h.ConsentMS {
			for _, earlier := range o.Log {
				at, _ := objects.Parse(earlier.File)
				delete(h.suspects, at)
			}
		}
	}
	return Finding{Cleared: cleared}, nil
}

func (h *history) isOtherWriters(o outline) bool {
	if !strings.EqualFold(o.UUID, h.Table.UUID()) || len(o.Log) == 0 || o.UpdatedMS <= h.ConsentMS {
		return false
	}
	// The other catalog can have gone so far that its log has none of the versions.
	return o.UpdatedMS > h.sinceMS || slices.ContainsFunc(o.Log, func(earlier logEntry) bool {
		at, _ := objects.Parse(earlier.File)
		return h.versions[at]
	})
}

// read reports a file that is missing, out of bounds or damaged as not whole.
func (h *history) read(ctx context.Context, at objects.Location) (_ outline, whole bool, _ error) {
	content, err := h.Files.Get(ctx, at, metadata.MaxFileBytes)
	if errors.Is(err, objects.ErrNotFound) || errors.Is(err, objects.ErrTooLarge) || errors.Is(err, objects.ErrOutside) {
		return outline{}, false, nil
	}
	if err != nil {
		return outline{}, false, err
	}
	o, damage := readOutline(content)
	return o, damage == nil, nil
}

// outline is as much of a metadata file as says whose it is. Another catalog can write what Serac would not take in.
type outline struct {
	UUID      string     `json:"table-uuid"`
	UpdatedMS int64      `json:"last-updated-ms"`
	Log       []logEntry `json:"metadata-log"`
}

type logEntry struct {
	File string `json:"metadata-file"`
	AtMS int64  `json:"timestamp-ms"`
}

func readOutline(file []byte) (o outline, _ error) {
	content, err := metadata.Unpack(file)
	if err != nil {
		return o, err
	}
	err = json.Unmarshal(content, &o, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	return o, err
}
