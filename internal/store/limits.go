package store

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"
)

// DynamoDB's limits. Every store enforces them, so that what works on a laptop
// works on AWS.
const (
	// MaxActions is the most actions in one transaction.
	MaxActions = 100
	// MaxItemBytes bounds an item, key included, as Item.Size counts it.
	MaxItemBytes = 400 << 10
	// MaxTransactionBytes bounds the sum of a transaction's items.
	MaxTransactionBytes = 4 << 20
	// MaxPartitionBytes and MaxSortBytes bound the parts of a key, in the table
	// and in the time index.
	MaxPartitionBytes = 2048
	MaxSortBytes      = 1024
	// MaxPageBytes is the size of items at which a query's page ends.
	MaxPageBytes = 1 << 20
	// MaxTokenBytes bounds a transaction's token.
	MaxTokenBytes = 36
	// MaxConditions and MaxChanges bound the conditions of an action and the
	// attributes that an Update names, so that each fits a 4 KB expression.
	MaxConditions = 100
	MaxChanges    = 250
	// MaxNesting bounds the depth of lists and maps in an attribute.
	MaxNesting = 32
)

// Validate returns an error that wraps ErrLimit if no item can have the key.
func (k Key) Validate() error { return asLimit(k.check()) }

// Validate returns an error that wraps ErrLimit if DynamoDB would refuse the query.
func (q Query) Validate() error {
	err := checkKeyPart("partition key", q.Partition, MaxPartitionBytes)
	for _, bound := range []string{q.Prefix, q.After} {
		if err == nil && bound != "" {
			err = checkKeyPart("sort key", bound, MaxSortBytes)
		}
	}
	return asLimit(err)
}

// Validate returns an error that wraps ErrLimit if DynamoDB would refuse the
// transaction whatever the table holds.
func (tx Transaction) Validate() error { return asLimit(tx.check()) }

func asLimit(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrLimit, err)
}

func (k Key) check() error {
	if err := checkKeyPart("partition key", k.Partition, MaxPartitionBytes); err != nil {
		return err
	}
	return checkKeyPart("sort key", k.Sort, MaxSortBytes)
}

func checkKeyPart(what, text string, limit int) error {
	if text == "" || len(text) > limit {
		return fmt.Errorf("a %s has %d bytes, and must have 1 to %d", what, len(text), limit)
	}
	return checkText(text)
}

// checkText refuses what the SDK would send with replacement characters, which
// would make different texts equal.
func checkText(text string) error {
	if !utf8.ValidString(text) {
		return errors.New("a text is not UTF-8")
	}
	return nil
}

func (tx Transaction) check() error {
	if n := len(tx.Actions); n == 0 || n > MaxActions {
		return fmt.Errorf("a transaction has %d actions, and must have 1 to %d", n, MaxActions)
	}
	if len(tx.Token) > MaxTokenBytes {
		return fmt.Errorf("a transaction's token is longer than %d bytes", MaxTokenBytes)
	}
	seen := make(map[Key]int, len(tx.Actions))
	total := 0
	for i, action := range tx.Actions {
		if err := action.check(); err != nil {
			return fmt.Errorf("action %d: %w", i, err)
		}
		if first, ok := seen[action.Key]; ok {
			return fmt.Errorf("actions %d and %d are on the same item", first, i)
		}
		seen[action.Key] = i
		size := action.Item.WithKey(action.Key).Size()
		if size > MaxItemBytes {
			return fmt.Errorf("action %d: an item has %d bytes, and may have %d", i, size, MaxItemBytes)
		}
		total += size
	}
	if total > MaxTransactionBytes {
		return fmt.Errorf("a transaction has %d bytes, and may have %d", total, MaxTransactionBytes)
	}
	return nil
}

func (a Action) check() error {
	switch {
	case a.Verb < Check || a.Verb > Delete:
		return fmt.Errorf("unknown verb %d", a.Verb)
	case a.Verb == Check && len(a.If) == 0:
		return errors.New("a check has no condition")
	case len(a.If) > MaxConditions:
		return fmt.Errorf("more than %d conditions", MaxConditions)
	case a.Verb != Update && len(a.Add) > 0:
		return errors.New("only an update can add to attributes")
	}
	for _, condition := range a.If {
		if err := condition.check(); err != nil {
			return err
		}
	}
	if err := errors.Join(a.Key.check(), a.Item.check()); err != nil || a.Verb != Update {
		return err
	}
	return a.checkChanges()
}

func (a Action) checkChanges() error {
	names := slices.Collect(maps.Keys(a.Add))
	for name := range a.Item {
		if !IsKeyAttribute(name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 || len(names) > MaxChanges {
		return fmt.Errorf("an update changes %d attributes, and must change 1 to %d", len(names), MaxChanges)
	}
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		if err := checkName(name); err != nil {
			return err
		}
		if seen[name] || IsKeyAttribute(name) {
			return fmt.Errorf("an update changes %.100q twice, or it is part of the key", name)
		}
		seen[name] = true
	}
	return nil
}

func (c Condition) check() error {
	if err := checkName(c.Attribute); err != nil || c.Value == nil {
		return err
	}
	switch value := c.Value.(type) {
	case string:
		return checkText(value)
	case int64:
		return nil
	}
	return fmt.Errorf("a condition compares with a %T, not a string or an int64", c.Value)
}
