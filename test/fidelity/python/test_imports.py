from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.catalog import load_catalog
from server import EAGER, URI, ServedTable


def test_imported_files_of_different_layouts_keep_their_rows() -> None:
    def columns(number: pa.DataType, unit: str, text: pa.DataType) -> pa.Schema:
        return pa.schema({"id": number, "at": pa.timestamp(unit), "price": pa.decimal128(9, 2), "tags": pa.list_(text)})

    table = load_catalog("serac", type="rest", uri=URI).create_table(
        "db.imports", columns(pa.int64(), "us", pa.string()), properties=EAGER
    )
    folder = Path(table.location().removeprefix("file://"), "data")
    folder.mkdir(parents=True)
    layouts: list[tuple[pa.Schema, dict[str, Any]]] = [
        (columns(pa.int8(), "ms", pa.large_string()), {"use_compliant_nested_type": False}),
        (columns(pa.uint16(), "us", pa.string()), {"store_decimal_as_integer": True, "data_page_version": "2.0"}),
        (columns(pa.int64(), "us", pa.string()), {"use_deprecated_int96_timestamps": True, "write_statistics": False}),
    ]
    rows = [
        {"id": n, "at": datetime(1969, 12, 31, n, 0, 0, 5000), "price": Decimal("-1.25") * n, "tags": ["a", None][:n]}
        for n in range(3)
    ]
    for row, (schema, options) in zip(rows, layouts, strict=True):
        pq.write_table(pa.Table.from_pylist([row], schema), folder / f"{row['id']}.parquet", **options)
    table.add_files([f"file://{path}" for path in folder.iterdir()])

    result = ServedTable("imports").run("compact")
    assert len(list(table.refresh().scan().plan_files())) == 1, result
    assert table.scan().to_arrow().sort_by("id").to_pylist() == rows
