"""Compares every bound and count with the rows. That stands for all the filters that were not tried."""

from collections import defaultdict
from typing import Any
from unittest.mock import patch
from uuid import UUID

import pyarrow.parquet as pq
from columns import ID
from files import iceberg_type, ordered
from habits import Habit
from model import Model
from orders import Z_ORDER, check_sorted
from pyiceberg.avro.decoder import StreamingBinaryDecoder
from pyiceberg.conversions import from_bytes
from pyiceberg.manifest import DataFile, DataFileContent, ManifestFile, read_manifest_list
from pyiceberg.table import StaticTable
from pyiceberg.types import IcebergType
from values import is_nan


def plain(value: Any) -> Any:
    return value.bytes if isinstance(value, UUID) else value


def check_covers(what: str, kind: IcebergType, lower: bytes | None, upper: bytes | None, values: list[Any]) -> None:
    for value in ordered([plain(v) for v in values]):
        assert lower is None or plain(from_bytes(kind, lower)) <= value, f"the lower bound of {what} hides a value"
        assert upper is None or plain(from_bytes(kind, upper)) >= value, f"the upper bound of {what} hides a value"


def check_summaries(table: StaticTable, manifest: ManifestFile, files: list[DataFile]) -> None:
    spec = table.specs()[manifest.partition_spec_id]
    for position, summary in enumerate(manifest.partitions or []):
        field, values = spec.fields[position], [f.partition[position] for f in files]
        what = f"{field} in {manifest.manifest_path}"
        assert summary.contains_null or None not in values, what
        assert summary.contains_nan is not False or not any(map(is_nan, values)), what
        if ordered(values):
            assert None not in (summary.lower_bound, summary.upper_bound), f"a bound of {what} is missing"
            schema = next(s for s in reversed(table.metadata.schemas) if field.source_id in s.field_ids)
            kind = field.transform.result_type(schema.find_type(field.source_id))
            check_covers(what, kind, summary.lower_bound, summary.upper_bound, values)


# PyIceberg's compiled decoder narrows a double to a float.
@patch("pyiceberg.avro.file.new_decoder", StreamingBinaryDecoder)
def audit(model: Model, metadata: str) -> dict[int, str]:
    """Also checks the order of what one run of compaction wrote. Returns the data file that holds each row."""
    table, places = StaticTable.from_metadata(metadata), {}
    sources = {row[ID]: (row, written) for written in model.files for row in written.rows}
    originals, outputs = {written.path for written in model.files}, defaultdict(list)
    is_sorted = model.order and Z_ORDER not in model.properties
    for manifest in read_manifest_list(table.io.new_input(table.current_snapshot().manifest_list)):
        files = [entry.data_file for entry in manifest.fetch_manifest_entry(table.io)]
        check_summaries(table, manifest, files)
        for file in (f for f in files if f.content == DataFileContent.DATA):
            ids = pq.ParquetFile(file.file_path.removeprefix("file://")).read(["id"])["id"].to_pylist()
            places |= dict.fromkeys(ids, file.file_path)
            partition = (
                manifest.partition_spec_id,
                repr(tuple(plain(file.partition[i]) for i in range(len(file.partition)))),
            )
            assert {(sources[n][1].spec["spec-id"], repr(sources[n][1].partition)) for n in ids} == {partition}
            if file.file_path not in originals:
                assert file.sort_order_id == (table.sort_order().order_id if is_sorted else None)
                outputs[partition].append([sources[n][0] for n in ids])
            elif Habit.UNTRUE_STATISTICS in model.habits:
                continue
            for leaf in model.columns.leaves():
                what, values = f"{leaf} in {file.file_path}", [model.columns.value(sources[n][0], leaf) for n in ids]
                lower, upper = (dict(bounds or {}).get(leaf.id) for bounds in (file.lower_bounds, file.upper_bounds))
                check_covers(what, iceberg_type(leaf.kind), lower, upper, values)
                for counts, true in [
                    (file.value_counts, len(values)),
                    (file.null_value_counts, values.count(None)),
                    (file.nan_value_counts, sum(map(is_nan, values))),
                ]:
                    assert dict(counts or {}).get(leaf.id, true) == true, f"a count of {what} is wrong"
    for files in outputs.values() if is_sorted else []:
        check_sorted(model.order, model.columns, files)
    return places
