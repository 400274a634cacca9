package icebergio_test

import (
	"errors"
	"io"
	"io/fs"
	"testing"

	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/test/icebergio"
	"github.com/serac-catalog/serac/test/rig"
)

func wantError(t *testing.T, want, got error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestFileAppearsWhenItIsClosedAndIsNeverReplaced(t *testing.T) {
	r := rig.Local(t)
	files, name := icebergio.New(t.Context(), r.Objects, 4), r.At("zone=a%2Fb")+"/f"
	w, err := files.Create(name)
	rig.Must(t, err)
	_, err = w.Write([]byte("rows"))
	rig.Must(t, err)
	_, err = files.Open(name)
	wantError(t, fs.ErrNotExist, err)
	rig.Must(t, w.Close())
	rig.Must(t, w.Close())
	wantError(t, objects.ErrExists, files.WriteFile(name, []byte("more")))

	f, err := files.Open(name)
	rig.Must(t, err)
	info, err := f.Stat()
	rig.Must(t, err)
	if content, err := io.ReadAll(f); err != nil || string(content) != "rows" || info.Size() != 4 {
		t.Errorf("read %q of %d bytes: %v", content, info.Size(), err)
	}
	_, err = icebergio.New(t.Context(), r.Objects, 3).ReadFile(name)
	wantError(t, objects.ErrTooLarge, err)
	wantError(t, errors.ErrUnsupported, files.Remove(name))
	_, err = files.ReadFile(name)
	rig.Must(t, err)
	_, err = files.ReadFile(name + ".absent")
	wantError(t, objects.ErrNotFound, err)
}

func TestPathThatEnginesResolveDifferentlyIsRefused(t *testing.T) {
	r := rig.Local(t)
	files, name := icebergio.New(t.Context(), r.Objects, 4), r.At("a")+"/../b"
	_, creating := files.Create(name)
	for _, err := range []error{creating, files.WriteFile(name, nil), files.Remove(name)} {
		if _, ok := errors.AsType[*fs.PathError](err); !ok {
			t.Errorf("got %v, want a refusal of the path", err)
		}
	}
}
