//go:build integration

package bench

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/serac-catalog/serac/internal/iceberg/manifest"
)

type loadedTable struct {
	Location  string `json:"location"`
	Current   int64  `json:"current-snapshot-id"`
	Snapshots []struct {
		ID     int64  `json:"snapshot-id"`
		Parent int64  `json:"parent-snapshot-id"`
		List   string `json:"manifest-list"`
	} `json:"snapshots"`
}

// load returns the whole table and the manifests of its current snapshot.
func (a *appender) load() (loadedTable, []manifest.Listed, error) {
	var reply struct {
		Table loadedTable `json:"metadata"`
	}
	if _, err := a.loads.call(http.MethodGet, a.path, "", &reply); err != nil {
		return reply.Table, nil, err
	}
	for _, s := range reply.Table.Snapshots {
		if s.ID == reply.Table.Current {
			content, err := a.read(s.List)
			if err != nil {
				return reply.Table, nil, err
			}
			list, err := manifest.ReadList(content)
			return reply.Table, list.Manifests, err
		}
	}
	return reply.Table, nil, nil
}

// onceEach takes the ids of the appends whose data a table has. An acknowledged append must be
// there once, and a refused one not at all. After a 500, either is right. Nothing else may be there.
func onceEach(outcomes []outcome, found []int64) error {
	times := map[int64]int{}
	for _, id := range found {
		times[id]++
	}
	total := 0
	for _, o := range outcomes {
		want, got := 0, times[o.id]
		if o.refusal.status == 0 || o.refusal.status == http.StatusInternalServerError && got > 0 {
			want = 1
		}
		if got != want {
			return fmt.Errorf("append %d (refused with %d) is in the table %d times, want %d", o.id, o.refusal.status, got, want)
		}
		total += want
	}
	if len(found) != total {
		return fmt.Errorf("%d appends landed, and the table has %d", total, len(found))
	}
	return nil
}

// verifyFiles reads the table down to its manifests, and judges the appends by their data files.
// It returns the ids of those that landed.
func (a *appender) verifyFiles(outcomes []outcome) (table loadedTable, landed []int64, err error) {
	table, manifests, err := a.load()
	if err != nil {
		return table, nil, err
	}
	named := make([][]string, len(manifests))
	if err := inParallel(len(manifests), func(i int) error {
		content, err := a.read(manifests[i].Path)
		if err == nil {
			named[i], err = manifest.Files(content)
		}
		return err
	}); err != nil {
		return table, nil, err
	}
	ids := map[string]int64{}
	for _, o := range outcomes {
		ids[dataPath(table.Location, o.id)] = o.id
	}
	for _, path := range slices.Concat(named...) {
		landed = append(landed, ids[path])
	}
	if err := onceEach(outcomes, landed); err != nil {
		return table, nil, fmt.Errorf("%s: data files: %w", a.loads.name, err)
	}
	return table, landed, nil
}

// verify is verifyFiles for a table without maintenance, where each append that landed must
// also be one snapshot on main, and there is no other snapshot.
func (a *appender) verify(outcomes []outcome) error {
	table, landed, err := a.verifyFiles(outcomes)
	if err != nil {
		return err
	}
	parents := map[int64]int64{}
	for _, s := range table.Snapshots {
		parents[s.ID] = s.Parent
	}
	var history []int64
	for id := table.Current; id > 0 && len(history) <= len(parents); id = parents[id] {
		history = append(history, id)
	}
	slices.Sort(history)
	slices.Sort(landed)
	if !slices.Equal(history, landed) || len(table.Snapshots) != len(landed) {
		return fmt.Errorf("%s: the %d appends that landed are not the %d snapshots, of which main has %d", a.loads.name, len(landed), len(table.Snapshots), len(history))
	}
	return nil
}

func TestALostARefusedOrAStrayAppendFailsTheRace(t *testing.T) {
	n := startSerac(t).scratch(t)
	a := appender{loads: n.client, commits: n.client, path: n.sharedTable(t), files: unsynced{}}
	right := new(tally).race(t, []appender{a}, 2, patience)
	must(t, a.verify(right))
	for name, wrong := range map[string][]outcome{
		"lost":    {right[0], right[1], {id: 7}},
		"refused": {right[0], {id: right[1].id, refusal: refusal{status: http.StatusConflict}}},
		"stray":   right[:1],
	} {
		if a.verify(wrong) == nil {
			t.Errorf("a %s append passed", name)
		}
	}
	if onceEach(right, []int64{right[0].id, right[1].id, right[1].id}) == nil {
		t.Error("a repeated append passed")
	}
}
