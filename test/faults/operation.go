package faults

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/maintenance"
	"github.com/serac-catalog/serac/test/rig"
)

// kind is a kind of operation.
type kind struct {
	name   string
	weight int
	// play does one operation through client.do, and any that lead up to it.
	play func(*client)
}

var kinds []kind

// operation is one thing that a client wants, however often it sends it.
type operation struct {
	// id is unique in a run, and is what the operation leaves in a table.
	id    int
	kind  string
	about string
	// names are the tables that it touches.
	names        []name
	method, path string
	body         rig.Object
	// model applies the operation to a copy of the state, which is kept only on success.
	// It is nil for the table under maintenance, which the model leaves out.
	model func(*state) verdict
	// job, if set, runs on an instance in place of a request.
	job func(context.Context, *catalog.Call) (maintenance.Result, error)
	// calm spares all its sendings all faults.
	calm bool
	// slowDeletes stalls each of its deletions, even so.
	slowDeletes bool
	// keyless says that its route keeps no receipts.
	keyless bool
	// mayIdle says that it can succeed without making a version.
	mayIdle bool
	// records is how many versions of tables and namespaces it makes.
	records int
	// marks says that its id stays in each table that it changes.
	marks bool
	// resendable says that it adds a snapshot, so that Java may send it again without a key.
	resendable bool
	// adds is set for a snapshot of the table whose appends are rebased.
	adds *addition

	key      string
	sendings []*sending
}

// sending is one request.
type sending struct {
	id   int
	op   *operation
	slot int
	// calm spares it all faults.
	calm   bool
	outage *outage
	script script
	// called and returned count from the start of the run.
	called, returned time.Duration
	answer
	trace []step
}

func (s *sending) requestID() string { return "request-" + strconv.Itoa(s.id) }

// answer is what a client was told.
type answer struct {
	// status is 0 if the instance died.
	status    int
	errorType string
	// outOfTime marks the refusal that needs no cause in the catalog's state.
	outOfTime bool
	// swept marks the refusal of one who meets a sweep's lease.
	swept    bool
	location string
	table    *table
}

func (a answer) succeeded() bool { return a.status/100 == 2 }

// refused says that the client may delete its files, which some do on a 503 too.
func (a answer) refused() bool { return a.status/100 == 4 || a.status == http.StatusServiceUnavailable }

func (a answer) unknown() bool { return !a.succeeded() && !a.refused() }

func (a answer) outcome() string {
	if a.status == 0 {
		return noAnswer
	}
	return strings.TrimSpace(fmt.Sprint(a.status, " ", a.errorType))
}

func readAnswer(reply *httptest.ResponseRecorder) (answer, error) {
	a := answer{status: reply.Code}
	if reply.Body.Len() == 0 {
		return a, nil
	}
	var body struct {
		rig.Table
		Error struct{ Type, Message string }
	}
	if err := json.Unmarshal(reply.Body.Bytes(), &body); err != nil {
		return a, fmt.Errorf("the reply %q: %w", reply.Body, err)
	}
	a.errorType, a.outOfTime = body.Error.Type, strings.Contains(body.Error.Message, "Nothing was changed; try again")
	a.swept, a.location = strings.Contains(body.Error.Message, "is deleting files"), body.MetadataLocation
	var raw struct{ Metadata json.RawMessage }
	if _ = json.Unmarshal(reply.Body.Bytes(), &raw); raw.Metadata == nil { // it has just been read
		return a, nil
	}
	if body.Metadata.UUID == "" {
		var view struct {
			UUID string `json:"view-uuid"`
		}
		_ = json.Unmarshal(raw.Metadata, &view)
		body.Metadata.UUID = view.UUID
	}
	a.table = newTable(body.Table)
	a.table.metadata = raw.Metadata
	return a, nil
}

// table is a state that a client has seen, of a table, a view or a function.
type table struct {
	rig.Table
	content
	metadata []byte
}

// The properties by which operations leave their numbers.
const (
	bornProperty = "born"
	markPrefix   = "mark-"
)

func newTable(t rig.Table) *table {
	var snapshots, properties []int
	for _, s := range t.Metadata.Snapshots {
		snapshots = append(snapshots, int(s.ID))
	}
	for key := range t.Metadata.Properties {
		if id, err := strconv.Atoi(strings.TrimPrefix(key, markPrefix)); err == nil {
			properties = append(properties, id)
		}
	}
	born, _ := strconv.Atoi(t.Metadata.Properties[bornProperty]) // 0 matches no table of the model
	return &table{Table: t, content: content{
		born: born, main: int(t.Metadata.Refs["main"].ID), sequence: int(t.Metadata.LastSequenceNumber),
		snapshots: listOf(snapshots), properties: listOf(properties),
	}}
}

func (s *sending) String() string {
	text := fmt.Sprintf("request %d, %.6f to %.6f s, instance %d: #%d %s %s", s.id, s.called.Seconds(), s.returned.Seconds(), s.slot, s.op.id, s.op.kind, s.op.about)
	if s.op.key != "" {
		text += ", with a key"
	}
	if text += " -> " + s.outcome(); s.outOfTime {
		text += " (out of time)"
	}
	if s.table != nil {
		text += " " + randomNumbers.ReplaceAllLiteralString(s.table.String(), "*")
	}
	return text
}

// calls returns the trace. Parallel calls are noted in any order, so it sorts them.
func (s *sending) calls() []string {
	steps := slices.Clone(s.trace)
	slices.SortFunc(steps, func(a, b step) int {
		if a.at != b.at {
			return int(a.at - b.at)
		}
		return strings.Compare(a.subject, b.subject)
	})
	lines := make([]string, len(steps))
	for i, step := range steps {
		lines[i] = step.String()
	}
	return lines
}
