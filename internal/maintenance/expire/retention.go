package expire

import (
	"errors"
	"time"

	"github.com/serac-catalog/serac/internal/iceberg/property"
	"github.com/serac-catalog/serac/internal/maintenance/policy"
)

type settings struct {
	policy.Retention
	grace time.Duration
}

func readSettings(properties map[string]string) (s settings, _ error) {
	var errs [2]error
	s.Retention, errs[0] = policy.ReadRetention(properties)
	s.grace, errs[1] = property.ExpireGrace.Duration(properties)
	return s, errors.Join(errs[:]...)
}
