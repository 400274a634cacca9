"""Compares each Parquet file in a folder with the rows that it was written from, and its statistics with its values."""

import json
import math
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg import types
from pyiceberg.conversions import to_bytes
from pyiceberg.io.pyarrow import pyarrow_to_schema
from pyiceberg.schema import Schema
from pyiceberg.utils.truncate import truncate_upper_bound_binary_string, truncate_upper_bound_text_string

Leaf = tuple[types.NestedField, list[Any], bool]


def same(got: Any, want: Any, what: Any) -> None:
    assert got == want, f"{what}: got {got!r:.500}, want {want!r:.500}"


def leaves(field: types.NestedField, values: list[Any], repeated: bool = False) -> Iterator[Leaf]:
    """Yields Parquet's columns, in which an empty list or a null parent counts as a null."""
    kind = field.field_type
    if isinstance(kind, types.StructType):
        for child in kind.fields:
            yield from leaves(child, [v and v[child.name] for v in values], repeated)
    elif isinstance(kind, types.ListType):
        yield from leaves(kind.element_field, [e for v in values for e in v or [None]], True)
    elif isinstance(kind, types.MapType):
        for i, child in enumerate([kind.key_field, kind.value_field]):
            yield from leaves(child, [e[i] for v in values for e in v or [(None, None)]], True)
    else:
        yield field, values, repeated


def columns(schema: Schema, table: pa.Table) -> list[Leaf]:
    return [leaf for field in schema.fields for leaf in leaves(field, table[field.name].to_pylist())]


def is_nan(value: Any) -> bool:
    return isinstance(value, float) and math.isnan(value)


def bounds(values: list[Any]) -> tuple[Any, Any] | None:
    present = [v for v in values if v is not None]
    if not present or any(map(is_nan, present)):
        return None
    lower, upper = min(present), max(present)
    if isinstance(lower, uuid.UUID):
        return (lower.bytes, upper.bytes) if len({(v.bytes[0] >> 7, v.bytes[8] >> 7) for v in present}) == 1 else None
    if isinstance(lower, float):
        return lower or -0.0, upper or 0.0
    return None if isinstance(lower, str) and max(len(lower), len(upper)) > 4096 else (lower, upper)


def manifest_bounds(kind: types.PrimitiveType, values: list[Any]) -> list[str | None]:
    if not (both := bounds(values)):
        return [None, None]
    if isinstance(kind, types.StringType):
        both = both[0][:16], truncate_upper_bound_text_string(both[1], 16)
    if isinstance(kind, types.BinaryType):
        both = both[0][:16], truncate_upper_bound_binary_string(both[1], 16)
    return [to_bytes(kind, bound).hex() for bound in both]


def judge(path: Path) -> None:
    facts = json.loads(path.with_suffix(".json").read_text())
    schema, file, parquet = Schema.model_validate(facts["schema"]), facts["file"], pq.ParquetFile(path)
    given = pa.ipc.open_stream(path.with_suffix(".arrow").read_bytes()).read_all()
    same(str(pyarrow_to_schema(parquet.schema_arrow)), str(schema), "the schema")
    same(
        [parquet.schema.column(i).physical_type for i in (5, 6, 7)],
        ["INT32", "INT64", "FIXED_LEN_BYTE_ARRAY"],
        "decimals",
    )
    same(repr(parquet.read().to_pylist()), repr(given.to_pylist()), "the rows")
    same([file["Rows"], file["Size"]], [len(given), path.stat().st_size], "the size")

    def metric(name: str, field: types.NestedField) -> Any:
        return {m["Key"]: m["Value"] for m in file[name] or []}.get(field.field_id)

    groups = [parquet.metadata.row_group(i) for i in range(parquet.num_row_groups)]
    same(len(groups), math.ceil(len(given) / int(facts["properties"]["write.parquet.row-group-limit"])), "row groups")
    same(
        file["SplitOffsets"],
        [g.column(0).dictionary_page_offset or g.column(0).data_page_offset for g in groups],
        "offsets",
    )
    same(groups[0].column(0).compression.lower(), facts["properties"]["write.parquet.compression-codec"], "the codec")
    for i, (field, values, repeated) in enumerate(columns(schema, given)):
        nans = sum(map(is_nan, values)) if isinstance(field.field_type, types.FloatType | types.DoubleType) else None
        size = sum(g.column(i).total_compressed_size for g in groups)
        counts = [metric(name, field) for name in ("ValueCounts", "NullCounts", "NaNCounts", "ColumnSizes")]
        same(counts, [len(values), values.count(None), nans, size], field)
        want = manifest_bounds(field.field_type, [] if repeated else values)
        same([metric("LowerBounds", field), metric("UpperBounds", field)], want, field)
    for n, group in enumerate(groups):
        for i, (field, values, _) in enumerate(columns(schema, parquet.read_row_group(n))):
            stats = group.column(i).statistics
            same(stats.null_count, values.count(None), field)
            same((stats.min, stats.max) if stats.has_min_max else None, bounds(values), field)


paths = sorted(Path(sys.argv[1]).glob("*.parquet"))
for each in paths:
    judge(each)
print(len(paths), "files agree")
