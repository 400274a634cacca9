"""Writes manifests and manifest lists with PyIceberg's schemas and Avro encoder. Its own writers stop at format 2."""

import json
from dataclasses import dataclass

from columns import Json
from habits import Habit
from pyiceberg.avro.file import AvroFile, AvroOutputFile
from pyiceberg.io.pyarrow import PyArrowFileIO
from pyiceberg.manifest import (
    MANIFEST_LIST_FILE_SCHEMAS,
    DataFileContent,
    ManifestEntry,
    ManifestEntryStatus,
    ManifestFile,
    PartitionFieldSummary,
    construct_partition_summaries,
    data_file_with_partition,
    manifest_entry_schema_with_data_file,
)
from pyiceberg.partitioning import PartitionSpec
from pyiceberg.schema import Schema
from pyiceberg.typedef import Record

IO = PyArrowFileIO()
# Records have the fields of this format, whichever they are written in.
NEWEST = 3
FIRST_ROW_ID = [field.name for field in MANIFEST_LIST_FILE_SCHEMAS[NEWEST].fields].index("first_row_id")


def all_optional(schema: Json) -> Schema:
    return Schema.model_validate_json(json.dumps(schema).replace('"required": true', '"required": false'))


@dataclass
class ManifestWriter:
    version: int
    habits: set[Habit]

    def write_avro(self, path: str, name: str, schemas: dict[int, Schema], header: Json, records: list[Record]) -> int:
        stored = schemas[self.version]
        if Habit.NULLABLE_AVRO in self.habits:
            stored = all_optional(json.loads(stored.model_dump_json()))
        header = {key: str(value) for key, value in header.items()} | {"format-version": str(self.version)}
        output = IO.new_output(path)
        with AvroOutputFile(output, stored, name, schemas[NEWEST], header) as file:
            file.write_block(records)
        return len(output)

    def write_manifest(
        self, path: str, schema: Json, spec: Json, snapshot: Json, entries: list[ManifestEntry]
    ) -> ManifestFile:
        # PyIceberg would allow no null in the void partition of a required column.
        shape, columns = PartitionSpec.model_validate(spec), all_optional(schema)
        deletes = entries[0].data_file.content != DataFileContent.DATA
        header = {
            "schema": json.dumps(schema),
            "partition-spec": json.dumps(spec["fields"]),
            "partition-spec-id": spec["spec-id"],
        }
        if deletes and Habit.WRONG_CONTENT in self.habits:
            header["content"] = "data"
        elif self.version > 1 and Habit.NO_CONTENT not in self.habits:
            header["content"] = "deletes" if deletes else "data"
        schemas = {version: entry_schema(version, shape, columns) for version in (self.version, NEWEST)}
        counts = {}
        for status in ManifestEntryStatus:
            rows = [entry.data_file.record_count for entry in entries if entry.status == status]
            counts |= {f"{status.name.lower()}_files_count": len(rows), f"{status.name.lower()}_rows_count": sum(rows)}
        sequence = snapshot.get("sequence-number", 0)
        return ManifestFile.from_args(
            NEWEST,
            manifest_path=path,
            manifest_length=self.write_avro(path, "manifest_entry", schemas, header, entries),
            partition_spec_id=spec["spec-id"],
            content=int(deletes),
            sequence_number=sequence,
            min_sequence_number=min(sequence if e.sequence_number is None else e.sequence_number for e in entries),
            added_snapshot_id=snapshot["snapshot-id"],
            partitions=construct_partition_summaries(shape, columns, [e.data_file.partition for e in entries]),
            **counts,
        )

    def write_list(self, snapshot: Json, manifests: list[ManifestFile]) -> None:
        """In format 3 it gives row ids to the manifests that have none, and counts them in the snapshot."""
        if self.version > 2:
            snapshot["added-rows"] = 0
            for m in (m for m in manifests if not m.content and m[FIRST_ROW_ID] is None):
                m[FIRST_ROW_ID] = snapshot["first-row-id"] + snapshot["added-rows"]
                snapshot["added-rows"] += m.added_rows_count + m.existing_rows_count
        header = {"snapshot-id": snapshot["snapshot-id"]}
        self.write_avro(snapshot["manifest-list"], "manifest_file", MANIFEST_LIST_FILE_SCHEMAS, header, manifests)


def entry_schema(version: int, spec: PartitionSpec, columns: Schema) -> Schema:
    """PyIceberg declares equality ids as longs, which Java refuses."""
    file = data_file_with_partition(spec.partition_type(columns), version)
    text = manifest_entry_schema_with_data_file(version, file).model_dump_json()
    return Schema.model_validate_json(text.replace('136,"element":"long"', '136,"element":"int"'))


def read_list(path: str) -> list[ManifestFile]:
    kinds = {-1: ManifestFile, 508: PartitionFieldSummary}
    with AvroFile(IO.new_input(path), MANIFEST_LIST_FILE_SCHEMAS[NEWEST], kinds) as file:
        return list(file)
