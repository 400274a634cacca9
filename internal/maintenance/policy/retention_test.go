package policy

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/serac-catalog/serac/internal/iceberg/metadata"
)

// chooseByWalking is the model: it walks each branch by itself.
func (r Retention) chooseByWalking(table *metadata.Table, now time.Time) (e Expiry) {
	young := func(s metadata.Snapshot, maxAgeMS int64) bool { return e.young(s.TimestampMS, maxAgeMS, now) }
	kept, onBranch := map[int64]bool{}, map[int64]bool{}
	for _, ref := range table.Retentions() {
		s, found := table.Snapshot(ref.Snapshot)
		if ref.Name != "main" && !young(s, cmp.Or(ref.MaxRefAgeMS, r.maxRefAgeMS)) {
			e.Refs = append(e.Refs, ref.Name)
			continue
		}
		kept[s.ID] = true
		least, maxAge := cmp.Or(ref.MinSnapshots, r.minSnapshots), cmp.Or(ref.MaxSnapshotAgeMS, r.maxSnapshotAgeMS)
		stays, child := true, s
		for steps := 0; ref.IsBranch && found && steps < len(table.Snapshots()); steps++ {
			stays = stays && (int64(steps) < least || r.rebases && young(child, maxAge) || young(s, maxAge))
			kept[s.ID], onBranch[s.ID], child = kept[s.ID] || stays, true, s
			if s.Parent == nil {
				break
			}
			s, found = table.Snapshot(*s.Parent)
		}
	}
	for _, s := range table.Snapshots() {
		if !kept[s.ID] && (onBranch[s.ID] || !young(s, r.maxSnapshotAgeMS)) {
			e.Snapshots = append(e.Snapshots, s.ID)
		}
	}
	return e
}

// randomTable has snapshots with timestamps from 10 to about 400, and refs with retentions of their own.
func randomTable(t *testing.T, random *rand.Rand, circles, skewed bool) *metadata.Table {
	t.Helper()
	n := 1 + random.IntN(40)
	var snapshots []string
	for id := 1; id <= n; id++ {
		parent, timestamp := id-1, 10*id // the table lacks snapshot 0
		switch {
		case circles && random.IntN(5) == 0:
			parent = 1 + random.IntN(n)
		case random.IntN(5) == 0:
			parent = random.IntN(id)
		}
		if skewed {
			timestamp = 10 + random.IntN(400)
		}
		link := fmt.Sprintf(`"parent-snapshot-id":%d,`, parent)
		if random.IntN(30) == 0 {
			link = ""
		}
		snapshots = append(snapshots, fmt.Sprintf(`{"snapshot-id":%d,%s"timestamp-ms":%d,"manifest-list":"/t/l"}`, id, link, timestamp))
	}
	random.Shuffle(n, func(i, j int) { snapshots[i], snapshots[j] = snapshots[j], snapshots[i] })
	sometimes := func(name string, most int64) string {
		switch random.IntN(12) {
		case 0:
			return fmt.Sprintf(`,%q:%d`, name, math.MaxInt32)
		case 1, 2, 3, 4, 5, 6:
			return fmt.Sprintf(`,%q:%d`, name, 1+random.Int64N(most))
		}
		return ""
	}
	var refs []string
	for i := range 1 + random.IntN(8) {
		name, head, kind := fmt.Sprint("r", i), 1+random.IntN(n), `"branch"`+sometimes("min-snapshots-to-keep", 12)+sometimes("max-snapshot-age-ms", 400)
		if i == 0 {
			name, head = "main", n
		} else if random.IntN(4) == 0 {
			kind = `"tag"`
		}
		refs = append(refs, fmt.Sprintf(`%q:{"snapshot-id":%d,"type":%s%s}`, name, head, kind, sometimes("max-ref-age-ms", 800)))
	}
	table, err := metadata.ParseTable(fmt.Appendf(nil, `{"format-version":2,"table-uuid":"9c12d441-03fe-4693-9a96-a0705ddf69c1","location":"/t",
		"last-updated-ms":500,"last-column-id":0,"last-sequence-number":0,"last-partition-id":999,
		"current-schema-id":0,"schemas":[{"schema-id":0,"type":"struct","fields":[]}],
		"default-spec-id":0,"partition-specs":[{"spec-id":0,"fields":[]}],"default-sort-order-id":0,"sort-orders":[{"order-id":0,"fields":[]}],
		"current-snapshot-id":%d,"snapshots":[%s],"refs":{%s}}`, n, strings.Join(snapshots, ","), strings.Join(refs, ",")))
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestChooseAgreesWithAWalkOfEachBranch(t *testing.T) {
	same := func(a, b Expiry) bool { return slices.Equal(a.Snapshots, b.Snapshots) && slices.Equal(a.Refs, b.Refs) }
	for seed := range uint64(8000) {
		random := rand.New(rand.NewPCG(seed, 0))
		circles, skewed, rebases := seed&1 != 0, seed&2 != 0, seed&4 != 0
		table := randomTable(t, random, circles, skewed)
		r := Retention{minSnapshots: 1 + random.Int64N(3), maxSnapshotAgeMS: random.Int64N(300), maxRefAgeMS: math.MaxInt64, rebases: rebases}
		now := time.UnixMilli(200 + random.Int64N(300))
		got, want := r.Choose(table, now), r.chooseByWalking(table, now)
		if !same(got, want) {
			t.Fatalf("seed %d: got %v, want %v", seed, got, want)
		}
		// Both can name a time at which nothing expires. In these histories it need not be the same one.
		if exact := !circles && (!skewed || !rebases); exact && !got.Next.Equal(want.Next) {
			t.Fatalf("seed %d: the next expiry is at %v, want %v", seed, got.Next, want.Next)
		}
		justBefore := cmp.Or(got.Next, time.UnixMilli(never)).Add(-time.Millisecond)
		if justBefore.Before(now) || !same(got, r.chooseByWalking(table, justBefore)) {
			t.Fatalf("seed %d: more expires before %v", seed, got.Next)
		}
	}
}

func TestBranchesDoNotRepeatEachOthersSteps(t *testing.T) {
	const n = 2000
	snapshots, branches := make([]metadata.Snapshot, n), make([]branch, n)
	for i := range n {
		snapshots[i] = metadata.Snapshot{ID: int64(i), Parent: new(int64((i + n - 1) % n))}
		branches[i] = branch{head: i, minSnapshots: 1 + i%7, maxAgeMS: int64(n - i)}
	}
	steps := 0
	newHistory(snapshots).keptByAge(branches, func(int, int, int64) bool { steps++; return true })
	if steps != n {
		t.Errorf("%d steps for a circle of %d snapshots", steps, n)
	}
}
