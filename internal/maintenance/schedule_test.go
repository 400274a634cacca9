package maintenance_test

import (
	"context"
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/maintenance"
	"github.com/serac-catalog/serac/internal/maintenance/target"
	"github.com/serac-catalog/serac/test/rig"
)

func TestAStreamIsMaintainedOnceInEachInterval(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.create("t", rig.Object{"serac.maintenance.expire": "true", "serac.maintenance.interval-ms": "4000"})
		w.runs(0, "expire t")
		var at []int
		for second := 1; second <= 10; second++ {
			if w.commit("t"); second%3 == 0 {
				w.set("t", "offset", time.Duration(second).String())
			}
			if len(w.after(time.Second)) > 0 {
				at = append(at, second)
			}
		}
		same(t, at, []int{4, 8})
		w.runs(2*time.Second, "expire t") // for the last commits
		w.runs(24 * time.Hour)
	})
}

func TestWithoutAPolicyACommitCostsOneReadAndATickTwo(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.create("t", nil)
		w.create("u", nil)
		same(t, w.cost(func() { w.runs(0) })[1], 0)
		w.commit("t")
		same(t, w.cost(w.deliver)[1], 1)
		w.commit("t")
		same(t, w.cost(w.deliver), [3]int64{1, 0, 0})
		same(t, w.cost(func() { w.runs(time.Minute) }), [3]int64{2, 0, 0})

		w.client.Post("namespaces/db/properties", rig.Object{"updates": rig.Object{"owner": "ops"}}).Is(200)
		w.commit("u") // so that its metadata is in no cache
		w.pending = w.pending[:1]
		same(t, w.cost(func() { w.runs(0) })[2], 0)

		w.set("t", "serac.maintenance.expire", "true")
		w.runs(0, "expire t")
	})
}

func TestABatchOfCommitsToOneTableCostsOneRead(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.create("t", expiring)
		w.runs(0, "expire t")
		w.commit("t")
		w.deliver()
		batch := events.SQSEvent{Records: []events.SQSMessage{{MessageId: "bad", Body: "{"}}}
		w.commit("t")
		w.commit("t")
		for _, e := range take(w, &w.pending) {
			body, err := json.Marshal(rig.Object{"detail": e})
			rig.Must(t, err)
			batch.Records = append(batch.Records, events.SQSMessage{MessageId: e.ID, Body: string(body)})
		}
		same(t, w.cost(func() {
			reply, err := w.scheduler.Handle(t.Context(), batch)
			rig.Must(t, err)
			same(t, reply.BatchItemFailures, []events.SQSBatchItemFailure{{ItemIdentifier: "bad"}})
		}), [3]int64{1, 0, 0})

		w.nowMS.Add(interval.Milliseconds())
		_, err := w.scheduler.Handle(t.Context(), events.SQSEvent{})
		rig.Must(t, err)
		same(t, w.ran, []string{"expire t"})
	})
}

func TestAutoSwitchesOnEveryJobOfIdleTables(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.create("t", nil)
		w.create("exempt", rig.Object{"serac.maintenance": "off"})
		w.create("kept", rig.Object{"serac.maintenance.expire": "false"})
		w.runs(0)
		w.client.Post(rig.Management+"properties", rig.Object{"updates": rig.Object{"serac.maintenance": "AUTO"}}).Is(204)
		same(t, slices.Sorted(slices.Values(w.after(0))), []string{"compact kept", "compact t", "expire t"})

		w.client.Post("namespaces/db/properties", rig.Object{"updates": rig.Object{"serac.maintenance": "off"}}).Is(200)
		w.commit("t")
		w.runs(interval)
	})
}

func TestAnInheritedPolicyReachesIdleTables(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.client.CreateNamespace("db", "deep").Is(200)
		w.client.CreateNamespace("other").Is(200)
		w.client.Post(rig.NamespacePath("db", "deep")+"/tables", rig.Object{"name": "below", "schema": rig.Schema}).Is(200)
		w.client.CreateTable("other", "beside", nil).Is(200)
		w.client.CreateView("db", "view").Is(200)
		w.create("t", nil)
		w.create("exempt", rig.Object{"serac.maintenance.expire": "false"})
		w.commit("t")
		w.runs(0)
		sorted := func(d time.Duration) []string { return slices.Sorted(slices.Values(w.after(d))) }

		w.client.Post("namespaces/db/properties", rig.Object{"updates": expiring}).Is(200)
		same(t, sorted(0), []string{"expire below", "expire t"})
		w.client.Post(rig.Management+"properties", rig.Object{"updates": rig.Object{"serac.maintenance.compact": "true"}}).Is(204)
		w.nowMS.Add(interval.Milliseconds())
		same(t, sorted(0), []string{"compact below", "compact beside", "compact exempt", "compact t", "expire below", "expire t"})
		same(t, w.status("exempt").Policy, map[string]string{"serac.maintenance.compact": "true", "serac.maintenance.expire": "false"})

		w.client.Post(rig.Management+"properties", rig.Object{"removals": []string{"serac.maintenance.compact"}}).Is(204)
		w.client.Post("namespaces/db/properties", rig.Object{"removals": []string{"serac.maintenance.expire"}}).Is(200)
		w.runs(interval)
		w.commit("t")
		w.runs(interval)
		same(t, w.Items(t, "agenda#due"), nil)
	})
}

func TestASurveyThatIsOutOfTimeGoesOnWhereItStopped(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		for _, name := range []string{"a", "b", "c"} {
			w.client.CreateNamespace(name).Is(200)
			w.client.CreateTable(name, name, nil).Is(200)
		}
		w.runs(0)
		w.client.Post(rig.Management+"properties", rig.Object{"updates": expiring}).Is(204)
		w.deliver()
		// Each write takes a minute, which is all that a survey has at a time.
		slow := w.newScheduler(rig.WithEveryWrite(func(send func() error) error { w.nowMS.Add(60_000); return send() }))
		_, err := slow.Drain(t.Context())
		rig.Must(t, err)
		same(t, w.ran, []string{"expire a", "expire b", "expire c"})
	})
}

func TestAWarehouseThatIsNewerThanTheSchedulersMemoryIsMaintained(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.runs(0)
		w.client.Post(rig.Catalog+"warehouses", rig.Object{"name": "w", "location": w.Warehouse.String() + "-w"}).Is(204)
		w.client.Post("/v1/w/namespaces", `{"namespace":["db"]}`).Is(200)
		w.client.Post("/v1/w/namespaces/db/tables", rig.Object{"name": "t", "schema": rig.Schema, "properties": expiring}).Is(200)
		w.runs(0, "expire t")
	})
}

func TestMoreAndNotBeforeAreHonouredThroughARename(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.create("t", expiring)
		script := []maintenance.Result{{Counts: oneFile.Counts, More: true}, {NotBefore: w.now().Add(time.Hour)}, {}}
		w.do = func(context.Context, string, *target.Table, maintenance.Options) (r maintenance.Result, _ error) {
			r, script = script[0], script[1:]
			return r, nil
		}
		w.runs(0, "expire t", "expire t")
		same(t, w.status("t").NextRun, w.now().Add(time.Hour))
		w.runs(time.Hour - time.Second)
		w.client.Rename("db", "t", "db", "u").Is(204)
		w.create("t", nil)
		w.pending = nil
		w.runs(time.Second, "expire u")
		same(t, w.recorded("u"), []string{"expire done"})
	})
}

func TestAJobThatGetsNowhereDoesNotSpin(t *testing.T) {
	each(t, func(_ *testing.T, w *world) {
		w.create("t", expiring)
		w.always(maintenance.Result{More: true}, nil)
		w.runs(0, "expire t")
		w.always(maintenance.Result{NotBefore: w.now()}, nil)
		w.runs(time.Second, "expire t")
		w.runs(interval - time.Second)
	})
}

// waning is a function's context, whose deadline a test brings near.
type waning struct {
	context.Context
	left time.Duration
}

func (c *waning) Deadline() (time.Time, bool) { return time.Now().Add(c.left), true }

func TestTheNextFunctionStartsWithTheJobThatHadNoTime(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.create("t", both)
		w.deliver()
		for _, want := range []string{"compact t", "expire t"} {
			ctx := &waning{t.Context(), 15 * time.Minute}
			w.do = func(context.Context, string, *target.Table, maintenance.Options) (maintenance.Result, error) {
				ctx.left = time.Minute
				return oneFile, nil
			}
			_, err := w.scheduler.Drain(ctx)
			rig.Must(t, err)
			same(t, take(w, &w.ran), []string{want})
		}
	})
}

func TestOwnCommitsCauseNoRunAndAClientsDuringARunDoes(t *testing.T) {
	each(t, func(t *testing.T, w *world) {
		w.create("t", expiring)
		racing := true
		w.do = func(ctx context.Context, _ string, table *target.Table, _ maintenance.Options) (maintenance.Result, error) {
			if racing {
				w.commit("t")
				w.deliver()
			}
			commit, err := metadata.ParseCommit(nil, []jsontext.Value{[]byte(`{"action":"set-properties","updates":{"k":"` + w.now().String() + `"}}`)})
			rig.Must(t, err)
			_, _, err = table.Commit(ctx, commit)
			return oneFile, err
		}
		w.runs(0, "expire t")
		racing = false
		w.runs(interval, "expire t")
		same(t, len(w.pending), 2)
		w.runs(24 * time.Hour)
	})
}
