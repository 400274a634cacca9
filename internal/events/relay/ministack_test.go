//go:build integration

package relay_test

import (
	"encoding/json"
	"log/slog"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	sqstypes "github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/serac-catalog/serac/internal/events/bus"
	"github.com/serac-catalog/serac/internal/events/event"
	"github.com/serac-catalog/serac/internal/events/event/eventtest"
	"github.com/serac-catalog/serac/internal/events/event/storytest"
	"github.com/serac-catalog/serac/internal/events/relay"
	"github.com/serac-catalog/serac/test/ministack"
	"github.com/serac-catalog/serac/test/rig"
)

func TestMain(m *testing.M) { ministack.Main(m) }

// routed relays the story to a new bus, and returns the envelopes that a queue behind a
// rule receives, in the story's order.
func routed(t *testing.T, story storytest.Story) []string {
	t.Helper()
	ctx, config, name := t.Context(), ministack.Get(t).Config(), ministack.FreshName()
	bridge, queues := eventbridge.NewFromConfig(config), sqs.NewFromConfig(config)
	to := bus.New(bridge, name)
	if err := to.Check(ctx); err == nil || !strings.Contains(err.Error(), "does not exist") {
		t.Fatalf("the check of a missing bus gave %v", err)
	}
	_, err := bridge.CreateEventBus(ctx, &eventbridge.CreateEventBusInput{Name: &name})
	rig.Must(t, err)
	queue, err := queues.CreateQueue(ctx, &sqs.CreateQueueInput{QueueName: &name})
	rig.Must(t, err)
	about, err := queues.GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{QueueUrl: queue.QueueUrl, AttributeNames: []sqstypes.QueueAttributeName{"QueueArn"}})
	rig.Must(t, err)
	_, err = bridge.PutRule(ctx, &eventbridge.PutRuleInput{Name: &name, EventBusName: &name, EventPattern: aws.String(`{"source":["serac.catalog"]}`)})
	rig.Must(t, err)
	_, err = bridge.PutTargets(ctx, &eventbridge.PutTargetsInput{Rule: &name, EventBusName: &name, Targets: []types.Target{{Id: &name, Arn: aws.String(about.Attributes["QueueArn"])}}})
	rig.Must(t, err)

	changes, ids := inserts(t, story.Records)
	same(t, "failed", deliver(ctx, t, &relay.Relay{Bus: to, Stack: "test", Log: slog.Default()}, changes))
	envelopes := make([]string, len(ids))
	for giveUp := time.Now().Add(time.Minute); slices.Contains(envelopes, ""); {
		if time.Now().After(giveUp) {
			t.Fatalf("the event of %q did not arrive", story.Steps[slices.Index(envelopes, "")])
		}
		received, err := queues.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{QueueUrl: queue.QueueUrl, MaxNumberOfMessages: 10, WaitTimeSeconds: 1})
		rig.Must(t, err)
		for _, message := range received.Messages {
			var envelope struct{ Detail json.RawMessage }
			var e event.Event
			rig.Must(t, json.Unmarshal([]byte(*message.Body), &envelope))
			rig.Must(t, json.Unmarshal(envelope.Detail, &e))
			if eventtest.Validate(t, envelope.Detail); !slices.Contains(ids, e.ID) {
				t.Fatalf("an event for no change: %s", envelope.Detail)
			}
			envelopes[slices.Index(ids, e.ID)] = *message.Body
		}
	}
	return envelopes
}

func TestTheDocumentedPatternsChooseTheRightEventsFromARealBus(t *testing.T) {
	want := map[string][]string{
		"Appends to one table":                 {"append"},
		"New contents under one name":          {"create", "append", "overwrite", "fast-forward", "rename into place", "register", "register over"},
		"A table rebuilt by create and rename": {"rename into place"},
		"Schema changes":                       {"schema"},
		"New namespaces at or below one":       {"namespace", "nested namespace"},
		"Drops that delete files":              {"purge"},
	}
	story := storytest.Tell(t)
	envelopes := routed(t, story)
	page, err := os.ReadFile("../../../docs/guides/events.md")
	rig.Must(t, err)
	eventtest.Validate(t, regexp.MustCompile("(?s)```json\n(.*?)```").FindSubmatch(page)[1])
	patterns := regexp.MustCompile("### (.*)\n[^#]*?```json\n([^`]*)```").FindAllStringSubmatch(string(page), -1)
	if len(patterns) != len(want) {
		t.Fatalf("the page has %d patterns, and the test %d", len(patterns), len(want))
	}
	bridge := eventbridge.NewFromConfig(ministack.Get(t).Config())
	for _, p := range patterns {
		t.Run(p[1], func(t *testing.T) {
			chosen := []string{}
			for i, envelope := range envelopes {
				reply, err := bridge.TestEventPattern(t.Context(), &eventbridge.TestEventPatternInput{Event: &envelope, EventPattern: &p[2]})
				if rig.Must(t, err); reply.Result {
					chosen = append(chosen, story.Steps[i])
				}
			}
			same(t, "chosen", chosen, want[p[1]]...)
		})
	}
}
