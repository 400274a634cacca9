// Package phrase writes numbers and users' names the way that sentences for people need them.
//
// It may import nothing else of Serac.
package phrase

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
	"github.com/dustin/go-humanize"
)

// maxNameRunes leaves room in a sentence for what it says about the name.
const maxNameRunes = 200

// Number groups digits in threes: 12,345.
func Number(n int64) string { return humanize.Comma(n) }

// Count is a number and a noun whose plural takes an s: "1 row", "1,200 rows".
func Count[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(int64(n)) + " " + noun
}

// Bytes is a size in binary units, with a decimal below ten: "512 B", "1.5 KiB", "128 MiB".
// It is not humanize.IBytes, which writes "1.0 MiB" and "1024 KiB" where this writes "1 MiB".
func Bytes(n int64) string {
	units := []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"}
	size := float64(n)
	for ; size >= 1023.5; size /= 1024 {
		units = units[1:]
	}
	if size >= 10 {
		return fmt.Sprintf("%.0f %s", size, units[0])
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", size), ".0") + " " + units[0]
}

// Quoted is text in quotes, cut short if it is long, with everything unprintable escaped.
func Quoted(text string) string {
	runes := 0
	for i := range text {
		runes++
		if runes > maxNameRunes {
			return strconv.Quote(text[:i]) + "…"
		}
	}
	return strconv.Quote(text)
}

// Name is Quoted, but leaves one plain word as it is.
func Name(text string) string {
	if quoted := Quoted(text); text == "" || quoted != `"`+text+`"` || strings.ContainsAny(text, " ,") {
		return quoted
	}
	return text
}

// Nearest returns the name that text is most likely a misspelling of, and the number of edits
// between the two. Letter case, spaces and punctuation do not count, and names that begin with text come first.
func Nearest(text string, names []string) (nearest string, edits int) {
	text, edits = Letters(text), math.MaxInt
	text = text[:min(len(text), maxNameRunes)]
	if longer := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasPrefix(Letters(name), text) }); len(longer) > 0 {
		names = longer
	}
	for _, name := range names {
		if n := levenshtein.ComputeDistance(text, Letters(name)); n < edits {
			nearest, edits = name, n
		}
	}
	return nearest, edits
}

// Letters returns only the letters and digits of a name, in lower case.
func Letters(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}
