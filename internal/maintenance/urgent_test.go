package maintenance_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/serac-catalog/serac/internal/maintenance"
	"github.com/serac-catalog/serac/internal/maintenance/target"
	"github.com/serac-catalog/serac/test/rig"
)

// toldUrgent is a job whose quick part runs under the name "urgent".
type toldUrgent struct{ told }

func (j toldUrgent) RunUrgent(ctx context.Context, table *target.Table, options maintenance.Options) (maintenance.Result, error) {
	return told{j.w, "urgent"}.Run(ctx, table, options)
}

// busy has the table t, with both jobs on and an interval of 2 seconds.
func busy(t *testing.T) *world {
	w := open(t, rig.Local(t))
	w.scheduler.Jobs[1] = toldUrgent{told{w, "expire"}}
	w.client.CreateNamespace("db").Is(200)
	w.create("t", rig.Object{"serac.maintenance.compact": "true", "serac.maintenance.expire": "true", "serac.maintenance.interval-ms": "2000"})
	return w
}

func TestExpiryGoesOnDuringASlowCompactionAndASlowSweep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := busy(t)
		w.do = func(_ context.Context, job string, _ *target.Table, options maintenance.Options) (maintenance.Result, error) {
			switch job {
			case "urgent":
				return oneFile, nil
			case "expire":
				defer options.StartUrgent()()
			}
			time.Sleep(4500 * time.Millisecond)
			return maintenance.Result{}, nil
		}
		w.runs(0, "compact t", "urgent t", "urgent t", "expire t", "urgent t", "urgent t")
		same(t, len(w.recorded("t")), 2)
	})
}

func TestExpiryGoesOnWhileItsSweepBacksOff(t *testing.T) {
	w := busy(t)
	w.do = func(_ context.Context, job string, _ *target.Table, _ maintenance.Options) (maintenance.Result, error) {
		if job == "expire" {
			return maintenance.Result{}, errors.New("a manifest is damaged")
		}
		return maintenance.Result{}, nil
	}
	w.scheduler.Jobs = w.scheduler.Jobs[1:]
	w.runs(0, "expire t")
	w.commit("t")
	w.runs(2*time.Second, "urgent t")
	w.runs(time.Minute, "expire t")
}

func TestEachUrgentJobGoesOnWhileTheOthersWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := busy(t)
		var merges atomic.Int64
		w.scheduler.Jobs = []maintenance.Job{w.scheduler.Jobs[0], merging{&merges}, w.scheduler.Jobs[1]}
		w.do = func(_ context.Context, job string, _ *target.Table, _ maintenance.Options) (maintenance.Result, error) {
			if job != "urgent" {
				time.Sleep(4500 * time.Millisecond)
			}
			return maintenance.Result{}, nil
		}
		w.runs(0, "compact t", "urgent t", "urgent t", "expire t")
		same(t, merges.Load(), int64(4))
	})
}

// merging is always on, and counts the runs of its quick part.
type merging struct{ urgentRuns *atomic.Int64 }

func (merging) Name() string                            { return "manifests" }
func (merging) Enabled(map[string]string) (bool, error) { return true, nil }

func (merging) Run(context.Context, *target.Table, maintenance.Options) (maintenance.Result, error) {
	return maintenance.Result{}, nil
}

func (j merging) RunUrgent(context.Context, *target.Table, maintenance.Options) (maintenance.Result, error) {
	j.urgentRuns.Add(1)
	return maintenance.Result{}, nil
}
