package rest

import (
	"time"

	"github.com/serac-catalog/serac/internal/api"
	"github.com/serac-catalog/serac/internal/catalog/item"
)

func entryOf(e item.Entry) api.Entry {
	return api.Entry{Name: e.Name, CreatedBy: e.CreatedBy, CreatedAt: time.UnixMilli(e.CreatedAtMS).UTC()}
}
