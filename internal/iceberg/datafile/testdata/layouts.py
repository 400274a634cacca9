"""Has PyArrow write a file of each layout into a folder, and prints what reading each must give."""

import json
import random
import sys
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

cases: list[dict[str, Any]] = []


def field(name: str, kind: pa.DataType, id: int) -> pa.Field:
    return pa.field(name, kind, metadata={"PARQUET:field_id": str(id)})


def column(id: int, name: str, kind: Any, required: bool = False) -> dict[str, Any]:
    return {"id": id, "name": name, "type": kind, "required": required}


def struct(*fields: Any) -> dict[str, Any]:
    return {"type": "struct", "fields": fields}


def list_of(id: int, element: Any) -> dict[str, Any]:
    return {"type": "list", "element-id": id, "element": element, "element-required": False}


def case(
    name: str, table: pa.Table, columns: list[Any], want: list[Any] | str, mapping: Any = None, **options: Any
) -> None:
    """want is the rows, or a part of the reason for refusing the file."""
    path = f"{sys.argv[1]}/{len(cases)}.parquet"
    pq.write_table(table, path, **options)
    outcome = {"refusal": want} if isinstance(want, str) else {"rows": want}
    cases.append({"name": name, "path": path, "schema": struct(*columns), "mapping": mapping, **outcome})


def single(
    stored: pa.DataType, values: list[Any], wanted: str, want: list[Any] | str | None = None, **options: Any
) -> None:
    table = pa.table([pa.array([None, *values], stored)], pa.schema([field("old name", stored, 1)]))
    rows = want if isinstance(want, str) else [{"v": v} for v in [None, *(want or values)]]
    case(f"{stored} as {wanted} {options}", table, [column(1, "v", wanted)], rows, **options)


INEXACT, OTHER_TYPE = "not exactly", "cannot promote"
INT96 = {"use_deprecated_int96_timestamps": True}
far = [datetime(9999, 12, 31, 23, 59, 59, 999999), datetime(1, 1, 1), datetime(1969, 12, 31, 23, 59, 59, 1)]
single(pa.timestamp("us"), far, "timestamptz", [253402300799999999, -62135596800000000, -999999], **INT96)
single(pa.timestamp("ns"), [1001], "timestamp_ns", **INT96)
single(pa.timestamp("ns"), [1001], "timestamp", INEXACT, **INT96)
single(pa.timestamp("us"), far, "timestamp_ns", INEXACT, **INT96)
single(pa.timestamp("ms", "UTC"), [-1, 5], "timestamp", [-1000, 5000])
single(pa.timestamp("ms"), [2**62], "timestamp", INEXACT)
single(pa.timestamp("ns"), [-1000, 5000], "timestamptz", [-1, 5])
single(pa.timestamp("ns"), [1], "timestamp", INEXACT)
single(pa.date32(), [date(1969, 12, 31)], "timestamp", [-86400000000])
single(pa.time32("ms"), [time(1, 2, 3, 4000)], "time", ["01:02:03.004"])
single(pa.time64("ns"), [5000], "time", ["00:00:00.000005"])
single(pa.int64(), [1], "timestamp", OTHER_TYPE)
single(pa.date32(), [1], "int", OTHER_TYPE)
single(pa.int8(), [-128, 127], "int")
single(pa.uint16(), [65535], "long")
single(pa.uint32(), [2**32 - 1], "long")
single(pa.uint32(), [2**31], "int", INEXACT)
single(pa.uint64(), [2**52], "long")
single(pa.uint64(), [2**63], "long", INEXACT)
single(pa.float16(), [1.5, -(2.0**-24)], "float")
single(pa.float32(), [0.1], "double", [0.10000000149011612])
single(pa.float64(), [0.5], "float", OTHER_TYPE)
for precision in 3, 12, 30:
    for as_integer in False, True:
        single(
            pa.decimal128(precision, 2),
            [Decimal("-1.25"), Decimal("9.99")],
            "decimal(38, 2)",
            ["-1.25", "9.99"],
            store_decimal_as_integer=as_integer,
        )
single(pa.decimal256(50, 2), [Decimal("-1.20")], "decimal(9, 1)", ["-1.2"])
single(pa.decimal128(5, 1), [Decimal("-1.2")], "decimal(9, 3)", ["-1.200"])
single(pa.decimal128(5, 2), [Decimal("1.25")], "decimal(9, 1)", INEXACT)
single(pa.decimal128(5, 0), [Decimal(-1000)], "decimal(3, 0)", INEXACT)
for text in pa.large_string(), pa.string_view(), pa.dictionary(pa.int8(), pa.string()), pa.json_(), pa.binary():
    single(text, ['"富士山"', "1"], "string")
single(pa.binary(), [b"\xff"], "string", INEXACT)
single(pa.string(), ["a"], "binary", ["YQ=="])
single(pa.binary(2), [b"ab"], "fixed[3]", INEXACT)
UUID = "f79c3e09-677c-4bbd-a479-3f349cb785e7"
single(pa.binary(16), [bytes.fromhex(UUID.replace("-", ""))], "uuid", [UUID])
single(pa.string(), [UUID], "uuid")
single(pa.string(), ["x"], "uuid", INEXACT)
single(pa.null(), [None], "string")
single(pa.list_(pa.int32()), [[1]], "int", OTHER_TYPE)

a, b = column(1, "a", "long"), column(2, "b", "long")
bare = pa.table({"a": [1], "B": [2]})
half = bare.cast(pa.schema([field("a", pa.int64(), 1), pa.field("B", pa.int64())]))
names = [{"field-id": 1, "names": ["a"]}, {"field-id": 2, "names": ["b", "B"]}]
case("no ids", bare, [b, a], [{"a": 1, "b": 2}], names)
case("some ids", half, [a, b], [{"a": 1, "b": 2}], names)
case("a column that was never the table's", bare, [a, column(3, "c", "long")], [{"a": 1}], names[:1])
case("no ids and no mapping", bare, [a, b], "no name mapping")
case("some ids and no mapping", half, [a, b], "no name mapping")
case(
    "a name in another case",
    bare,
    [a, column(2, "renamed", "long")],
    "seems to be",
    [names[0], {"field-id": 2, "names": ["b"]}],
)
case(
    "a mapping of other columns",
    bare,
    [column(3, "c", "long")],
    "none of its columns",
    [{"field-id": 3, "names": ["c"]}],
)
case("ids against the mapping", half, [a, b], "in the name mapping", [{"field-id": 2, "names": ["a"]}])
case("one id twice", bare, [a], "both have the id", [{"field-id": 1, "names": ["a", "B"]}])
case("a required column is absent", half, [column(3, "c", "long", True)], "lacks the required", names)
case("a column in another place", half, [column(3, "s", struct(a))], "another place", names)

dice = random.Random(1)


def maybe(value: Any) -> Any:
    return None if dice.random() < 0.2 else value


def some(make: Any) -> Any:
    return maybe([maybe(make()) for _ in range(dice.choice([0, 1, 2, 5]))])


def entries() -> Any:
    return [
        {"key": f"k{n}", "value": maybe({"tags": some(lambda: "t" * dice.randrange(4)), "on": maybe(n == 1)})}
        for n in range(dice.randrange(3))
    ]


# The children of lists and maps have no ids, as in Delta Kernel's files.
value = pa.struct([field("tags", pa.list_(pa.string()), 7), field("on", pa.bool_(), 9)])
stored = pa.schema([field("grid", pa.large_list(pa.list_(pa.int32())), 1), field("m", pa.map_(pa.string(), value), 4)])
rows = [{"grid": some(lambda: some(lambda: dice.randrange(99))), "m": maybe(entries())} for _ in range(5000)]
nested = pa.Table.from_pylist(rows, stored)


def map_of(*fields: Any) -> dict[str, Any]:
    return column(
        4,
        "m",
        {"type": "map", "key-id": 5, "key": "string", "value-id": 6, "value": struct(*fields), "value-required": False},
    )


columns = [
    column(1, "grid", list_of(2, list_of(3, "long"))),
    map_of(column(7, "tags", list_of(8, "string")), column(9, "on", "boolean")),
]
case("nested", nested, columns, rows, row_group_size=1700, data_page_size=500, write_batch_size=70)
case(
    "nested in version 2 pages",
    nested,
    columns,
    rows,
    data_page_version="2.0",
    use_dictionary=False,
    use_compliant_nested_type=False,
    data_page_size=500,
)
emptied = [{"m": row["m"] and [{"key": e["key"], "value": e["value"] and {}} for e in row["m"]]} for row in rows]
case("a struct whose fields were all replaced", nested, [map_of(column(10, "new", "int"))], emptied)
case("no rows", nested.slice(0, 0), columns, [])

# Pages of over 1 MiB are decoded as a stream.
long = [maybe("x" * dice.choice([0, 10, 9000]) + str(n)) for n in range(1500)]
for version in "1.0", "2.0":
    for codec in "zstd", "gzip", "snappy", "none":
        single(pa.string(), long, "string", compression=codec, use_dictionary=False, data_page_version=version)
for encoding in "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY":
    single(pa.string(), long, "string", use_dictionary=False, column_encoding=encoding)
for encoding in "DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT":
    single(
        pa.int64(),
        [maybe(dice.randrange(2**40)) for _ in range(3000)],
        "long",
        use_dictionary=False,
        column_encoding=encoding,
    )
single(pa.string(), [""] * 3000 + ["w" * 100_000] * 100, "string")

json.dump(cases, sys.stdout)
