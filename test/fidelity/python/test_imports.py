from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.catalog import load_catalog
from pyiceberg.manifest import DataFile, DataFileContent, FileFormat
from pyiceberg.typedef import Record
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
        (columns(pa.int64(), "us", pa.string()), {"use_deprecated_int96_timestamps": True}),
    ]
    rows = [
        {"id": n, "at": datetime(1969, 12, 31, n, 0, 0, 5000), "price": Decimal("-1.25") * n, "tags": ["a", None][:n]}
        for n in range(3)
    ]
    for row, (schema, options) in zip(rows, layouts, strict=True):
        pq.write_table(pa.Table.from_pylist([row], schema), folder / f"{row['id']}.parquet", **options)
    # add_files refuses INT96, which Java's imports accept.
    with table.transaction() as change:
        change.set_properties({"schema.name-mapping.default": table.schema().name_mapping.model_dump_json()})
        with change.update_snapshot().fast_append() as append:
            for path in folder.iterdir():
                described = DataFile.from_args(
                    content=DataFileContent.DATA,
                    file_path=f"file://{path}",
                    file_format=FileFormat.PARQUET,
                    partition=Record(),
                    record_count=1,
                    file_size_in_bytes=path.stat().st_size,
                )
                described.spec_id = 0
                append.append_data_file(described)

    result = ServedTable("imports").run("compact")
    assert len(list(table.refresh().scan().plan_files())) == 1, result
    assert table.scan().to_arrow().sort_by("id").to_pylist() == rows
