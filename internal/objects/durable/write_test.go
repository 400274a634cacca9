package durable_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/serac-catalog/serac/internal/objects/durable"
)

func TestWriteKeepsEveryByteOfAFileOfSeveralParts(t *testing.T) {
	for _, size := range []int{0, 1, 1<<20 - 1, 1 << 20, 1<<20 + 1} {
		content := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(content) // it never fails
		file, err := os.Create(filepath.Join(t.TempDir(), "file"))
		if err != nil {
			t.Fatal(err)
		}
		if err := errors.Join(durable.Write(file, content), file.Close()); err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile(file.Name()); err != nil || !bytes.Equal(got, content) {
			t.Errorf("%d bytes came back as %d others: %v", size, len(got), err)
		}
		if err := durable.Write(file, content); !errors.Is(err, os.ErrClosed) {
			t.Errorf("writing %d bytes to a closed file: %v", size, err)
		}
	}
}
