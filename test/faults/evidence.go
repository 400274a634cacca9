package faults

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"path"
	"slices"
	"strings"
	"time"

	iceio "github.com/apache/iceberg-go/io"

	"github.com/serac-catalog/serac/internal/catalog"
	catalogitem "github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/events/delivery"
	"github.com/serac-catalog/serac/internal/events/event"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/recovery/integrity"
	"github.com/serac-catalog/serac/internal/store"
	"github.com/serac-catalog/serac/test/rig"
)

// evidence is a run that is over: what the clients were told, and what the stores hold.
type evidence struct {
	operations []*operation
	sendings   []*sending
	tally      tally
	// entities holds each one's journal, in the order of versions.
	entities map[string][]journal.Record
	// wrote holds the records that bear each request's id, but for those of tables that it displaced.
	wrote    map[*sending][]journal.Record
	requests map[string]*sending
	pointers []pointer
	// files holds the metadata that pointers and records name, and unreadable why it does not.
	files      map[string]content
	unreadable map[string]error
	events     []event.Event
	integrity  integrity.Report
	// losses and litter are the faults found in the files of the table under maintenance.
	losses []loss
	litter []string
	// replayed holds the faults found in the versions of a table whose appends are rebased, by invariant.
	replayed map[string][]loss
	// handed holds the appends that were handed over and have landed, and unended those that have no outcome.
	handed, unended []catalogitem.HandedAppend
	// lost holds what the ledger of a lake has found, by invariant, and readings the scans to make of copies.
	lost     map[string][]loss
	readings []reading
	copies   iceio.IO
}

type pointer struct {
	ID       string `dynamodbav:"id"`
	Name     string `dynamodbav:"name"`
	Version  int64  `dynamodbav:"version"`
	Location string `dynamodbav:"metadata_location"`
}

// subscribe opens a destination for events. What it returns has them delivered.
func (w *world) subscribe(c *catalog.Catalog) func() []event.Event {
	var events []event.Event
	follower, err := delivery.Open(w.context(),
		delivery.Source{Feed: w.feed, Warehouses: c.DB.Warehouses, Store: w.items, Log: slog.New(slog.DiscardHandler)},
		delivery.Destination{Identity: "faults", Batch: 10, Send: func(_ context.Context, batch []event.Event) error {
			events = append(events, batch...)
			return nil
		}})
	rig.Must(w.t, err)
	return func() []event.Event {
		// The clock moves only once the follower has caught up, and waits.
		ctx, cancel := context.WithTimeout(w.context(), time.Millisecond)
		defer cancel()
		follower.Run(ctx)
		return events
	}
}

func (w *world) gather(events []event.Event) *evidence {
	e := &evidence{
		operations: w.operations, sendings: w.sendings, tally: w.tally, events: events, losses: w.kept.losses, litter: w.kept.litter,
		entities: map[string][]journal.Record{}, wrote: map[*sending][]journal.Record{}, requests: map[string]*sending{},
		files: map[string]content{}, unreadable: map[string]error{}, replayed: map[string][]loss{},
	}
	for _, s := range w.sendings {
		e.requests[s.requestID()] = s
	}
	for item, err := range w.items.Scan(w.context()) {
		rig.Must(w.t, err)
		rig.Must(w.t, e.add(item))
	}
	for _, records := range e.entities {
		slices.SortFunc(records, func(a, b journal.Record) int { return cmp.Compare(a.Version, b.Version) })
		for _, r := range records {
			w.read(e, r.MetadataLocation)
		}
	}
	for _, p := range e.pointers {
		w.read(e, p.Location)
	}
	var err error
	e.integrity, err = integrity.Check(w.context(), w.items.Scan(w.context()), integrity.Options{Objects: w.files})
	rig.Must(w.t, err)
	if w.rebased {
		w.replayKept(e)
	}
	if w.hasLake {
		e.lost, e.readings, e.copies = w.ledger.losses, w.ledger.readings, w.copiesForScans()
	}
	e.count()
	return e
}

func (e *evidence) add(item store.Item) error {
	switch kind, _, _ := strings.Cut(item.Key().Partition, "#"); kind {
	case "pointer":
		e.pointers = append(e.pointers, pointer{})
		return item.Decode(&e.pointers[len(e.pointers)-1])
	case "line":
		return e.addWaiter(item)
	case "fence":
		e.tally[fences]++
	case "journal":
		var r journal.Record
		if err := item.Decode(&r); err != nil {
			return err
		}
		s := e.requests[r.RequestID]
		if s == nil {
			return fmt.Errorf("no client sent the request of the record %+v", r)
		}
		if e.entities[r.Entity] = append(e.entities[r.Entity], r); r.Action != journal.Forfeited {
			e.wrote[s] = append(e.wrote[s], r)
		}
	}
	return nil
}

func (w *world) read(e *evidence, location string) {
	if _, done := e.files[location]; done || location == "" {
		return
	}
	var (
		t    rig.Table
		text []byte
	)
	at, err := objects.Parse(location)
	if err == nil {
		text, err = w.files.Get(w.context(), at, metadata.MaxFileBytes)
	}
	if err == nil {
		err = json.Unmarshal(text, &t.Metadata)
	}
	// In a lake, versions that the table no longer leads to are orphans. The ledger judges the others.
	if err != nil && w.hasLake && w.ledger.swept[path.Base(location)] {
		return
	}
	if err != nil {
		e.unreadable[location] = err
		return
	}
	e.files[location] = newTable(t).content
}

// landings returns the sendings of an operation that changed something.
func (e *evidence) landings(op *operation) []*sending {
	return slices.DeleteFunc(slices.Clone(op.sendings), func(s *sending) bool { return len(e.wrote[s]) == 0 })
}
