package custody

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

// Mark starts the UUID in the name of each metadata file that Serac writes, so the file of a
// commit that lost is not taken for another catalog's. Its first four bytes stand for the table's
// entry, which no other catalog has, and the rest for the epoch, which no restored copy has.
type Mark [6]byte

// MarkOf returns the mark of an entry's files in an epoch.
func MarkOf(entity string, epoch int64) (m Mark) {
	entry, copied := sha256.Sum256([]byte(entity)), sha256.Sum256(fmt.Appendf(nil, "%s#%d", entity, epoch))
	copy(m[:4], entry[:])
	copy(m[4:], copied[:])
	return m
}

// FileName returns the name of a metadata file with a new id, without its suffix.
func (m Mark) FileName(number uint64, id uuid.UUID) string {
	copy(id[:], m[:])
	return fmt.Sprintf("%05d-%s", number, id)
}

// On reports whether a file has the mark.
func (m Mark) On(file string) bool {
	_, other, ok := readName(file)
	return ok && other == m
}

// InAnyEpochOn reports whether a file has the entry's mark, from before a restore or after.
func (m Mark) InAnyEpochOn(file string) bool {
	_, other, ok := readName(file)
	return ok && [4]byte(other[:4]) == [4]byte(m[:4])
}

// readName splits a name of the usual form. One that Serac did not write has a random mark.
func readName(file string) (number int, m Mark, ok bool) {
	number = metadata.FileNumber(file)
	id, ok := metadata.FileUUID(file)
	return number, Mark(id[:len(m)]), ok && number >= 0
}

// NoteKind is a change that writes no metadata file, and that a restore must not forget.
type NoteKind string

// The kinds of notes.
const (
	// UndropNote and TakeoverNote say that an undrop, or a registration in its location, cancelled a table's purge.
	UndropNote   NoteKind = "undrop"
	TakeoverNote NoteKind = "takeover"
	// OverwriteNote says that another metadata file was registered over a table's current one.
	OverwriteNote NoteKind = "overwrite"
	// exportNote and adoptionNote are About an entry, and have a number as To. Only a Mark reads and writes them.
	exportNote   NoteKind = "export"
	adoptionNote NoteKind = "adoption"
)

// notePrefix hides a note from engines' orphan removal, and from Serac's.
const notePrefix = "_serac-"

// IsNote reports whether a file is one that Serac has left for a catalog to find.
func IsNote(file string) bool { return strings.HasPrefix(path.Base(file), notePrefix) }

// Note is what the name of an empty file beside a table's metadata says. It is written before
// its change, so after a crash there can be one whose change never landed.
type Note struct {
	Kind NoteKind
	// About is the DropKey of the drop, or the FileKey of the file, that the change undid.
	About string
	// To is the FileKey of the file that the table got.
	To string
}

// DropKey stands for one drop of an entry. A restore uses versions again, and the drop's id tells those apart.
func DropKey(entity string, version int64, dropID string) string {
	return noteKey(fmt.Sprintf("%s#%d#%s", entity, version, dropID))
}

// FileKey stands for a metadata file, however its folder is spelled.
func FileKey(file string) string { return noteKey(path.Base(file)) }

func noteKey(text string) string {
	digest := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", digest[:8])
}

// FileName returns a new name for the note's file.
func (n Note) FileName() string {
	return fmt.Sprintf("%s%s-%s-%s-%s", notePrefix, n.Kind, n.About, n.To, uuid.NewString())
}

// ReadNote reports false for a file that is no note of an undrop, a takeover or an overwrite.
func ReadNote(file string) (Note, bool) {
	if n := parseNote(file); n.Kind == UndropNote || n.Kind == TakeoverNote || n.Kind == OverwriteNote {
		return n, true
	}
	return Note{}, false
}

// parseNote returns the zero Note for any other file.
func parseNote(file string) Note {
	if rest, ok := strings.CutPrefix(path.Base(file), notePrefix); ok && strings.Count(rest, "-") >= 3 {
		parts := strings.Split(rest, "-")
		return Note{Kind: NoteKind(parts[0]), About: parts[1], To: parts[2]}
	}
	return Note{}
}

func (m Mark) entry() string { return hex.EncodeToString(m[:4]) }

// ExportNote returns a new name for the empty file that an entry's nth export leaves beside its
// metadata. A catalog that is restored to before the export has no other way to learn of it.
func (m Mark) ExportNote(n int64) string {
	return Note{exportNote, m.entry(), strconv.FormatInt(n, 10)}.FileName()
}

// AdoptionNote returns a new name for the empty file by which an entry tells the catalog that it
// was adopted from, if that is a Serac, before its first commit would.
func (m Mark) AdoptionNote(atMS int64) string {
	return Note{adoptionNote, m.entry(), strconv.FormatInt(atMS, 10)}.FileName()
}

// ExportOf returns which of the entry's exports left a file, or 0.
func (m Mark) ExportOf(file string) int64 { return m.numberIn(file, exportNote, true) }

// adoptedByAnother returns the time in another entry's AdoptionNote, or 0.
func (m Mark) adoptedByAnother(file string) int64 { return m.numberIn(file, adoptionNote, false) }

func (m Mark) numberIn(file string, kind NoteKind, own bool) int64 {
	note := parseNote(file)
	if note.Kind != kind || (note.About == m.entry()) != own {
		return 0
	}
	if n, err := strconv.ParseInt(note.To, 10, 64); err == nil {
		return n
	}
	return 0
}
