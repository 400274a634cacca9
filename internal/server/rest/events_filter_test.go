package rest_test

import (
	"fmt"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/serac-catalog/serac/internal/catalog/journal/feed"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/store"
	"github.com/serac-catalog/serac/test/rig"
)

// filtered reads every page of the feed or of a history, without the feed's repeats, and counts the requests.
func filtered(t *testing.T, c *rig.Client, path string) (lines []string, requests int) {
	for next := ""; !t.Failed(); {
		var page eventPage
		c.Get(path + next).Is(200).Into(&page)
		lines, requests = append(lines, page.lines(t)...), requests+1
		switch {
		case page.More:
			next = "&cursor=" + page.Cursor
		case page.Next != nil:
			next = "&pageToken=" + *page.Next
		default:
			return lines, requests
		}
	}
	return nil, requests
}

// yesterday is a catalog whose clock gains a second at each look, so that its records are in order and come once.
func yesterday(t *testing.T, r *rig.Rig) *rig.Client {
	start := time.Now().Add(-24 * time.Hour)
	var looks atomic.Int64
	return r.Instance(t, func(config *state.Config) {
		config.Now = func() time.Time { return start.Add(time.Duration(looks.Add(1)) * time.Second) }
	})
}

func TestEventsAndHistoryAreFilteredAsPeopleType(t *testing.T) {
	rig.Each(t, func(t *testing.T, r *rig.Rig) {
		c := yesterday(t, r)
		c.CreateNamespace("db").Is(200)
		c.Post(table, rig.Append(c.CreateTable("db", "t", nil).Table(), 1)).Is(200)
		c.Post(table, rig.Updates(
			rig.Object{"action": "add-schema", "schema": rig.Object{"type": "struct", "fields": []rig.Object{{"id": 90, "name": "n", "type": "int", "required": false}}}},
			rig.Object{"action": "set-current-schema", "schema-id": -1})).Is(200)
		c.Post(table, rig.Updates(rig.SetProperty("a", "b"))).Is(200)
		c.Rename("db", "t", "db", "U.v").Is(204)
		c.Register("db", "U.v", c.Get(rig.TablePath("db", "U.v")).Table().MetadataLocation, true).Is(200)

		for query, want := range map[string][]string{
			"action=Renamed,%20registered":            {"U.v@5", "U.v@6"},
			"change=schema":                           {"t@1", "t@3", "U.v@6"},
			"change=refs,properties&action=committed": {"t@2", "t@4"},
			"name=%20DB.u.V%0A":                       {"U.v@5", "U.v@6"},
			"name=u%252Ev":                            {"U.v@5", "U.v@6"},
			"name=db.t&action=renamed":                {"U.v@5"},
			"principal=nobody":                        nil,
		} {
			if got, _ := filtered(t, c, management+"events?pageSize=1&"+query); !slices.Equal(got, want) {
				t.Errorf("events?%s gives %v, want %v", query, got, want)
			}
			slices.Reverse(want)
			if got, _ := filtered(t, c, management+rig.TablePath("db", "U.v")+"/history?pageSize=1&"+query); !slices.Equal(got, want) {
				t.Errorf("history?%s gives %v, want %v", query, got, want)
			}
		}
		c.Get(management+"events?action=drop").Fails(400, "BadRequestException", `Invalid action "drop": use created`)
		c.Get(management+"events?action=denied").Fails(400, "BadRequestException", "Invalid action")
		c.Get(management+rig.TablePath("db", "U.v")+"/history?change=columns").Fails(400, "BadRequestException", "Invalid change")
	})
}

func TestAFilterReachesAMatchFarBackInBoundedSteps(t *testing.T) {
	const commits = 5*feed.MaxExamined + 500
	r := rig.Local(t)
	c := yesterday(t, r)
	c.CreateNamespace("db").Is(200)
	c.CreateTable("db", "t", nil).Is(200)
	c.Post(table, rig.Updates(rig.SetProperty("a", "b"))).Is(200)
	record := r.Journal(t, r.EntityID(t, "db", "t"))[1]
	r.Damages("journal") // the copies below stand in for commits
	var tx store.Transaction
	for i := range commits {
		record.Version++
		if i == commits-1 {
			record.Principal = "client:last"
		}
		item, err := record.Item(state.DefaultJournalRetention)
		rig.Must(t, err)
		tx.Actions = append(tx.Actions, store.Action{Verb: store.Put, Key: record.Key(), Item: item})
		if len(tx.Actions) == 100 {
			rig.Must(t, r.Store.Write(t.Context(), tx))
			tx.Actions = nil
		}
	}
	for path, want := range map[string]string{"events?principal=LAST": fmt.Sprint("t@", commits+2), table + "/history?change=schema": "t@1"} {
		if got, requests := filtered(t, c, management+path); !slices.Equal(got, []string{want}) || requests != 6 {
			t.Errorf("%s gives %v in %d requests, want %s in 6", path, got, requests, want)
		}
	}
}

func TestAFilterTellsNothingOfAnEarlierWarehouseOfTheSameName(t *testing.T) {
	rig.Each(t, func(t *testing.T, r *rig.Rig) {
		admin := yesterday(t, r)
		warehouse := rig.Object{"name": "w", "location": r.Warehouse.String() + "-w"}
		admin.Post(rig.Catalog+"warehouses", warehouse).Is(204)
		admin.Post("/v1/w/namespaces", rig.Object{"namespace": []string{"secret"}}).Is(200)
		admin.Delete("/v1/w/namespaces/secret").Is(204)
		admin.Delete(rig.Catalog + "warehouses/w").Is(204)
		admin.Post(rig.Catalog+"warehouses", warehouse).Is(204)
		reader := admin.Member("readers")
		admin.Post("/management/v1/w/grants", rig.Object{"role": "readers", "privilege": "describe", "on": rig.Object{}}).Is(204)

		const path = "/management/v1/w/events?pageSize=1&name="
		if got, _ := filtered(t, admin, path+"secret"); len(got) != 2 {
			t.Errorf("an administrator finds %v", got)
		}
		if got, requests := filtered(t, reader, path+"secret"); len(got) != 0 || requests != 1 {
			t.Errorf("a reader finds %v, in %d pages", got, requests)
		}
	})
}
