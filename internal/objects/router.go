package objects

import (
	"context"
	"fmt"
	"iter"
)

// Router is a Store that hands each call to the store of the location's scheme.
// A scheme without a store is ErrUnusable.
type Router map[string]Store

func (r Router) route(at Location) (Store, error) {
	if s := r[at.Scheme]; s != nil {
		return s, nil
	}
	return nil, failure("reach", at, fmt.Errorf("%w: this server has no storage for %s://", ErrUnusable, at.Scheme))
}

// Get implements Store.
func (r Router) Get(ctx context.Context, at Location, limit int64) ([]byte, error) {
	s, err := r.route(at)
	if err != nil {
		return nil, err
	}
	return s.Get(ctx, at, limit)
}

// Create implements Store.
func (r Router) Create(ctx context.Context, at Location, content []byte) error {
	s, err := r.route(at)
	if err != nil {
		return err
	}
	return s.Create(ctx, at, content)
}

// Exists implements Store.
func (r Router) Exists(ctx context.Context, at Location) (bool, error) {
	s, err := r.route(at)
	if err != nil {
		return false, err
	}
	return s.Exists(ctx, at)
}

// Delete implements Store.
func (r Router) Delete(ctx context.Context, at Location) error {
	s, err := r.route(at)
	if err != nil {
		return err
	}
	return s.Delete(ctx, at)
}

// List implements Store.
func (r Router) List(ctx context.Context, folder Location) iter.Seq2[Entry, error] {
	s, err := r.route(folder)
	if err != nil {
		return func(yield func(Entry, error) bool) { yield(Entry{}, err) }
	}
	return s.List(ctx, folder)
}
