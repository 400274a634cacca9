"""A table that is written straight to files: no catalog lets a format 2 table gain defaults."""

import json
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any
from uuid import UUID

from columns import ID, Columns, Json, Row, leaves
from files import metrics, untrue, write_parquet
from habits import Habit
from history import History
from manifests import NEWEST
from orders import Term
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat
from pyiceberg.typedef import Record

TAG, ORDER_ID = "kept", 3


@dataclass
class Written:
    """A data file."""

    path: str
    spec: Json
    partition: tuple[Any, ...]
    rows: list[Row]
    # traits say what is special about it, so that the test can tell what compaction has met.
    traits: set[str]
    sequence: int = 0
    # The positions that are deleted, and the deletion vector that holds them all.
    deleted: set[int] = field(default_factory=set)
    vector: DataFile | None = None

    def shares_partition(self, other: "Written") -> bool:
        return self.spec is other.spec and repr(self.partition) == repr(other.partition)


class Model:
    """A table's files, and the rows that they must give."""

    def __init__(self, dice: Random, folder: Path, columns: Columns, version: int, habits: set[Habit]) -> None:
        self.dice, self.folder, self.columns, self.habits = dice, folder, columns, habits
        self.history = History(folder, version, habits)
        self.schemas = self.history.schemas
        self.specs: list[Json] = []
        self.order: list[Term] = []
        self.properties: dict[str, str] = {}
        self.files: list[Written] = []
        self.live: dict[int, Row] = {}
        for name in "data", "metadata":
            (folder / name).mkdir(parents=True)
        self.note_schema()

    def note_schema(self) -> None:
        self.schemas.append({"type": "struct", "schema-id": len(self.schemas), "fields": deepcopy(self.columns.fields)})

    def add(self, batches: list[tuple[tuple, list[Row]]], sequence: int | None = None) -> None:
        """Commits a data file for each partition and its rows."""
        spec, fields = self.specs[-1], self.columns.fields
        traits: set[str] = self.habits & {Habit.NULLABLE_AVRO, Habit.OTHER_ENCODINGS, Habit.UNTRUE_STATISTICS}
        traits |= self.habits & {Habit.NO_CONTENT} if self.history.version > 1 else set()
        traits |= self.habits & {Habit.FOREIGN_NAMES} if spec["fields"] else set()
        traits |= {"an older sequence number than its snapshot's"} if sequence else set()
        identities = {f["source-id"] for f in spec["fields"] if f["transform"] == "identity"}
        # Compaction refuses a file without a column that has a default and a null partition: engines disagree on it.
        identities -= self.columns.defaults.keys()
        if Habit.NO_IDENTITY_COLUMNS in self.habits and any(f["id"] in identities for f in fields):
            fields, traits = [f for f in fields if f["id"] not in identities], traits | {Habit.NO_IDENTITY_COLUMNS}
        added = [self.write(DataFileContent.DATA, partition, fields, rows) for partition, rows in batches]
        sequence = self.history.commit("append", spec, added, [], sequence)
        for file, (partition, rows) in zip(added, batches, strict=True):
            self.files.append(Written(file.file_path, spec, partition, rows, set(traits), sequence))
            self.live |= {row[ID]: row for row in rows}

    def write(
        self, content: DataFileContent, partition: tuple, fields: list[Json], rows: list[Row], keys: Any = None
    ) -> DataFile:
        path = self.folder / "data" / f"{next(self.history.numbers)}.parquet"
        # PyIceberg reads position deletes in few encodings.
        other_encodings = content != DataFileContent.POSITION_DELETES and Habit.OTHER_ENCODINGS in self.habits
        write_parquet(self.dice, str(path), fields, rows, other_encodings)
        described = metrics({leaf: [self.columns.value(row, leaf) for row in rows] for leaf in leaves(fields)})
        if content == DataFileContent.DATA and Habit.UNTRUE_STATISTICS in self.habits:
            described = untrue(self.dice, described)
        return DataFile.from_args(
            NEWEST,
            content=content,
            file_path=path.as_uri(),
            file_format=FileFormat.PARQUET,
            partition=Record(*partition),
            record_count=len(rows),
            file_size_in_bytes=path.stat().st_size,
            equality_ids=keys,
            **described,
        )

    def write_metadata(self) -> str:
        """Tiny pages and row groups stand for the many that a real file has."""
        choices = {
            "write.metadata.metrics.default": ["truncate(16)", "truncate(16)", "truncate(1)", "full", "counts", "none"],
            "write.parquet.row-group-limit": ["1048576", "1048576", "3"],
            "write.parquet.page-row-limit": ["20000", "2"],
            "write.parquet.page-size-bytes": ["1048576", "1"],
            "write.parquet.dict-size-bytes": ["2097152", "1"],
            "write.parquet.compression-codec": ["zstd", "gzip", "uncompressed"],
            "write.parquet.page-version": ["1", "1", "2"],
            "write.parquet.bloom-filter-max-bytes": ["1024"],
        }
        for leaf in self.columns.leaves():
            choices[f"write.parquet.bloom-filter-enabled.column.{leaf.name}"] = ["false", "false", "true"]
        history = self.history
        head = history.snapshots[-1]
        order_id = ORDER_ID if self.order else 0
        document = {
            "format-version": history.version,
            "table-uuid": str(UUID(int=self.dice.getrandbits(128), version=4)),
            "location": self.folder.as_uri(),
            "last-updated-ms": head["timestamp-ms"],
            "last-column-id": next(self.columns.ids),
            "schemas": self.schemas,
            "current-schema-id": len(self.schemas) - 1,
            "partition-specs": self.specs,
            "default-spec-id": len(self.specs) - 1,
            "last-partition-id": max([999, *(f["field-id"] for spec in self.specs for f in spec["fields"])]),
            "sort-orders": [{"order-id": order_id, "fields": [term.json() for term in self.order]}],
            "default-sort-order-id": order_id,
            "properties": {name: self.dice.choice(values) for name, values in choices.items()} | self.properties,
            "snapshots": history.snapshots,
            "current-snapshot-id": head["snapshot-id"],
            "refs": {
                "main": {"type": "branch", "snapshot-id": head["snapshot-id"]},
                TAG: {"type": "tag", "snapshot-id": self.dice.choice(history.snapshots[:4])["snapshot-id"]},
            },
        }
        if history.version == 1:
            document |= {"schema": self.schemas[-1], "partition-spec": self.specs[-1]["fields"]}
        else:
            document["last-sequence-number"] = head.get("sequence-number", 0)
        if history.version > 2:
            document["next-row-id"] = history.next_row_id
        path = self.folder / "metadata" / "00000-first.metadata.json"
        path.write_text(json.dumps(document))
        return path.as_uri()
