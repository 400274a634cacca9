package compact

import (
	"math"

	"github.com/serac-catalog/serac/internal/upkeep/rules"
)

// icebergManifestBytes is Iceberg's default.
const icebergManifestBytes = 8 << 20

func minManifests(policy map[string]string) (int64, error) {
	return rules.Number(policy, rules.Prefix+"manifests.min-files", 20, 2, math.MaxInt32)
}
