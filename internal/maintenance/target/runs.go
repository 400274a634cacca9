package target

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/v1"

	"github.com/serac-catalog/serac/internal/catalog"
	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/store"
)

const (
	// MaxCheckpointBytes leaves room in an item of 400 KB.
	MaxCheckpointBytes = 300 << 10
	// maxRunTextBytes bounds an error, which can quote what a client wrote.
	maxRunTextBytes = 4000
)

// LoadCheckpoint decodes a job's checkpoint into v, if there is one.
func (t *Table) LoadCheckpoint(ctx context.Context, job string, v any) (found bool, err error) {
	return ReadCheckpoint(ctx, t.call.DB, t.Pointer, job, v)
}

// LoadCheckpoint decodes into v what a job had left to do when the table was dropped, if anything.
func (p *Purge) LoadCheckpoint(ctx context.Context, job string, v any) (found bool, err error) {
	return ReadCheckpoint(ctx, p.call.DB, p.call.DB.Describe(&p.tombstone.Pointer), job, v)
}

// ReadCheckpoint is LoadCheckpoint for those who only watch. They authorize it themselves.
func ReadCheckpoint(ctx context.Context, db *state.DB, p state.PointerInfo, job string, v any) (found bool, err error) {
	var saved item.Checkpoint
	stored, err := db.Read(ctx, db.Keys.Checkpoint(p.EntityID, job), &saved)
	if stored == nil || err != nil || saved.Epoch != p.Epoch {
		return false, err
	}
	return true, json.Unmarshal([]byte(saved.JSON), v)
}

// SaveCheckpoint replaces a job's checkpoint with v's JSON, or with nil removes it.
func (t *Table) SaveCheckpoint(ctx context.Context, job string, v any) error {
	return t.SaveCheckpointFor(ctx, job, v, 0)
}

// SaveCheckpointFor is SaveCheckpoint for one that must last a given time, on top of the journal's retention.
func (t *Table) SaveCheckpointFor(ctx context.Context, job string, v any, life time.Duration) error {
	action := store.Action{Verb: store.Delete, Key: t.call.DB.Keys.Checkpoint(t.pointer.ID, job)}
	if v != nil {
		text, err := json.Marshal(v)
		if err != nil {
			return err
		}
		if len(text) > MaxCheckpointBytes {
			return fmt.Errorf("the checkpoint of %s takes %d bytes, and the limit is %d", job, len(text), MaxCheckpointBytes)
		}
		action.Verb = store.Put
		expires := t.call.DB.Config.Now().Add(max(t.call.DB.Config.JournalRetention, state.DefaultJournalRetention)).Add(life)
		action.Item, err = store.Encode(item.Checkpoint{JSON: string(text), Epoch: t.Pointer.Epoch, Expires: expires.Unix()})
		if err != nil {
			return err
		}
	}
	return t.call.DB.WriteOne(ctx, action)
}

// Record makes a run a version of the table, and so an event. A copy goes where control.Runs finds it
// without reading through every commit.
func (t *Table) Record(ctx context.Context, run journal.Run) error {
	run.Skipped, run.Error = boundRunText(run.Skipped), boundRunText(run.Error)
	_, err := t.apply(ctx, t.call, func(ch *catalog.Change, p *item.Pointer, _ *metadata.Table) error {
		run.FinishedMS, run.By = ch.Tx.Now.UnixMilli(), ch.Auth.Caller.Principal
		r := p.Next(journal.Maintained)
		r.Run = &run
		ch.Tx.Record(r)
		version, err := store.Marshal(map[string]int64{"version": r.Version})
		if err != nil {
			return err
		}
		ch.Tx.AddVersioned(store.Action{Verb: store.Update, Key: ch.DB.Keys.Pointer(p.Kind, p.Ident()), Item: version, If: p.Unchanged()})
		stored, err := store.Encode(item.Run{Run: run, Expires: ch.Tx.Now.Add(ch.DB.Config.JournalRetention).Unix()})
		key := ch.DB.Keys.Run(p.ID, r.Version)
		ch.Tx.AddVersioned(store.Action{Verb: store.Put, Key: key, Item: stored})
		return err
	})
	return err
}

func boundRunText(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), maxRunTextBytes)], "")
}
