package compact_test

import (
	"fmt"
	"testing"

	"github.com/serac-catalog/serac/internal/maintenance/compact"
	"github.com/serac-catalog/serac/test/killpoints"
	"github.com/serac-catalog/serac/test/rig"
)

func (l *lake) orderByID(direction string) {
	fields := []rig.Object{{"source-id": 1, "transform": "identity", "direction": direction, "null-order": "nulls-last"}}
	l.Update(rig.Object{"action": "add-sort-order", "sort-order": rig.Object{"order-id": 1, "fields": fields}},
		rig.Object{"action": "set-default-sort-order", "sort-order-id": -1})
}

// storedOrder returns the first column of a table that has one data file, and the sort order that the file claims.
func (l *lake) storedOrder() string {
	rows, err := l.Load().Scan().ToArrowTable(l.t.Context())
	rig.Must(l.t, err)
	claim := "none"
	if id := l.live()[0].DataFile().SortOrderID(); id != nil {
		claim = fmt.Sprint(*id)
	}
	return fmt.Sprint(rows.Column(0).Data().Chunks()[0], " claims ", claim)
}

func unordered(t *testing.T, properties ...string) *lake {
	l := newLake(t, nil, properties...)
	l.add("a", 2, 4)
	l.add("a", 3, 1)
	return l
}

func TestNoFileClaimsAnOrderThatChangedDuringItsRun(t *testing.T) {
	for name, change := range map[string]func(*lake){
		"another order becomes the default": func(l *lake) { l.orderByID("desc") },
		"the order's id comes to mean another": func(l *lake) {
			l.Client.RollBack("db", "t", 3, nil).Is(200)
			l.orderByID("DESC")
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := unordered(t)
			l.orderByID("asc")
			equal(t, counts{"conflicts": 1}, l.during(compact.Data{}, func() { change(l) }).Counts)
			l.compacts(2, 1, 0)
			equal(t, fmt.Sprint("[4 3 2 1] claims ", l.State.SortOrder().OrderID()), l.storedOrder())
		})
	}
}

func TestARenamedSortColumnIsNoConflict(t *testing.T) {
	l := unordered(t)
	l.orderByID("asc")
	l.during(compact.Data{}, func() { l.evolve(column(1, "key", "long"), zoneColumn) })
	equal(t, "[1 2 3 4] claims 1", l.storedOrder())
}

func TestAnOrderThatArrivesDuringARunIsNotClaimed(t *testing.T) {
	l := unordered(t)
	l.during(compact.Data{}, func() { l.orderByID("asc") })
	equal(t, "[2 4 3 1] claims none", l.storedOrder())
}

func TestAZOrderTakesAnyLetterCaseAndClaimsNoOrder(t *testing.T) {
	for _, names := range []string{"id", "ID", " Zone , iD "} {
		l := unordered(t, setting+"z-order", names)
		l.orderByID("desc")
		l.compacts(2, 1, 0)
		equal(t, "[1 2 3 4] claims none", l.storedOrder())
	}
}

func TestAZOrderFollowsAColumnThroughARename(t *testing.T) {
	l := newLake(t, nil, setting+"z-order", "ID")
	l.add("a", 2)
	l.add("a", 1)
	l.evolve(column(1, "number", "int"), zoneColumn)
	l.compacts(2, 1, 0)
	equal(t, "[1 2] claims none", l.storedOrder())
}

func TestAZOrderPrefersTheExactName(t *testing.T) {
	for names, want := range map[string]string{"Key": "[1 2] claims none", "KEY": "[2 1] claims none"} {
		l := newLake(t, rig.Object{"schema": schemaOf(column(1, "Key", "int"), column(2, "KEY", "int"))}, setting+"z-order", names)
		l.addRows(`{"Key":2,"KEY":1}`)
		l.addRows(`{"Key":1,"KEY":2}`)
		l.compacts(2, 1, 0)
		equal(t, want, l.storedOrder())
	}
}

func TestABadZOrderIsNamedAndNothingIsWritten(t *testing.T) {
	const list = `{"id":4,"name":"tags","required":false,"type":{"type":"list","element-id":5,"element":"int","element-required":false}}`
	l := newLake(t, rig.Object{"schema": schemaOf(idColumn, column(2, "Key", "int"), column(3, "KEY", "int"), list)})
	l.addRows(`{"id":1}`)
	l.addRows(`{"id":2}`)
	for names, reason := range map[string]string{
		"id,place":     `"place", which is no column`,
		"key":          `could be "Key" or "KEY"`,
		"tags":         "have no order",
		"tags.element": "lie in a list",
		"_row_id":      "which is no column",
	} {
		l.Update(rig.SetProperty(setting+"z-order", names))
		files := &rig.Files{}
		result := l.runWith(compact.Data{}, l.Options(), files.Watch)
		says(t, result.Skipped, setting+"z-order")
		says(t, result.Skipped, reason)
		equal(t, nil, files.Created())
	}
	for _, names := range []string{"id,", ",", "id,,Key"} {
		refused := l.Client.Post(killpoints.Path, rig.Updates(rig.SetProperty(setting+"z-order", names))).Is(400)
		says(t, string(refused.Body), setting+"z-order")
	}
}
