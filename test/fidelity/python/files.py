"""Writes Parquet files with Arrow, and describes them for a manifest."""

from functools import cache
from random import Random
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from columns import Json, Leaf, Row
from pyiceberg.conversions import to_bytes
from pyiceberg.types import IcebergType, NestedField
from values import FLOATS, family, is_nan, numbers_in

ARROW_TYPES = {
    "boolean": pa.bool_(),
    "int": pa.int32(),
    "long": pa.int64(),
    "float": pa.float32(),
    "double": pa.float64(),
    "date": pa.date32(),
    "time": pa.time64("us"),
    "timestamp": pa.timestamp("us"),
    "timestamptz": pa.timestamp("us", "UTC"),
    "string": pa.string(),
    "binary": pa.binary(),
}
ENCODINGS = {
    "BOOLEAN": ["RLE"],
    "INT32": ["DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"],
    "INT64": ["DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"],
    "FLOAT": ["BYTE_STREAM_SPLIT"],
    "DOUBLE": ["BYTE_STREAM_SPLIT"],
    "BYTE_ARRAY": ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"],
    "FIXED_LEN_BYTE_ARRAY": ["BYTE_STREAM_SPLIT", "DELTA_BYTE_ARRAY"],
}


@cache
def iceberg_type(kind: str) -> IcebergType:
    return NestedField.model_validate({"id": 1, "name": "any", "type": kind}).field_type


def arrow_field(number: int, name: str, kind: Any, required: bool) -> pa.Field:
    return pa.field(name, arrow_type(kind), not required, {"PARQUET:field_id": str(number)})


def arrow_type(kind: Any) -> pa.DataType:
    match family(kind) if isinstance(kind, str) else kind["type"]:
        case "struct":
            return pa.struct(arrow_field(f["id"], f["name"], f["type"], f["required"]) for f in kind["fields"])
        case "list":
            return pa.list_(arrow_field(kind["element-id"], "element", kind["element"], kind["element-required"]))
        case "map":
            key = arrow_field(kind["key-id"], "key", kind["key"], True)
            return pa.map_(key, arrow_field(kind["value-id"], "value", kind["value"], kind["value-required"]))
        case "decimal":
            return pa.decimal128(*numbers_in(kind))
        case "fixed":
            return pa.binary(*numbers_in(kind))
        case "uuid":
            return pa.uuid()
    return ARROW_TYPES[kind]


def arrow_array(kind: Any, values: list[Any], wanted: pa.DataType, required: bool) -> pa.Array:
    """Built by parts, since Arrow converts no nested UUIDs, and Parquet takes no null in a required field."""
    if isinstance(kind, str):
        if required:
            values = [
                bytes(wanted.byte_width) if v is None and family(kind) in ("uuid", "fixed") else v for v in values
            ]
            values = [{"string": "", "binary": b"", "boolean": False}.get(kind, 0) if v is None else v for v in values]
        return pa.array(values, wanted)
    mask = None if required else pa.array([v is None for v in values], pa.bool_())
    if kind["type"] == "struct":
        parts = [
            arrow_array(f["type"], [v and v[f["id"]] for v in values], field.type, f["required"])
            for f, field in zip(kind["fields"], wanted, strict=True)
        ]
        return pa.StructArray.from_arrays(parts, fields=list(wanted), mask=mask)
    ends = [0]
    for value in values:
        ends.append(ends[-1] + len(value or []))
    offsets, items = pa.array(ends, pa.int32()), [item for value in values for item in value or []]
    if kind["type"] == "list":
        elements = arrow_array(kind["element"], items, wanted.value_type, kind["element-required"])
        return pa.ListArray.from_arrays(offsets, elements, wanted, mask=mask)
    mapped = [item for value in values for item in (value or {}).values()]
    keys = arrow_array(kind["key"], items, wanted.key_type, True)
    mapped_array = arrow_array(kind["value"], mapped, wanted.item_type, kind["value-required"])
    return pa.MapArray.from_arrays(offsets, keys, mapped_array, wanted, mask=mask)


def write_parquet(dice: Random, path: str, fields: list[Json], rows: list[Row], other_encodings: bool) -> None:
    """It writes no statistics, so that no reader passes a row over before the jobs have run."""
    kind = {"type": "struct", "fields": fields}
    table = pa.Table.from_struct_array(arrow_array(kind, rows, arrow_type(kind), True))
    options = {
        "write_statistics": False,
        "row_group_size": dice.choice([max(2, len(rows) // 3), 1000, 1000]),
        "use_dictionary": dice.random() < 0.5,
        "store_schema": dice.random() < 0.5,
        "store_decimal_as_integer": dice.random() < 0.5,
        "compression": dice.choice(["none", "gzip"]),
    }
    pq.write_table(table, path, **options)
    if other_encodings:
        options |= {
            "use_dictionary": False,
            "column_encoding": {c.path: dice.choice(ENCODINGS[c.physical_type]) for c in pq.read_metadata(path).schema},
            "data_page_version": dice.choice(["1.0", "2.0"]),
            "compression": dice.choice(["snappy", "zstd", "lz4"]),
        }
        pq.write_table(table, path, **options)


def ordered(values: list[Any]) -> list[Any]:
    """The values that bounds cover, with the negative zero first."""
    present = [v for v in values if v is not None and not is_nan(v)]
    return sorted(present, key=lambda v: (v, repr(v) != "-0.0"))


def metrics(columns: dict[Leaf, list[Any]]) -> Json:
    """UUIDs get no bounds, as readers disagree on their order."""
    bounded = {leaf: ordered(values) for leaf, values in columns.items() if leaf.kind != "uuid" and ordered(values)}
    return {
        "value_counts": {leaf.id: len(values) for leaf, values in columns.items()},
        "null_value_counts": {leaf.id: values.count(None) for leaf, values in columns.items()},
        "nan_value_counts": {
            leaf.id: sum(map(is_nan, values)) for leaf, values in columns.items() if leaf.kind in FLOATS
        },
        "lower_bounds": {leaf.id: to_bytes(iceberg_type(leaf.kind), values[0]) for leaf, values in bounded.items()},
        "upper_bounds": {leaf.id: to_bytes(iceberg_type(leaf.kind), values[-1]) for leaf, values in bounded.items()},
    }


def untrue(dice: Random, true: Json) -> Json:
    """Metrics that no file can have."""
    match dice.choice(["swapped bounds", "too many nulls", "negative counts"]):
        case "swapped bounds":
            return true | {"lower_bounds": true["upper_bounds"], "upper_bounds": true["lower_bounds"]}
        case "too many nulls":
            counts = dict.fromkeys(true["value_counts"], 1000)
            return true | {"value_counts": counts, "null_value_counts": counts}
    counts = dict.fromkeys(true["value_counts"], -1)
    return true | {"value_counts": counts, "null_value_counts": counts}
