package expire

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
	"github.com/serac-catalog/serac/internal/iceberg/walk"
	"github.com/serac-catalog/serac/internal/maintenance/policy"
	"github.com/serac-catalog/serac/test/rig"
)

// forked has main at 5, 4, 3, 2, 1, a side line 7, 6 that leaves it at 2, and 8 staged on 5.
// Snapshot n was made at n seconds.
func forked(t *testing.T, parentOfFirst, refs string) *metadata.Table {
	var snapshots []string
	for i, parent := range []string{parentOfFirst, "1", "2", "3", "4", "2", "6", "5"} {
		snapshots = append(snapshots, fmt.Sprintf(`{"snapshot-id":%d,"parent-snapshot-id":%s,"timestamp-ms":%[1]d000,"manifests":["/t/m%[1]d"]}`, i+1, parent))
	}
	table, err := metadata.ParseTable([]byte(`{"format-version":1,"table-uuid":"9c12d441-03fe-4693-9a96-a0705ddf69c1","location":"/t","last-updated-ms":1,
		"last-column-id":1,"partition-spec":[],"schema":{"type":"struct","fields":[{"id":1,"name":"id","type":"long","required":false}]},
		"current-snapshot-id":5,"refs":{"main":{"type":"branch","snapshot-id":5` + refs + `}},"snapshots":[` + strings.Join(snapshots, ",") + `]}`))
	rig.Must(t, err)
	return table
}

func TestRetentionFollowsJava(t *testing.T) {
	const age, least, refAge = "history.expire.max-snapshot-age-ms", "history.expire.min-snapshots-to-keep", "history.expire.max-ref-age-ms"
	const side, tag = `},"side":{"type":"branch","snapshot-id":7`, `},"tag":{"type":"tag","snapshot-id":3`
	const rebase = "serac.commit.rebase-appends"
	type properties = map[string]string
	now := time.UnixMilli(10_000)
	for name, c := range map[string]struct {
		properties properties
		refs, want string
		nextMS     int64
	}{
		"five days by default":                {nil, "", "[1 2 3 4 5 6 7 8] [main]", 1001 + 5*24*3_600_000},
		"an age that is just reached keeps":   {properties{age: "6000"}, "", "[4 5 6 7 8] [main]", 10_001},
		"main always keeps its head":          {properties{age: "0", refAge: "0"}, "", "[5] [main]", 0},
		"a number keeps old ones":             {properties{age: "0", least: "3"}, "", "[3 4 5] [main]", 0},
		"staged ones go by age alone":         {properties{age: "2500", least: "9"}, "", "[1 2 3 4 5 8] [main]", 10_501},
		"the number holds for each branch":    {properties{age: "0", least: "2"}, side, "[4 5 6 7] [main side]", 0},
		"a branch's number comes first":       {properties{age: "0"}, side + `,"min-snapshots-to-keep":3`, "[2 5 6 7] [main side]", 0},
		"a branch's longer age comes first":   {properties{age: "0"}, `,"max-snapshot-age-ms":7500`, "[3 4 5] [main]", 10_501},
		"a branch's shorter age comes first":  {properties{age: "99000"}, `,"max-snapshot-age-ms":1`, "[5 6 7 8] [main]", 105_001},
		"a tag keeps no ancestor":             {properties{age: "0", least: "2"}, tag, "[3 4 5] [main tag]", 0},
		"an old tag goes with its snapshot":   {properties{age: "0"}, tag + `,"max-ref-age-ms":6999`, "[5] [main]", 0},
		"a ref's age comes first":             {properties{age: "0", refAge: "1"}, side + tag + `,"max-ref-age-ms":7000`, "[3 5] [main tag]", 10_001},
		"an old branch leaves young ones":     {properties{age: "3000", refAge: "1"}, side, "[5 7 8] [main]", 10_001},
		"the largest long means for ever":     {properties{age: "9223372036854775807"}, tag, "[1 2 3 4 5 6 7 8] [main tag]", 0},
		"rebasing keeps a young one's parent": {properties{age: "6000", rebase: "true"}, "", "[3 4 5 6 7 8] [main]", 10_001},
		"rebasing keeps a young head's":       {properties{age: "0", rebase: "TRUE"}, `,"max-snapshot-age-ms":5500`, "[4 5] [main]", 10_501},
		"that parent goes with an old child":  {properties{age: "0", rebase: "true"}, `,"max-snapshot-age-ms":4999`, "[5] [main]", 0},
		"each branch keeps such a parent":     {properties{age: "4000", rebase: "true"}, side, "[2 5 6 7 8] [main side]", 10_001},
		"a number may cover that parent":      {properties{age: "0", least: "2", rebase: "true"}, `,"max-snapshot-age-ms":5500`, "[4 5] [main]", 0},
		"a ref can expire without a snapshot": {properties{least: "9", age: "9223372036854775807", refAge: "1"}, tag, "[1 2 3 4 5 6 7 8] [main]", 0},
	} {
		t.Run(name, func(t *testing.T) {
			r, err := readSettings(c.properties)
			rig.Must(t, err)
			before := forked(t, "null", c.refs)
			p := r.Choose(before, now)
			commit, err := before.CommitRemoving(p.Snapshots, p.Refs)
			rig.Must(t, err)
			after, err := commit.Apply(before, metadata.Change{Now: now, BaseLocation: "/t/1.metadata.json"})
			rig.Must(t, err)
			var ids []int64
			for _, s := range after.Snapshots() {
				ids = append(ids, s.ID)
			}
			if got := fmt.Sprint(ids, after.RefNames()); got != c.want {
				t.Errorf("kept %s, want %s", got, c.want)
			}
			if p.Next.IsZero() != (c.nextMS == 0) || c.nextMS != 0 && p.Next.UnixMilli() != c.nextMS {
				t.Errorf("the next expiry is at %d, want %d", p.Next.UnixMilli(), c.nextMS)
			}
		})
	}
}

func TestParentsInACircleEnd(t *testing.T) {
	r, err := policy.ReadRetention(map[string]string{"history.expire.min-snapshots-to-keep": fmt.Sprint(int64(1) << 62), "history.expire.max-snapshot-age-ms": "0"})
	rig.Must(t, err)
	p := r.Choose(forked(t, "5", ""), time.UnixMilli(10_000))
	if !slices.Equal(p.Snapshots, []int64{6, 7, 8}) {
		t.Errorf("expired %v", p.Snapshots)
	}
}

func TestABadSettingIsNamed(t *testing.T) {
	for name, value := range map[string]string{
		"history.expire.min-snapshots-to-keep": "0", "history.expire.max-snapshot-age-ms": "-1",
		"history.expire.max-ref-age-ms": "5d", "serac.maintenance.expire.grace-ms": "",
	} {
		if _, err := readSettings(map[string]string{name: value}); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s=%s: %v", name, value, err)
		}
	}
}

func TestAnIntentOutlivesAnyCommitInDoubt(t *testing.T) {
	roots, start := walk.Roots{Lists: []string{"/t/1"}}, time.UnixMilli(1000)
	b := backlog{}.intending(roots, start)
	b.settle(roots, start.Add(doubtTime))
	if len(b.over(0, start.Add(time.Hour))) != 0 || b.roots().Len() != 1 {
		t.Fatalf("while its snapshot is there: %+v", b)
	}
	landed := b
	landed.settle(walk.Roots{}, start.Add(time.Hour))
	if got := landed.next(time.Minute); !got.Equal(start.Add(time.Hour + time.Minute)) {
		t.Errorf("the grace period ends at %v, and must count from when the snapshot was seen to be gone", got)
	}
	if b.settle(roots, b.next(0)); !b.next(0).IsZero() {
		t.Errorf("an intent that never landed stays: %+v", b)
	}
}
