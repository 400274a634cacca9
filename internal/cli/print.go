package cli

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"text/tabwriter"
	"time"
	"unicode"
	"unicode/utf16"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"
)

// printer writes a command's result for a person, or as JSON.
type printer struct {
	out  io.Writer
	json bool
}

// printerOf returns the printer that --json, which every command inherits, asks for.
func printerOf(cmd *cobra.Command) printer {
	asJSON, _ := cmd.Flags().GetBool("json") // false if the command line could not be read
	return printer{cmd.OutOrStdout(), asJSON}
}

// show prints value as a line of JSON, or else the rows in columns.
func (p printer) show(value any, rows ...[]string) error {
	if p.json {
		line, err := json.Marshal(value, json.Deterministic(true))
		if err == nil {
			_, err = fmt.Fprintln(p.out, printableJSON(line))
		}
		return err
	}
	columns := tabwriter.NewWriter(p.out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = printable(cell)
		}
		fmt.Fprintln(columns, strings.Join(cells, "\t"))
	}
	return columns.Flush()
}

// doneUnless confirms a change, unless the call that made it returned an error.
func (p printer) doneUnless(err error, format string, args ...any) error {
	if err != nil {
		return err
	}
	message := fmt.Sprintf(format, args...)
	return p.show(map[string]string{"message": message}, []string{message})
}

// prose is rows of one cell each: sentences, where show would otherwise print columns.
type prose [][]string

func (p *prose) say(format string, args ...any) {
	*p = append(*p, []string{fmt.Sprintf(format, args...)})
}

// printable quotes text that could steer a terminal or break a column.
func printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// printableJSON escapes what JSON allows in a string, but could steer a terminal. The value stays the same.
func printableJSON(line []byte) string {
	var text strings.Builder
	for _, r := range string(line) {
		if r < unicode.MaxASCII || unicode.IsPrint(r) {
			text.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&text, `\u%04x`, unit)
		}
	}
	return text.String()
}

// list is one cell that holds several values.
func list(values []string) string {
	if len(values) == 0 {
		return "-"
	}
	return strings.Join(values, ", ")
}

// alternatives is words for a sentence: "table, view or function".
func alternatives(words []string) string {
	if last := len(words) - 1; last > 0 {
		return list(words[:last]) + " or " + words[last]
	}
	return list(words)
}

var plainWord = regexp.MustCompile(`^[\w%+,./:=@-]+$`)

// shellWord makes text one argument of a command that a person may paste.
func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

const (
	// barInterval looks smooth, and lineInterval keeps a log short.
	barInterval  = 100 * time.Millisecond
	lineInterval = 5 * time.Second
	barWidth     = 30
	// clearLine returns to the start of a terminal's line and empties it.
	clearLine = "\r\x1b[K"
)

// progress shows how far long work has come: as a bar on a terminal, and as an
// occasional line anywhere else. Quick work shows nothing. It is safe for concurrent use.
type progress struct {
	out      io.Writer
	terminal bool
	now      func() time.Time

	mu    sync.Mutex
	shown time.Time
	drawn bool
}

// newProgress returns a progress that writes to out, which should be standard error.
func newProgress(out io.Writer) *progress {
	return &progress{out: out, terminal: isTerminal(out) && os.Getenv("TERM") != "dumb", now: time.Now, shown: time.Now()}
}

// update may be called for every step. A total of 0 is not known.
func (p *progress) update(stage string, done, total int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	interval, now := lineInterval, p.now()
	if p.terminal {
		interval = barInterval
	}
	if now.Sub(p.shown) < interval {
		return
	}
	p.shown = now
	text := fmt.Sprintf("%s: %d", stage, done)
	if total > 0 {
		text += fmt.Sprintf(" of %d", total)
	}
	if !p.terminal {
		fmt.Fprintln(p.out, text)
		return
	}
	if total > 0 {
		filled := barWidth * min(done, total) / total
		text = "[" + strings.Repeat("=", filled) + strings.Repeat(" ", barWidth-filled) + "] " + text
	}
	fmt.Fprint(p.out, clearLine, text)
	p.drawn = true
}

// finish takes the bar away, so that the result starts on an empty line.
func (p *progress) finish() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn {
		fmt.Fprint(p.out, clearLine)
		p.drawn = false
	}
}
