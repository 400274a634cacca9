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

// manifestTarget falls back on the default for a value that Java would not take either.
func manifestTarget(l *layout) int64 {
	const most = 64 << 20 // A manifest is written in memory.
	target, err := rules.Number(l.Properties, "commit.manifest.target-size-bytes", icebergManifestBytes, 1, math.MaxInt64)
	if err != nil {
		return icebergManifestBytes
	}
	return min(target, most)
}
