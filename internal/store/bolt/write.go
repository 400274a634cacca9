package bolt

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"math/big"
	"time"

	"go.etcd.io/bbolt"

	"github.com/serac-catalog/serac/internal/store"
)

// write is a transaction that waits for a commit.
type write struct {
	ctx     context.Context
	actions []store.Action
	result  chan error
}

// Write implements store.Store. Transactions that arrive during one commit share
// the next, so many writers pay for one sync and a lone writer waits for nobody.
func (s *Store) Write(ctx context.Context, tx store.Transaction) error {
	if err := tx.Validate(); err != nil {
		return err
	}
	w := &write{ctx: ctx, actions: tx.Actions, result: make(chan error, 1)}
	s.mu.Lock()
	s.waiting = append(s.waiting, w)
	s.mu.Unlock()

	select {
	case err := <-w.result:
		return err
	case s.leader <- struct{}{}:
		s.lead(w)
		return <-w.result
	}
}

// lead commits every waiting write, unless the previous leader has already committed own.
func (s *Store) lead(own *write) {
	defer func() { <-s.leader }()
	if len(own.result) > 0 {
		return
	}
	s.mu.Lock()
	group := s.waiting
	s.waiting = nil
	s.mu.Unlock()

	refusals := make([]error, len(group))
	// bbolt panics on a damaged file, and the followers need an answer then too.
	failure := store.ErrInDoubt
	defer func() {
		for i, w := range group {
			switch {
			case refusals[i] == nil:
				w.result <- failure
			case failure == nil:
				w.result <- refusals[i]
			default:
				// The refusal may rest on a write of this group that never landed.
				w.result <- fmt.Errorf("write items: not applied, in a commit that failed: %s", failure.Error())
			}
		}
	}()
	failure = s.update(func(tx *bbolt.Tx) (dirty bool, err error) {
		for i, w := range group {
			var changes []change
			refusals[i] = w.ctx.Err()
			if refusals[i] == nil {
				changes, refusals[i] = plan(tx, w.actions)
			}
			for _, c := range changes {
				if err := c.apply(tx); err != nil {
					return false, err
				}
				dirty = true
			}
		}
		return dirty, nil
	})
}

// update runs edit and commits if it changed anything. The caller holds s.leader.
func (s *Store) update(edit func(*bbolt.Tx) (dirty bool, err error)) error {
	tx, err := s.db.Begin(true)
	if err != nil {
		return fmt.Errorf("write items: %w", err)
	}
	defer func() { _ = tx.Rollback() }() // It fails only once the transaction is over.

	sequence := tx.Bucket(sequenceBucket)
	before := sequence.Sequence()
	dirty, err := edit(tx)
	if err != nil {
		return fmt.Errorf("write items: %w", err)
	}
	if !dirty {
		return nil
	}
	if sequence.Sequence() != before {
		defer s.announce()
	}
	f := &flush{id: tx.ID(), done: make(chan struct{})}
	s.flushing.Store(f)
	defer close(f.done)
	if err := tx.Commit(); err != nil {
		return fmt.Errorf("%w: %w", store.ErrInDoubt, err)
	}
	return nil
}

// expireBatch bounds the deletions of one commit, for which writers have to wait.
const expireBatch = 500

// Expire deletes the items whose expiry is before now, and returns their number.
func (s *Store) Expire(ctx context.Context, now time.Time) (int, error) {
	total := 0
	for ctx.Err() == nil {
		n, err := s.expireSome(uint64(max(now.Unix(), 0)))
		if err != nil {
			return total, err
		}
		total += n
		if n < expireBatch {
			return total, nil
		}
	}
	return total, ctx.Err()
}

func (s *Store) expireSome(now uint64) (int, error) {
	s.leader <- struct{}{}
	defer func() { <-s.leader }()
	var keys [][]byte
	err := s.update(func(tx *bbolt.Tx) (bool, error) {
		cursor := tx.Bucket(expiryBucket).Cursor()
		entry, _ := cursor.First()
		for ; entry != nil && len(keys) < expireBatch && binary.BigEndian.Uint64(entry) < now; entry, _ = cursor.Next() {
			keys = append(keys, bytes.Clone(entry[orderedBytes:]))
		}
		for _, key := range keys {
			old, err := load(tx, key)
			if err != nil {
				return false, err
			}
			if err := (change{key: key, old: old}).apply(tx); err != nil {
				return false, err
			}
		}
		return len(keys) > 0, nil
	})
	return len(keys), err
}

// expiryEntry returns an item's key in the expiry index, or nil if it never
// expires. As in DynamoDB, that goes for 0 and for a value that is no number.
func expiryEntry(key []byte, item store.Item) []byte {
	expiry := number(item[store.ExpiryAttribute])
	if expiry == nil || expiry.Sign() <= 0 {
		return nil
	}
	second := new(big.Int).Quo(expiry.Num(), expiry.Denom())
	if !second.IsUint64() {
		return nil
	}
	return append(ordered(second.Uint64()), key...)
}
