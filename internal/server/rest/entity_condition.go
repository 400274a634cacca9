package rest

import (
	"github.com/google/uuid"

	"github.com/serac-catalog/serac/internal/catalog"
)

// entityIDParameter is Serac's addition to drops and renames. The protocol goes by name alone,
// so without it a request can meet a successor of what its sender looked at.
const entityIDParameter = "entity-id"

// conditionalCall returns the request's call, bound to the entity id in its query, if it has one.
func conditionalCall(r *request) (*catalog.Call, error) {
	if !r.query.Has(entityIDParameter) {
		return r.call, nil
	}
	id, err := uuid.Parse(r.query.Get(entityIDParameter))
	if err != nil {
		return nil, badRequest("Invalid %s %.60q: it must be a UUID, as `serac describe` shows it", entityIDParameter, r.query.Get(entityIDParameter))
	}
	return r.call.OnlyEntity(id.String()), nil
}
