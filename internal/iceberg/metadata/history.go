package metadata

import (
	"bytes"
	"math"
	"slices"
)

// A newSnapshot is a snapshot in a request, with what only adding it needs.
type newSnapshot struct {
	Snapshot
	firstRow        *int64
	addedRows       int64
	hasManifestList bool
}

func readNewSnapshot(v value) newSnapshot {
	s := newSnapshot{
		Snapshot:        readSnapshot(v),
		firstRow:        v.get("first-row-id").optionalLong(),
		addedRows:       v.get("added-rows").long(),
		hasManifestList: v.get("manifest-list").present(),
	}
	if s.ID == noSnapshot {
		v.fail("Invalid snapshot id -1: it means that there is no snapshot")
	}
	if s.SequenceNumber < 0 {
		v.fail("Invalid snapshot %d: sequence-number cannot be negative", s.ID)
	}
	// Java takes any operation, but PyIceberg and iceberg-go cannot load a table that has another.
	operation := v.get("summary").get("operation")
	if !slices.Contains([]string{"append", "replace", "overwrite", "delete"}, operation.text()) {
		operation.mismatch("append, replace, overwrite or delete")
	}
	return s
}

func (b *builder) addSnapshot(s newSnapshot) error {
	switch {
	case len(b.schemas.positions) == 0:
		return invalid("Attempting to add a snapshot before a schema is added")
	case b.snapshots.get(s.ID) != nil:
		return invalid("Snapshot already exists for id: %d", s.ID)
	case b.formatVersion == 1 && s.SequenceNumber != 0:
		return invalid("Sequence number must be 0 in v1: %d", s.SequenceNumber)
	// A snapshot without a parent may be stale: a client that replaces a table does not rebase when it loses a race.
	case b.formatVersion > 1 && s.SequenceNumber <= b.lastSequenceNumber && s.Parent != nil:
		return conflict("Cannot add snapshot with sequence number %d older than last sequence number %d",
			s.SequenceNumber, b.lastSequenceNumber)
	case b.formatVersion > 1 && !s.hasManifestList:
		return invalid("Cannot add snapshot %d: manifest-list is required in v%d", s.ID, b.formatVersion)
	}
	if b.formatVersion >= 3 {
		if err := b.claimRows(s); err != nil {
			return err
		}
	}
	b.lastSequenceNumber = max(b.lastSequenceNumber, s.SequenceNumber)
	b.snapshots.put(s.ID, s.Snapshot)
	return nil
}

func (b *builder) claimRows(s newSnapshot) error {
	switch {
	case s.firstRow == nil:
		return invalid("Cannot add a snapshot: first-row-id is null")
	case *s.firstRow < b.nextRowID:
		return conflict("Cannot add a snapshot, first-row-id is behind table next-row-id: %d < %d", *s.firstRow, b.nextRowID)
	case s.addedRows > math.MaxInt64-*s.firstRow:
		return invalid("Cannot add snapshot %d: its row ids do not fit in 64 bits", s.ID)
	}
	b.nextRowID = *s.firstRow + s.addedRows
	return nil
}

func (b *builder) removeSnapshots(ids []int64) {
	for _, id := range ids {
		if b.snapshots.get(id) != nil {
			b.snapshots.remove(id)
			b.statistics.remove(id)
			b.partitionStatistics.remove(id)
			b.removedSnapshots = true
		}
	}
}

func (b *builder) setRef(r ref) error {
	if b.snapshots.get(r.snapshot) == nil {
		return invalid("Cannot set %s to unknown snapshot: %d", excerpt(r.name), r.snapshot)
	}
	if old := b.refs.get(r.name); old == nil || !old.equals(&r) {
		b.refs.put(r.name, r)
	}
	return nil
}

// checkRefs catches a ref that raced an expiry. Expiring clients assert no ref, so nothing else would.
func (b *builder) checkRefs(refs []ref) error {
	for _, r := range refs {
		if b.snapshots.get(r.snapshot) == nil {
			return conflict("Cannot remove snapshot %d: %s %s still refers to it", r.snapshot, r.kind, excerpt(r.name))
		}
	}
	return nil
}

func setStatistics(files *roster[int64, statisticsFile], file statisticsFile) {
	if old := files.get(file.snapshot); old == nil || !bytes.Equal(old.raw, file.raw) {
		files.put(file.snapshot, file)
	}
}

// nextSnapshotLog records only where main ends, since no reader saw where it was within the request.
func (b *builder) nextSnapshotLog(t *Table) []logEntry {
	kept := b.base.snapshotLog
	if b.removedSnapshots {
		kept = cutLog(kept, func(id int64) bool { return b.snapshots.get(id) != nil })
	}
	log := append(make([]logEntry, 0, len(kept)+1), kept...)
	before, existed := b.base.Ref(mainBranch)
	if current, ok := t.Ref(mainBranch); ok && (!existed || current != before) {
		e := logEntry{id: current, timestamp: t.updated}
		if b.snapshots.isNew(current) {
			e.timestamp = b.snapshots.get(current).TimestampMS
		}
		log = append(log, snapshotLogEntry(e))
	}
	clampLog(log, t.updated, snapshotLogEntry)
	return log
}
