// Package store is the contract between the catalog and the database that holds
// its state.
//
// The contract is the part of DynamoDB that the catalog needs, and no more, so
// that the catalog's rules exist once and bbolt can stand in on a laptop. Items
// use DynamoDB's data model in both stores.
//
// It may import nothing else of Serac.
package store

import (
	"context"
	"errors"
	"fmt"
	"iter"
)

// Store holds items. Every read is strongly consistent.
type Store interface {
	// Get returns the item at key, or nil if there is none.
	Get(ctx context.Context, key Key) (Item, error)

	// Query returns items of one partition in the byte order of their sort keys.
	Query(ctx context.Context, q Query) (Page, error)

	// Write applies every action of tx or none, and tries only once: whether to
	// send it again is the caller's decision. An error that wraps ErrInDoubt means
	// that tx may have been applied, or may yet be. Any other error means that
	// this call did not apply it and never will.
	Write(ctx context.Context, tx Transaction) error
}

// Key names an item. Neither part may be empty.
type Key struct {
	Partition string
	Sort      string
}

// Query selects a run of items within a partition.
type Query struct {
	Partition string
	// Prefix, if set, keeps the items whose sort key starts with it.
	Prefix string
	// After, if set, starts past this sort key, which need not exist.
	After string
	// Descending reverses the order, and with it the meaning of After.
	Descending bool
	// Limit, if positive, is the most items to return.
	Limit int
	// Only, if set, lets the store return Rows of these attributes in place of Items. Use it through Rows.
	Only []string
}

// Page is part of a query's result. It can be shorter than the limit although
// more items follow.
type Page struct {
	Items []Item
	Rows  []Row
	// Next is the After of the following page, or empty if no item follows. The
	// following page can turn out empty.
	Next string
}

var (
	// ErrInDoubt marks a write whose outcome is unknown.
	ErrInDoubt = errors.New("the write's outcome is unknown")
	// ErrBusy marks a write that was throttled or met another transaction. The
	// same transaction can be sent again.
	ErrBusy = errors.New("the store is busy")
	// ErrLimit marks a request that is past one of DynamoDB's limits.
	ErrLimit = errors.New("past a limit of the store")
)

// ConditionError reports a transaction that was refused by its conditions.
type ConditionError struct {
	// Failed holds the indexes of the actions whose conditions were false.
	Failed []int
}

func (e *ConditionError) Error() string {
	return fmt.Sprintf("the conditions of actions %v failed", e.Failed)
}

// Sequenced is an item of the time index with its place in the order of commits.
type Sequenced struct {
	// Sequence starts at 1, and is never used twice.
	Sequence uint64
	Item     Item
}

// Scanner reads a whole store. It is apart from Store because serving a request
// never needs it, and no function's role allows it.
type Scanner interface {
	// Scan yields every item once, in no promised order, and ends after an error.
	// Items that have expired and are not yet deleted are among them. Whether they
	// are those of one instant depends on the store.
	Scan(ctx context.Context) iter.Seq2[Item, error]
}

// Transaction is an all-or-nothing write, with at most one action per item.
type Transaction struct {
	// Token is the same for every sending of one transaction, and at most 36
	// bytes. A store may use it to answer a resend with success; callers cannot
	// count on that.
	Token   string
	Actions []Action
}

// Verb is what an action does to its item.
type Verb int

const (
	// Check changes nothing; it only has a condition.
	Check Verb = iota
	// Put replaces the whole item.
	Put
	// Update changes the named attributes, keeps the others, and creates the item
	// if there is none.
	Update
	// Delete removes the item, if there is one.
	Delete
)

// Action is one step of a transaction.
type Action struct {
	Verb Verb
	Key  Key
	// If must hold, in every part, for the item as it was before the transaction.
	If []Condition
	// Item is the whole item for Put, and the attributes to set for Update. Key
	// attributes in it are ignored.
	Item Item
	// Add holds the amounts that Update adds to numbers. A missing one counts as 0.
	Add map[string]int64
}

// Condition is a test on one attribute of an item.
type Condition struct {
	Attribute string
	// Value is the string or int64 that the attribute must have, or nil if it must be missing.
	Value any
}

// Unchanged holds while an attribute that each write renews is as it was read. For "", there must still be no item.
func Unchanged(attribute, read string) []Condition {
	if read == "" {
		return []Condition{Absent()}
	}
	return []Condition{Equal(attribute, read)}
}

// Absent holds if there is no item.
func Absent() Condition { return Missing(PartitionAttribute) }

// Missing holds if there is no item, or it lacks the attribute.
func Missing(attribute string) Condition { return Condition{Attribute: attribute} }

// Equal holds if the attribute has the value.
func Equal[V string | int64](attribute string, value V) Condition {
	return Condition{Attribute: attribute, Value: value}
}

// All yields all that a query selects, fetching Limit at a time.
func All(ctx context.Context, s Store, q Query) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		for page, err := range pages(ctx, s, q) {
			if err != nil {
				yield(nil, err)
				return
			}
			for _, item := range page.Items {
				if !yield(item, nil) {
					return
				}
			}
		}
	}
}

// pages yields each page of a query, and ends after an error.
func pages(ctx context.Context, s Store, q Query) iter.Seq2[Page, error] {
	return func(yield func(Page, error) bool) {
		for {
			page, err := s.Query(ctx, q)
			if !yield(page, err) || err != nil || page.Next == "" {
				return
			}
			q.After = page.Next
		}
	}
}
