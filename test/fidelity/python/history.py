"""The snapshots of a table's main branch, written straight to files."""

import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from columns import Json, leaves
from habits import Habit
from manifests import ManifestWriter, read_list
from pyiceberg.manifest import DataFile, ManifestEntry, ManifestEntryStatus, ManifestFile


class History:
    def __init__(self, folder: Path, version: int, habits: set[Habit]) -> None:
        self.folder, self.version, self.habits = folder, version, habits
        self.numbers: Iterator[int] = count(1)
        self.schemas: list[Json] = []
        self.snapshots: list[Json] = []
        self.manifests: list[ManifestFile] = []
        # The spec and the live entries of each manifest that was written here, by its path.
        self.contents: dict[str, tuple[Json, list[ManifestEntry]]] = {}
        self.next_row_id, self.clock = 0, int(time.time() - 3600) * 1000

    def resume(self, metadata: Json) -> None:
        """Goes on from what the jobs have made of the table."""
        self.snapshots = [s for s in metadata["snapshots"] if s["snapshot-id"] == metadata["current-snapshot-id"]]
        self.manifests = read_list(self.snapshots[-1]["manifest-list"])
        self.numbers = count(max(next(self.numbers), metadata["last-sequence-number"] + 1))
        self.next_row_id, self.clock = metadata["next-row-id"], metadata["last-updated-ms"]

    def commit(
        self, operation: str, spec: Json, added: list[DataFile], removed: list[DataFile], sequence: int | None = None
    ) -> int:
        """The added files get sequence, if that is given, as those of a rewrite do. Returns what they got."""
        number = next(self.numbers)
        snapshot = {
            "snapshot-id": 2**62 + number,
            "timestamp-ms": self.clock + number,
            "summary": {"operation": operation},
            "manifest-list": (self.folder / "metadata" / f"snap-{number}.avro").as_uri(),
            "schema-id": len(self.schemas) - 1,
            **({"parent-snapshot-id": self.snapshots[-1]["snapshot-id"]} if self.snapshots else {}),
            **({"sequence-number": number} if self.version > 1 else {}),
            **({"first-row-id": self.next_row_id} if self.version > 2 else {}),
        }
        entries = [ManifestEntry(ManifestEntryStatus.ADDED, 2**62 + number, sequence, None, file) for file in added]
        older = [self.without(m, removed, snapshot) for m in self.manifests]
        self.manifests = [self.write_manifest(spec, snapshot, entries), *older]
        ManifestWriter(self.version, self.habits).write_list(snapshot, self.manifests)
        self.next_row_id += snapshot.get("added-rows", 0)
        self.snapshots.append(snapshot)
        return snapshot.get("sequence-number", 0) if sequence is None else sequence

    def without(self, manifest: ManifestFile, removed: list[DataFile], snapshot: Json) -> ManifestFile:
        def goes(entry: ManifestEntry) -> bool:  # Vectors that share a file are equal to PyIceberg.
            return any(entry.data_file is file for file in removed)

        spec, entries = self.contents.get(manifest.manifest_path, ({}, []))
        if not any(map(goes, entries)):
            return manifest
        rewritten = []
        for entry in entries:
            status = ManifestEntryStatus.DELETED if goes(entry) else ManifestEntryStatus.EXISTING
            owner = snapshot["snapshot-id"] if goes(entry) else entry.snapshot_id
            sequence = entry.sequence_number or manifest.sequence_number
            rewritten.append(ManifestEntry(status, owner, sequence, sequence, entry.data_file))
        return self.write_manifest(spec, snapshot, rewritten)

    def write_manifest(self, spec: Json, snapshot: Json, entries: list[ManifestEntry]) -> ManifestFile:
        sources = {f["source-id"] for f in spec["fields"]}
        schema = next(s for s in reversed(self.schemas) if sources <= {leaf.id for leaf in leaves(s["fields"])})
        path = (self.folder / "metadata" / f"{len(self.contents)}-m0.avro").as_uri()
        self.contents[path] = spec, [e for e in entries if e.status != ManifestEntryStatus.DELETED]
        return ManifestWriter(self.version, self.habits).write_manifest(path, schema, spec, snapshot, entries)
