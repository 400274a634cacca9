package relay_test

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/feature/dynamodb/attributevalue"

	"github.com/serac-catalog/serac/internal/catalog/journal"
	"github.com/serac-catalog/serac/internal/events/bus/bustest"
	"github.com/serac-catalog/serac/internal/events/event"
	"github.com/serac-catalog/serac/internal/events/event/storytest"
	"github.com/serac-catalog/serac/internal/events/relay"
	"github.com/serac-catalog/serac/test/rig"
)

// change is a stream record before it is given its sequence number, which is its index.
type change struct {
	name, partition, sort string
	image                 json.RawMessage
}

func inserts(t *testing.T, records []journal.Record) (changes []change, ids []string) {
	t.Helper()
	for _, r := range records {
		item, err := r.Item(time.Hour)
		rig.Must(t, err)
		image, err := attributevalue.MarshalMapJSON(item)
		rig.Must(t, err)
		changes, ids = append(changes, change{"INSERT", r.Key().Partition, r.Key().Sort, image}), append(ids, event.From(r).ID)
	}
	return changes, ids
}

// deliver returns the indexes of the changes that the relay reports as failed.
func deliver(ctx context.Context, t *testing.T, r *relay.Relay, changes []change) (failed []int) {
	t.Helper()
	var records []rig.Object
	for i, c := range changes {
		records = append(records, rig.Object{"eventName": c.name, "dynamodb": rig.Object{
			"SequenceNumber": strconv.Itoa(i), "NewImage": c.image,
			"Keys": rig.Object{"pk": rig.Object{"S": c.partition}, "sk": rig.Object{"S": c.sort}},
		}})
	}
	payload, err := json.Marshal(rig.Object{"Records": records})
	rig.Must(t, err)
	var batch relay.Batch
	rig.Must(t, json.Unmarshal(payload, &batch))
	reply, err := r.Handle(ctx, batch)
	rig.Must(t, err)
	for _, failure := range reply.BatchItemFailures {
		i, err := strconv.Atoi(failure.ItemIdentifier)
		rig.Must(t, err)
		failed = append(failed, i)
	}
	return failed
}

func start(t *testing.T, faults bustest.Faults) (*relay.Relay, *bustest.Server, *bytes.Buffer) {
	server, log := bustest.Start(t, faults), new(bytes.Buffer)
	return &relay.Relay{Bus: server.Bus, Stack: "prod", Log: slog.New(slog.NewJSONHandler(log, nil))}, server, log
}

func same[T comparable](t *testing.T, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func TestOnlyJournalInsertsArePublishedAndARepeatKeepsItsID(t *testing.T) {
	changes, ids := inserts(t, storytest.Tell(t).Records)
	first := changes[0]
	changes = append(changes,
		change{"REMOVE", first.partition, first.sort, nil},
		change{"MODIFY", first.partition, first.sort, first.image},
		change{"INSERT", "pointer#default#journal#", first.sort, first.image})
	r, server, log := start(t, bustest.Faults{})
	same(t, "failed", deliver(t.Context(), t, r, changes))
	same(t, "failed", deliver(t.Context(), t, r, changes))
	same(t, "accepted", server.Accepted(), slices.Concat(ids, ids)...)
	if server.Calls("DescribeEventBus") != 1 || log.Len() > 0 {
		t.Errorf("%d checks of the bus, and the log %q", server.Calls("DescribeEventBus"), log)
	}
}

func TestOldHistoryThatARestoreLoadsIsNotPublished(t *testing.T) {
	changes, ids := inserts(t, storytest.Tell(t).Records[:2])
	changes[0].image = append([]byte(`{"`+journal.RestoredAttribute+`":{"N":"2"},`), changes[0].image[1:]...)
	r, server, _ := start(t, bustest.Faults{})
	same(t, "failed", deliver(t.Context(), t, r, changes))
	same(t, "accepted", server.Accepted(), ids[1])
}

func TestAnEntryThatKeepsFailingIsReportedByItsOwnSequenceNumber(t *testing.T) {
	changes, ids := inserts(t, storytest.Tell(t).Records[:3])
	r, server, log := start(t, bustest.Faults{Entry: func(id string, _ int) string { return map[string]string{ids[1]: "InternalFailure"}[id] }})
	same(t, "failed", deliver(t.Context(), t, r, slices.Insert(changes, 0, change{name: "INSERT", partition: "claim#"})), 2)
	same(t, "accepted", server.Accepted(), ids[0], ids[2])
	const metric = `"Stack":"prod","RelayFailures":1,"_aws":{"CloudWatchMetrics":[{"Dimensions":[["Stack"]],` +
		`"Metrics":[{"Name":"RelayFailures","Unit":"Count"}],"Namespace":"Serac"}],"Timestamp":`
	if !strings.Contains(log.String(), metric) {
		t.Errorf("no metric in %s", log)
	}
}

func TestResumingAfterThrottlingLosesNothing(t *testing.T) {
	changes, ids := inserts(t, storytest.Tell(t).Records[:13])
	r, server, _ := start(t, bustest.Faults{Request: func(_ string, nth int) string { return map[int]string{2: "ThrottlingException"}[nth] }})
	same(t, "failed", deliver(t.Context(), t, r, changes), 10, 11, 12)
	same(t, "failed", deliver(t.Context(), t, r, changes[10:]))
	same(t, "accepted", server.Accepted(), ids...)
}

func TestAnOutageShorterThanTheFunctionsTimeSpendsNoneOfLambdasRetries(t *testing.T) {
	changes, ids := inserts(t, storytest.Tell(t).Records[:13])
	r, server, log := start(t, bustest.Faults{Request: func(_ string, nth int) string {
		return map[int]string{2: "InternalException", 3: "ThrottlingException"}[nth]
	}})
	same(t, "failed", deliver(nearDeadline{t.Context(), time.Now().Add(time.Minute)}, t, r, changes))
	same(t, "accepted", server.Accepted(), ids...)
	if n := strings.Count(log.String(), `"RelayFailures":3`); n != 2 {
		t.Errorf("the metric counts %d failed tries, want 2: %s", n, log)
	}
}

func TestAPoisonRecordFailsAlone(t *testing.T) {
	changes, ids := inserts(t, storytest.Tell(t).Records[:3])
	good := string(changes[1].image)
	for name, image := range map[string]string{
		"unknown format": strings.Replace(good, `"format":{"N":"1"}`, `"format":{"N":"2"}`, 1),
		"wrong type":     strings.Replace(good, `"version":{"N":"1"}`, `"version":{"BOOL":true}`, 1),
		"unknown type":   `{"version":{"X":1}}`,
		"empty record":   `{"format":{"N":"1"}}`,
		"no image":       `null`,
	} {
		changes[1].image = json.RawMessage(image)
		r, server, log := start(t, bustest.Faults{})
		same(t, name, deliver(t.Context(), t, r, changes), 1)
		same(t, name, server.Accepted(), ids[0], ids[2])
		if !strings.Contains(log.String(), changes[1].partition) {
			t.Errorf("%s: the log does not name the record: %s", name, log)
		}
	}
}

func TestNothingIsSentUntilTheBusExists(t *testing.T) {
	changes, ids := inserts(t, storytest.Tell(t).Records[:2])
	r, server, log := start(t, bustest.Faults{Request: func(operation string, nth int) string {
		return map[string]string{"DescribeEventBus1": "ResourceNotFoundException"}[operation+strconv.Itoa(nth)]
	}})
	same(t, "failed", deliver(t.Context(), t, r, changes), 0, 1)
	same(t, "failed", deliver(t.Context(), t, r, changes))
	same(t, "accepted", server.Accepted(), ids...)
	if server.Calls("DescribeEventBus") != 2 || !strings.Contains(log.String(), "does not exist") {
		t.Errorf("%d checks of the bus, and the log %s", server.Calls("DescribeEventBus"), log)
	}
}

// nearDeadline has a deadline and never ends, so only the relay's own margin can stop a call.
type nearDeadline struct {
	context.Context
	at time.Time
}

func (c nearDeadline) Deadline() (time.Time, bool) { return c.at, true }

func TestTheRelayGivesUpOnASilentBusBeforeItsDeadline(t *testing.T) {
	changes, _ := inserts(t, storytest.Tell(t).Records[:2])
	r, _, _ := start(t, bustest.Faults{Hang: true})
	same(t, "failed", deliver(nearDeadline{t.Context(), time.Now().Add(2200 * time.Millisecond)}, t, r, changes), 0, 1)
}

func TestTheLastSecondIsKeptForTheReply(t *testing.T) {
	changes, _ := inserts(t, storytest.Tell(t).Records[:2])
	r, server, _ := start(t, bustest.Faults{})
	same(t, "failed", deliver(nearDeadline{t.Context(), time.Now().Add(time.Second)}, t, r, changes), 0, 1)
	same(t, "accepted", server.Accepted())
}
