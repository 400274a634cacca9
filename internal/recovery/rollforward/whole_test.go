package rollforward_test

import (
	"reflect"
	"testing"

	"github.com/serac-catalog/serac/internal/recovery/backup"
	"github.com/serac-catalog/serac/internal/recovery/rollforward"
	"github.com/serac-catalog/serac/test/rig"
)

func TestACheckOfFilesReportsTheSameWithWhatASearchFoundWhole(t *testing.T) {
	w := newWorld(t, rig.Local(t))
	for _, name := range []string{"whole", "lacking", "moved"} {
		w.create(name, nil)
		w.append(name)
	}
	// Two tables get a snapshot that lacks its data file, one before the search and one after.
	appendLacking := func(name string) {
		base := w.load(name)
		w.snapshots++
		written := w.WriteSnapshot(t, base, w.snapshots)
		w.c.Post(rig.TablePath("db", name), rig.Append(base, w.snapshots)).Table()
		w.remove(written.Data)
	}
	appendLacking("lacking")
	config := w.config()
	config.Whole = map[string]backup.Whole{}
	_, err := rollforward.Find(t.Context(), config)
	rig.Must(t, err)
	appendLacking("moved")

	got, err := backup.CheckFiles(t.Context(), w.target(), w.Objects, config.Whole, backup.Options{})
	rig.Must(t, err)
	want, err := backup.CheckFiles(t.Context(), w.target(), w.Objects, nil, backup.Options{})
	rig.Must(t, err)
	if len(config.Whole) != 2 || len(want.Losses) != 2 || !reflect.DeepEqual(got, want) {
		t.Errorf("with %v found whole, got %+v, want %+v with two losses", config.Whole, got, want)
	}
}
