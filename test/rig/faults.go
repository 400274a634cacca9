package rig

import (
	"context"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/serac-catalog/serac/internal/catalog/custody/loans"
	"github.com/serac-catalog/serac/internal/catalog/state"
	"github.com/serac-catalog/serac/internal/objects"
	"github.com/serac-catalog/serac/internal/store"
)

// Write stands in for one call of Store.Write. send makes the real call, and may
// be called later, again, or never.
type Write func(send func() error) error

// WithWrites gives an instance a store whose first writes go through script, one each. Those of
// the index of loans are not counted, since their number depends on the other tables.
func WithWrites(script ...Write) func(*state.Config) {
	return func(config *state.Config) { config.Store = &scripted{Store: config.Store, script: script} }
}

// WithEveryWrite sends all of an instance's writes through one function.
func WithEveryWrite(write Write) func(*state.Config) {
	return func(config *state.Config) { config.Store = &scripted{Store: config.Store, rest: write} }
}

type scripted struct {
	store.Store
	mu     sync.Mutex
	script []Write
	rest   Write
}

func (s *scripted) Write(ctx context.Context, tx store.Transaction) error {
	s.mu.Lock()
	write := s.rest
	if len(s.script) > 0 && !strings.HasPrefix(tx.Actions[0].Key.Partition, loans.Prefix) {
		write, s.script = s.script[0], s.script[1:]
	}
	s.mu.Unlock()
	if write == nil {
		return s.Store.Write(ctx, tx)
	}
	return write(func() error { return s.Store.Write(context.WithoutCancel(ctx), tx) })
}

// Files records what an instance does to files.
type Files struct {
	objects.Store
	mu      sync.Mutex
	created []string
	reads   int
}

// Watch is the option that connects f to an instance.
func (f *Files) Watch(config *state.Config) { f.Store, config.Objects = config.Objects, f }

// Create records the file.
func (f *Files) Create(ctx context.Context, at objects.Location, content []byte) error {
	f.record(at)
	return f.Store.Create(ctx, at, content)
}

// Upload records the file.
func (f *Files) Upload(ctx context.Context, at objects.Location, content *io.SectionReader) error {
	f.record(at)
	return f.Store.Upload(ctx, at, content)
}

func (f *Files) record(at objects.Location) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.created = append(f.created, at.String())
}

// Get counts the read.
func (f *Files) Get(ctx context.Context, at objects.Location, limit int64) ([]byte, error) {
	f.mu.Lock()
	f.reads++
	f.mu.Unlock()
	return f.Store.Get(ctx, at, limit)
}

// Created returns the files written so far.
func (f *Files) Created() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.created)
}

// Reads returns how many files were read so far.
func (f *Files) Reads() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.reads
}
