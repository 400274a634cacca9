package item

import (
	"time"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/serac-catalog/serac/internal/catalog/refusal"
	"github.com/serac-catalog/serac/internal/store"
)

// Receipt is the outcome of a request that had an Idempotency-Key. The attributes of a success's result
// stand beside these. It is stored in the change's own transaction, so one exists exactly if the other happened.
type Receipt struct {
	// Request is a digest of what was sent.
	Request string `dynamodbav:"request"`
	Expires int64  `dynamodbav:"expires"`
	// Reason and Message are those of a refusal.
	Reason  refusal.Reason `dynamodbav:"reason,omitempty"`
	Message string         `dynamodbav:"message,omitempty"`
}

// RedoLife is how long a redo item is kept, and so the longest that a backup's scans can take.
const RedoLife = 24 * time.Hour

// Part is on each journal record, receipt and redo item of a transaction that has several,
// so that a scan, which can see some of them only, knows when it has them all.
type Part struct {
	Attempt string `dynamodbav:"attempt"`
	Parts   int    `dynamodbav:"parts"`
	// BeganMS is the time of the transaction's records.
	BeganMS int64 `dynamodbav:"began"`
}

// Redo is what a transaction did to the catalog's state. DynamoDB has no snapshot, so a
// backup replays these over a scan. A plain commit has none: its record says all.
type Redo struct {
	// SealedNS is after the transaction's reads and before its write, so it is later than
	// that of every transaction that this one rests on.
	SealedNS int64
	Actions  []store.Action
}

// StoredRedo is a Redo as it is stored.
type StoredRedo struct {
	SealedNS int64        `dynamodbav:"sealed"`
	Actions  []RedoAction `dynamodbav:"actions"`
	Expires  int64        `dynamodbav:"expires"`
}

// RedoAction is a store.Action without its conditions.
type RedoAction struct {
	Verb      store.Verb       `dynamodbav:"v"`
	Partition string           `dynamodbav:"p"`
	Sort      string           `dynamodbav:"s"`
	Item      Nested           `dynamodbav:"i"`
	Add       map[string]int64 `dynamodbav:"a,omitempty"`
}

// Nested is an item that is stored within another as it is.
type Nested store.Item

var (
	_ attributevalue.Marshaler   = Nested{}
	_ attributevalue.Unmarshaler = &Nested{}
)

// MarshalDynamoDBAttributeValue stores the item as a map, or as null if it is empty.
func (n Nested) MarshalDynamoDBAttributeValue() (types.AttributeValue, error) {
	if len(n) == 0 {
		return &types.AttributeValueMemberNULL{Value: true}, nil
	}
	return &types.AttributeValueMemberM{Value: n}, nil
}

// UnmarshalDynamoDBAttributeValue is the reverse.
func (n *Nested) UnmarshalDynamoDBAttributeValue(value types.AttributeValue) error {
	if m, ok := value.(*types.AttributeValueMemberM); ok {
		*n = m.Value
	}
	return nil
}

// DecodeRedo reads a redo item. Its actions have no conditions.
func DecodeRedo(item store.Item) (Redo, error) {
	var stored StoredRedo
	err := item.Decode(&stored)
	redo := Redo{SealedNS: stored.SealedNS}
	for _, a := range stored.Actions {
		redo.Actions = append(redo.Actions, store.Action{
			Verb: a.Verb, Key: store.Key{Partition: a.Partition, Sort: a.Sort}, Item: store.Item(a.Item), Add: a.Add,
		})
	}
	return redo, err
}
