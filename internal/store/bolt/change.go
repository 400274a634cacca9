package bolt

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/big"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"go.etcd.io/bbolt"

	"github.com/serac-catalog/serac/internal/store"
)

// change replaces one record. An item that is nil does not exist.
type change struct {
	key      []byte
	old, new record
	// appends is set if the new record goes at the end of the commit sequence.
	appends bool
}

// plan turns actions into changes, or refuses them. It writes nothing, so that a
// refusal leaves no trace in the commit that it shares.
func plan(tx *bbolt.Tx, actions []store.Action) ([]change, error) {
	var changes []change
	var failed []int
	var invalid error
	for i, action := range actions {
		key := encodeKey(action.Key)
		old, err := load(tx, key)
		if err != nil {
			return nil, err
		}
		c := change{key: key, old: old}
		if !holds(action.If, c.old.item) {
			failed = append(failed, i)
			continue
		}
		switch action.Verb {
		case store.Put:
			c.new.item = action.Item.WithKey(action.Key)
			c.appends = c.new.item[store.FeedAttribute] != nil && c.new.item[store.FeedOrderAttribute] != nil
		case store.Update:
			c.new.sequence = c.old.sequence
			c.new.item, err = updated(c.old.item, action)
			if err != nil {
				invalid = fmt.Errorf("action %d: %w", i, err)
			}
		}
		if action.Verb != store.Check {
			changes = append(changes, c)
		}
	}
	switch {
	case failed != nil:
		return nil, &store.ConditionError{Failed: failed}
	case invalid != nil:
		return nil, invalid
	}
	return changes, nil
}

func holds(conditions []store.Condition, item store.Item) bool {
	for _, c := range conditions {
		value, set := item[c.Attribute]
		if set != (c.Value != nil) || (set && !equal(value, c.Value)) {
			return false
		}
	}
	return true
}

func equal(value types.AttributeValue, want any) bool {
	if s, ok := value.(*types.AttributeValueMemberS); ok {
		return want == s.Value
	}
	n, ok := want.(int64)
	have := number(value)
	return ok && have != nil && have.Cmp(big.NewRat(n, 1)) == 0
}

// number returns nil for a value of another type.
func number(value types.AttributeValue) *big.Rat {
	n, ok := value.(*types.AttributeValueMemberN)
	if !ok {
		return nil
	}
	exact, _ := new(big.Rat).SetString(n.Value)
	return exact
}

func updated(old store.Item, action store.Action) (store.Item, error) {
	item := old.WithKey(action.Key)
	for name, value := range action.Item {
		if !store.IsKeyAttribute(name) {
			item[name] = value
		}
	}
	for name, amount := range action.Add {
		sum := big.NewRat(amount, 1)
		if value, set := item[name]; set {
			have := number(value)
			if have == nil {
				return nil, fmt.Errorf("cannot add to %.100q, which is not a number", name)
			}
			sum.Add(sum, have)
		}
		digits, _ := sum.FloatPrec()
		item[name] = &types.AttributeValueMemberN{Value: sum.FloatString(digits)}
	}
	if size := item.Size(); size > store.MaxItemBytes {
		return nil, fmt.Errorf("%w: the updated item has %d bytes, and may have %d", store.ErrLimit, size, store.MaxItemBytes)
	}
	return item, nil
}

// apply writes the change, and keeps the sequence and the expiry index in step.
func (c change) apply(tx *bbolt.Tx) error {
	items, sequence, expiry := tx.Bucket(itemBucket), tx.Bucket(sequenceBucket), tx.Bucket(expiryBucket)
	var errs []error
	if c.old.sequence != 0 && c.old.sequence != c.new.sequence {
		errs = append(errs, sequence.Delete(ordered(c.old.sequence)))
	}
	if entry := expiryEntry(c.key, c.old.item); entry != nil {
		errs = append(errs, expiry.Delete(entry))
	}
	if c.new.item == nil {
		return errors.Join(append(errs, items.Delete(c.key))...)
	}
	if c.appends {
		var err error
		c.new.sequence, err = sequence.NextSequence()
		sequence.FillPercent = 1 // Entries only ever go at the end.
		errs = append(errs, err, sequence.Put(ordered(c.new.sequence), c.key))
	}
	if entry := expiryEntry(c.key, c.new.item); entry != nil {
		errs = append(errs, expiry.Put(entry, nil))
	}
	return errors.Join(append(errs, items.Put(c.key, c.new.encode()))...)
}

// orderedBytes is the length of a number that sorts as bytes do.
const orderedBytes = 8

func ordered(n uint64) []byte { return binary.BigEndian.AppendUint64(nil, n) }
