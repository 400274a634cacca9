package relay

import (
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/events/event"
	"github.com/serac-catalog/serac/internal/store"
)

// Batch is what Lambda delivers from a stream. Unlike events.DynamoDBEvent it leaves
// the items undecoded, so that a bad one fails alone.
type Batch struct {
	Records []streamRecord
}

type streamRecord struct {
	EventName string `json:"eventName"`
	Change    struct {
		SequenceNumber string
		Keys           struct {
			Partition struct{ S string } `json:"pk"`
			Sort      struct{ S string } `json:"sk"`
		}
		NewImage jsontext.Value
	} `json:"dynamodb"`
}

// isJournalInsert is false for a record's expiry, for an edit by hand, and for the old
// history that a restore loads: none is a change to the catalog.
func (s streamRecord) isJournalInsert() bool {
	if s.EventName != "INSERT" || !strings.HasPrefix(s.Change.Keys.Partition.S, journal.Prefix) {
		return false
	}
	var image map[string]jsontext.Value
	return json.Unmarshal(s.Change.NewImage, &image) != nil || image[journal.RestoredAttribute] == nil
}

func (s streamRecord) isRequest() bool {
	keys := s.Change.Keys
	return s.EventName == "INSERT" && keys.Partition.S == item.RequestedPartition && strings.HasPrefix(keys.Sort.S, item.AtOnce)
}

func (s streamRecord) event() (event.Event, error) {
	if len(s.Change.NewImage) == 0 {
		return event.Event{}, errors.New("the stream holds no new image: set its view type to NEW_IMAGE")
	}
	image, err := attributevalue.UnmarshalMapJSON(s.Change.NewImage)
	if err != nil {
		return event.Event{}, fmt.Errorf("decode the new image: %w", err)
	}
	var record journal.Record
	if err := store.Item(image).Decode(&record); err != nil {
		return event.Event{}, err
	}
	key := store.Key{Partition: s.Change.Keys.Partition.S, Sort: s.Change.Keys.Sort.S}
	if record.Key() != key || record.Kind == "" || record.Action == "" {
		return event.Event{}, errors.New("the item is not the journal record that its key names")
	}
	return event.From(record), nil
}
