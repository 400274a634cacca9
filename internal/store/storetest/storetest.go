// Package storetest is the one test suite that every store.Store must pass.
//
// It may import only the ground.
package storetest

import (
	"errors"
	"strconv"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/store"
)

// Run tests the stores that open returns, each of which must be empty.
func Run(t *testing.T, open func(*testing.T) store.Store) {
	for name, test := range map[string]func(Fixture){
		"EveryKindOfValueComesBack":         everyKindOfValueComesBack,
		"PutReplacesAndDeleteRemoves":       putReplacesAndDeleteRemoves,
		"UpdateKeepsUnknownAttributes":      updateKeepsUnknownAttributes,
		"AttributeNamesAreNeverPaths":       attributeNamesAreNeverPaths,
		"ConditionsCompareTypeAndValue":     conditionsCompareTypeAndValue,
		"RefusedTransactionChangesNothing":  refusedTransactionChangesNothing,
		"EndedContextWritesNothing":         endedContextWritesNothing,
		"AwkwardKeysStayApart":              awkwardKeysStayApart,
		"QueriesAgreeWithASortedList":       queriesAgreeWithASortedList,
		"RowsHoldTheNamedAttributes":        rowsHoldTheNamedAttributes,
		"LargeItemsArePagedWithoutLoss":     largeItemsArePagedWithoutLoss,
		"ScanYieldsEveryItemOnce":           scanYieldsEveryItemOnce,
		"ScanEndsWhenItsCallerDoes":         scanEndsWhenItsCallerDoes,
		"RequestsAtTheLimitsPass":           requestsAtTheLimitsPass,
		"RequestsPastTheLimitsAreRefused":   requestsPastTheLimitsAreRefused,
		"OneOfManyConditionalWritersWins":   oneOfManyConditionalWritersWins,
		"RacingTransactionsLoseNoIncrement": racingTransactionsLoseNoIncrement,
	} {
		t.Run(name, func(t *testing.T) { test(Fixture{T: t, Store: open(t)}) })
	}
}

// Fixture is a store together with the test that fails if a call on it does.
type Fixture struct {
	*testing.T
	Store store.Store
}

// Try writes the actions as one transaction.
func (f Fixture) Try(actions ...store.Action) error {
	return f.Store.Write(f.Context(), store.Transaction{Token: uuid.NewString(), Actions: actions})
}

// Write is Try for a transaction that must succeed.
func (f Fixture) Write(actions ...store.Action) {
	f.Helper()
	if err := f.Try(actions...); err != nil {
		f.Fatal(err)
	}
}

// Get returns the item at key.
func (f Fixture) Get(key store.Key) store.Item {
	f.Helper()
	item, err := f.Store.Get(f.Context(), key)
	if err != nil {
		f.Fatal(err)
	}
	return item
}

// Expect checks the attributes at key, those of the key aside. Nil means no item.
func (f Fixture) Expect(key store.Key, want store.Item) {
	f.Helper()
	if want != nil {
		want = want.WithKey(key)
	}
	unexported := cmp.FilterPath(func(p cmp.Path) bool { return p.Last().String() == ".noSmithyDocumentSerde" }, cmp.Ignore())
	got := f.Get(key)
	if diff := cmp.Diff(want, got, unexported, cmpopts.EquateEmpty()); diff != "" || (got == nil) != (want == nil) {
		f.Errorf("item %.80q (-want +got):\n%.2000s", key, diff)
	}
}

// Key returns a key in the suite's usual partition.
func Key(sort string) store.Key { return store.Key{Partition: "p", Sort: sort} }

// Put returns the action that puts an item at Key(sort).
func Put(sort string, item store.Item, conditions ...store.Condition) store.Action {
	return store.Action{Verb: store.Put, Key: Key(sort), Item: item, If: conditions}
}

// Text returns a string value.
func Text(s string) types.AttributeValue { return &types.AttributeValueMemberS{Value: s} }

// Number returns a number value.
func Number(n int64) types.AttributeValue {
	return &types.AttributeValueMemberN{Value: strconv.FormatInt(n, 10)}
}

// Failed returns the actions whose conditions err reports as false.
func Failed(err error) []int {
	if refused, ok := errors.AsType[*store.ConditionError](err); ok {
		return refused.Failed
	}
	return nil
}
