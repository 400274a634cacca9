// Package delta reads Delta tables that keep Iceberg metadata with UniForm.
//
// It may import other packages of migrate, catalog and the ground.
package delta

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/serac-catalog/serac/internal/iceberg/uniform"
	"github.com/serac-catalog/serac/internal/migrate/source"
	"github.com/serac-catalog/serac/internal/migrate/source/folder"
	"github.com/serac-catalog/serac/internal/objects"
)

// Open opens delta+s3://bucket/path or delta+file:///path, which is one table or has tables below it.
func Open(ctx context.Context, u *url.URL, options source.Options) (source.Catalog, error) {
	return folder.Open(ctx, u, options, format{})
}

type format struct{}

func (format) IsTable(ctx context.Context, files folder.Store, at objects.Location) (bool, error) {
	return folder.HasChildren(ctx, files, at.Join("_delta_log"))
}

func (format) Pointer(ctx context.Context, files folder.Store, at objects.Location) (string, error) {
	location, err := uniform.NewFollower().Newest(ctx, files, at)
	if errors.Is(err, uniform.ErrNone) {
		return "", fmt.Errorf("%w: %w", source.ErrNotIceberg, err)
	}
	return location, err
}
