package manifest

import "strconv"

// HeaderSpecID returns the partition spec that a manifest's header names, or else 0, as Java assumes. It is
// only for a manifest that no list describes, which a snapshot of format 1 can have.
func HeaderSpecID(content []byte) int32 {
	var header avroHeader
	if _, err := headerSchema().Decode(content, &header); err != nil {
		return 0
	}
	id, _ := strconv.ParseInt(string(header.Meta["partition-spec-id"]), 10, 32)
	return int32(id)
}
