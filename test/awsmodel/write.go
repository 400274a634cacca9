package awsmodel

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/serac-catalog/serac/internal/store"
)

var errConflict = fmt.Errorf("%w: another transaction holds one of the items", store.ErrBusy)

// change is what one action does to its item.
type change struct {
	store.Action
	partition *partition
	old, new  entry
}

// Write implements store.Store. A transaction holds its items, also those that it only checks,
// for all of its delay, and shows at the end of it. One whose caller gives up meanwhile still lands.
func (t *Table) Write(ctx context.Context, tx store.Transaction) error {
	if err := tx.Validate(); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	due := t.begin("TransactWriteItems", transactionDelay(len(tx.Actions)))
	changes, refused := t.prepare(tx.Actions)
	gaveUp := t.await(ctx, due)
	if refused == nil {
		t.commit(changes)
	}
	if gaveUp != nil {
		return fmt.Errorf("%w: %w", store.ErrInDoubt, gaveUp)
	}
	return refused
}

// prepare bills a transaction, and holds its items unless it is refused.
func (t *Table) prepare(actions []store.Action) ([]change, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	changes := make([]change, len(actions))
	var failed []int
	var invalid error
	for i, action := range actions {
		p := partitionIn(t.partitions, action.Key.Partition)
		old := p.get(action.Key.Sort)
		if !holds(action.If, old.item) {
			failed = append(failed, i)
		}
		item, err := applied(action, old.item)
		if err != nil {
			invalid = fmt.Errorf("action %d: %w", i, err)
		}
		changes[i] = change{action, p, old, entry{action.Key.Sort, item, item.Size()}}
	}
	if err := t.chargeWrite(changes); err != nil {
		return nil, err
	}
	switch {
	case slices.ContainsFunc(actions, func(a store.Action) bool { return t.inFlight[a.Key] }):
		t.usage.Conflicts++
		return nil, errConflict
	case failed != nil:
		return nil, &store.ConditionError{Failed: failed}
	case invalid != nil:
		return nil, invalid
	}
	for _, action := range actions {
		t.inFlight[action.Key] = true
	}
	return changes, nil
}

// chargeWrite bills a transaction, or throttles it. Each item costs twice, to prepare and to
// commit, and does so also if the transaction is then cancelled.
func (t *Table) chargeWrite(changes []change) error {
	limited := !t.instant.Load()
	if limited && slices.ContainsFunc(changes, func(c change) bool { return c.partition.writes.full(maxWriteUnits) }) {
		t.usage.Throttles++
		return errThrottled
	}
	for _, c := range changes {
		n := 2 * units(max(c.old.size, c.new.size), writeUnitBytes)
		t.usage.WriteUnits += n
		if limited {
			c.partition.writes.use(n, c.partition.name, &t.usage.MostWritten)
		}
	}
	return nil
}

func (t *Table) commit(changes []change) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range changes {
		delete(t.inFlight, c.Key)
		if c.Verb == store.Check {
			continue
		}
		c.partition.set(c.new)
		if shard, sort := t.placeInIndex(c.old.item); shard != nil {
			shard.set(entry{sort: sort})
		}
		shard, sort := t.placeInIndex(c.new.item)
		if shard == nil {
			continue
		}
		shard.set(entry{sort, c.new.item, c.new.size})
		t.usage.WriteUnits += units(c.new.size, writeUnitBytes)
		if c.Verb == store.Put && t.stream != nil {
			t.stream(c.new.item)
		}
	}
}

// placeInIndex returns nil for an item that is not in the time index, whose keys need not be unique.
func (t *Table) placeInIndex(item store.Item) (shard *partition, sort string) {
	name, order := item.Text(store.FeedAttribute), item.Text(store.FeedOrderAttribute)
	if name == "" || order == "" {
		return nil, ""
	}
	key := item.Key()
	return partitionIn(t.index, name), order + "\x00" + key.Partition + "\x00" + key.Sort
}

func holds(conditions []store.Condition, item store.Item) bool {
	return !slices.ContainsFunc(conditions, func(c store.Condition) bool {
		value, set := item[c.Attribute]
		return set != (c.Value != nil) || (set && plain(value) != c.Value)
	})
}

// plain returns a value as a string or an int64, or nil if it is neither.
func plain(value types.AttributeValue) any {
	switch v := value.(type) {
	case *types.AttributeValueMemberS:
		return v.Value
	case *types.AttributeValueMemberN:
		if n, err := strconv.ParseInt(v.Value, 10, 64); err == nil {
			return n
		}
	}
	return nil
}

// applied returns the item that an action leaves, or nil for a Check and a Delete.
func applied(action store.Action, old store.Item) (store.Item, error) {
	switch action.Verb {
	case store.Check, store.Delete:
		return nil, nil
	case store.Put:
		return action.Item.WithKey(action.Key), nil
	}
	item := action.Item.WithKey(action.Key)
	for name, value := range old {
		if item[name] == nil {
			item[name] = value
		}
	}
	for name, amount := range action.Add {
		have, whole := plain(item[name]).(int64)
		if !whole && item[name] != nil {
			return nil, fmt.Errorf("cannot add to %.100q, which is not a whole number", name)
		}
		item[name] = &types.AttributeValueMemberN{Value: strconv.FormatInt(have+amount, 10)}
	}
	if size := item.Size(); size > store.MaxItemBytes {
		return nil, fmt.Errorf("%w: the updated item has %d bytes, and may have %d", store.ErrLimit, size, store.MaxItemBytes)
	}
	return item, nil
}
