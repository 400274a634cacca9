package rollforward_test

import (
	"testing"

	"github.com/serac-catalog/serac/internal/catalog/item"
	"github.com/serac-catalog/serac/internal/recovery/backup"
	"github.com/serac-catalog/serac/internal/recovery/integrity"
	"github.com/serac-catalog/serac/internal/recovery/rollforward"
	"github.com/serac-catalog/serac/internal/store"
	"github.com/serac-catalog/serac/internal/store/storetest"
	"github.com/serac-catalog/serac/test/rig"
)

// damaged returns a restored catalog that has forgotten a commit to db.sound. Its namespace,
// its claims and the pointer of db.idle each have text where a number belongs.
func damaged(t *testing.T) *world {
	w := newWorld(t, rig.Local(t))
	w.Damages(integrity.Format, integrity.Version, integrity.Claim, integrity.Tree)
	w.create("idle", nil)
	w.create("sound", nil)
	w.backUp()
	w.append("sound")
	w.restore()

	var updates []store.Action
	for stored, err := range w.target().Scan(t.Context()) {
		rig.Must(t, err)
		key := stored.Key()
		if kind := item.KindOf(key); kind == item.NamespacePrefix || kind == item.ClaimPrefix || item.IsPointer(key) && stored.Text("name") == "idle" {
			mistyped := store.Item{"created_at": storetest.Text("noon"), "below": storetest.Text("some")}
			updates = append(updates, store.Action{Verb: store.Update, Key: key, Item: mistyped})
		}
	}
	storetest.Fixture{T: t, Store: w.Store}.Write(updates...)
	return w
}

func TestDamageToAnUnneededAttributeStopsNoSearch(t *testing.T) {
	w := damaged(t)
	w.find("take db.sound")
	_, err := rollforward.Deleting(t.Context(), w.target())
	rig.Must(t, err)
}

func TestDamageToAnUnneededAttributeStopsNoCheckOfFiles(t *testing.T) {
	w := damaged(t)
	report, err := backup.CheckFiles(t.Context(), w.target(), w.Objects, nil, backup.Options{})
	if err != nil || report.Entities != 2 || len(report.Losses) > 0 {
		t.Errorf("got %+v, %v, want two whole tables", report, err)
	}
}
