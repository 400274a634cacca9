//go:build integration

package bench

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// tableHead is what an append needs of a table.
type tableHead struct {
	uuid, location string
	sequence       int64
	// current is zero for a table without snapshots.
	current struct {
		ID      int64  `json:"snapshot-id"`
		List    string `json:"manifest-list"`
		Summary struct {
			Files int64 `json:"total-data-files,string"`
			Rows  int64 `json:"total-records,string"`
			Bytes int64 `json:"total-files-size,string"`
		} `json:"summary"`
	}
}

// currentID is as JSON has it.
func (h *tableHead) currentID() string {
	if h.current.List == "" {
		return "null"
	}
	return strconv.FormatInt(h.current.ID, 10)
}

// scan reads the reply to a load, and parses none of it but the current snapshot. It needs JSON
// without spaces, and manifest lists that are named for their snapshots, as Java's and Serac's are.
func (h *tableHead) scan(reply []byte) error {
	h.uuid, h.location = valueOf(reply, "table-uuid"), valueOf(reply, "location")
	sequence, err := strconv.ParseInt(valueOf(reply, "last-sequence-number"), 10, 64)
	if err != nil || sequence == 0 {
		return err
	}
	h.sequence = sequence
	id := valueOf(reply, "current-snapshot-id")
	inside := bytes.Index(reply, []byte("/snap-"+id+"-"))
	if inside < 0 {
		return fmt.Errorf("no manifest list is named for the snapshot %q", id)
	}
	start := inside
	for start > 0 && (reply[start] != '{' || reply[start-1] == ':') {
		start--
	}
	if err := json.UnmarshalDecode(jsontext.NewDecoder(bytes.NewBuffer(reply[start:])), &h.current); err != nil {
		return err
	}
	if h.currentID() != id {
		return fmt.Errorf("found the snapshot %s in place of %s", h.currentID(), id)
	}
	return nil
}

// valueOf returns the first number or plain string of a name.
func valueOf(document []byte, name string) string {
	// A search is much faster if it does not start with a quote, of which JSON is full.
	needle := []byte(name + `":`)
	for {
		before, after, found := bytes.Cut(document, needle)
		if !found {
			return ""
		}
		if bytes.HasSuffix(before, []byte(`"`)) {
			return string(bytes.Trim(after[:max(0, bytes.IndexAny(after, ",}"))], `"`))
		}
		document = after
	}
}
