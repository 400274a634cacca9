"""Write a table of small files, copy it, and sum up its rows.

Usage: tables.py URI write TABLE SHAPE FILES ROWS | copy TABLE NEW SORT_COLUMN_OR_EMPTY | sum TABLE
"""

import json
import os
import random
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.io.pyarrow import schema_to_pyarrow
from pyiceberg.manifest import DataFile
from pyiceberg.table import Table
from pyiceberg.transforms import IdentityTransform

KINDS = pa.array(["view", "click", "search", "add_to_cart", "checkout", "purchase", "refund", "sign_in"])
START_MICROS = 1_767_225_600_000_000

catalog = RestCatalog("serac", uri=sys.argv[1])


def random_values(file: int, rows: int) -> pa.Table:
    """Return three columns that hardly compress."""
    dice = random.Random(file)

    def column(kind: pa.DataType, content: bytes) -> pa.Array:
        return pa.Array.from_buffers(kind, rows, [None, pa.py_buffer(content)])

    return pa.table(
        {
            "user_id": column(pa.int64(), dice.randbytes(8 * rows)),
            "share": pc.random(rows, initializer=file),
            "token": column(pa.binary(32), dice.randbytes(16 * rows).hex().encode()).cast(pa.string()),
        }
    )


def events(file: int, rows: int) -> pa.Table:
    """Return nine columns of a shop's web events, most of whose values repeat."""
    seeds = iter(range(file * 100, (file + 1) * 100))

    def below(limit: float, skew: int = 1) -> pa.Array:
        """Return random whole numbers. With a skew, the low ones are the common ones."""
        share = pc.power(pc.random(rows, initializer=next(seeds)), skew)
        return pc.floor(pc.multiply(share, float(limit))).cast(pa.int64())

    def named(prefix: str, numbers: pa.Array) -> pa.Array:
        return pc.binary_join_element_wise(prefix, numbers.cast(pa.string()), "")

    at = pc.add(pc.cumulative_sum(below(1000)), START_MICROS + file * rows * 1000)
    return pa.table(
        {
            "id": pa.array(range(file * rows, (file + 1) * rows)),
            "at": at.cast(pa.timestamp("us", "UTC")),
            "user_id": below(5e6),
            "session": named("s-", below(1e15)),
            "kind": KINDS.take(below(len(KINDS), 3)),
            "country": named("country ", below(200, 3)),
            "page": named("https://shop.example/products/", below(1e5, 4)),
            "quantity": below(20, 2).cast(pa.int32()),
            "amount": pc.if_else(pc.less(below(10), 3), pc.divide(below(1e5), 100.0), None),
        }
    )


def data_folder(table: Table) -> str:
    folder = table.location().removeprefix("file://") + "/data"
    os.makedirs(folder)
    return folder


def data_files(name: str) -> list[DataFile]:
    return [task.file for task in catalog.load_table(name).scan().plan_files()]


def write(name: str, shape: str, files: str, rows: str) -> None:
    rows_of = {"random": random_values, "events": events}[shape]
    table = catalog.create_table(name, rows_of(0, 1).schema)
    folder, with_ids = data_folder(table), schema_to_pyarrow(table.schema())

    def write_one(file: int) -> str:
        path = f"{folder}/{file}.parquet"
        pq.write_table(rows_of(file, int(rows)).cast(with_ids), path, compression="zstd", store_schema=False)
        return "file://" + path

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        table.add_files(list(pool.map(write_one, range(int(files)))), check_duplicate_files=False)


def copy(source: str, name: str, sort_column: str) -> None:
    table = catalog.create_table(name, catalog.load_table(source).schema())
    folder, paths = data_folder(table), []
    for file in data_files(source):
        paths.append(f"file://{folder}/{os.path.basename(file.file_path)}")
        os.link(file.file_path.removeprefix("file://"), paths[-1].removeprefix("file://"))
    table.add_files(paths, check_duplicate_files=False)
    if sort_column:
        with table.update_sort_order() as order:
            order.asc(sort_column, IdentityTransform())


def as_numbers(values: pa.Array) -> pa.Array:
    """Stand in for a text by its length and the place of its first 7."""
    if pa.types.is_string(values.type):
        return pc.add(pc.multiply(pc.binary_length(values), 100), pc.find_substring(values, "7")).cast(pa.int64())
    return values.cast(pa.int64()) if values.type.bit_width == 32 else values.view(pa.int64())


def sum_up(name: str) -> None:
    """Print the files' number and size, whether each is in the order of user_id, and each column's sum times it."""
    files, sums, ordered = data_files(name), Counter[str](), True
    for file in files:
        edges = []
        for batch in pq.ParquetFile(file.file_path.removeprefix("file://")).iter_batches(1 << 18):
            users = batch["user_id"]
            for column, values in zip(batch.schema.names, batch.columns, strict=True):
                sums[column] = (sums[column] + (pc.sum(pc.multiply(as_numbers(values), users)).as_py() or 0)) % 2**64
            ordered &= pc.all(pc.less_equal(users[:-1], users[1:]), min_count=0).as_py()
            edges += [users[0].as_py(), users[-1].as_py()]
        ordered &= all(a <= b for a, b in pairwise(edges))
    size = sum(file.file_size_in_bytes for file in files)
    print(json.dumps({"files": len(files), "bytes": size, "ordered": ordered, "sums": sums}))


{"write": write, "copy": copy, "sum": sum_up}[sys.argv[2]](*sys.argv[3:])
