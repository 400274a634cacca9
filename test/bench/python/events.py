"""Write a table of small files of web events, copy it, and sum up its rows.

Usage: events.py URI write TABLE FILES ROWS | copy TABLE NEW [SORT_COLUMN] | sum TABLE
"""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.manifest import DataFile
from pyiceberg.schema import Schema
from pyiceberg.transforms import IdentityTransform
from pyiceberg.types import DoubleType, IntegerType, LongType, NestedField, StringType, TimestamptzType

TYPES = {
    "id": LongType(),
    "at": TimestamptzType(),
    "user_id": LongType(),
    "session": StringType(),
    "kind": StringType(),
    "country": StringType(),
    "page": StringType(),
    "quantity": IntegerType(),
    "amount": DoubleType(),
}
SCHEMA = Schema(*(NestedField(i, name, kind) for i, (name, kind) in enumerate(TYPES.items(), 1)))
KINDS = pa.array(["view", "click", "search", "add_to_cart", "checkout", "purchase", "refund", "sign_in"])
START_MICROS = 1_767_225_600_000_000

catalog = RestCatalog("serac", uri=sys.argv[1])


def events(file: int, rows: int) -> pa.Table:
    seeds = iter(range(file * 100, (file + 1) * 100))

    def below(limit: float, skew: int = 1) -> pa.Array:
        """Return random whole numbers. With a skew, the low ones are the common ones."""
        share = pc.power(pc.random(rows, initializer=next(seeds)), skew)
        return pc.floor(pc.multiply(share, float(limit))).cast(pa.int64())

    def named(prefix: str, numbers: pa.Array) -> pa.Array:
        return pc.binary_join_element_wise(prefix, numbers.cast(pa.string()), "")

    columns = [
        pa.array(range(file * rows, (file + 1) * rows)),
        pc.add(pc.cumulative_sum(below(1000)), START_MICROS + file * rows * 1000),
        below(5e6),
        named("s-", below(1e15)),
        KINDS.take(below(len(KINDS), 3)),
        named("country ", below(200, 3)),
        named("https://shop.example/products/", below(1e5, 4)),
        below(20, 2),
        pc.if_else(pc.less(below(10), 3), pc.divide(below(1e5), 100.0), None),
    ]
    return pa.table(columns, names=list(TYPES)).cast(SCHEMA.as_arrow())


def data_folder(name: str) -> str:
    folder = catalog.create_table(name, SCHEMA).location().removeprefix("file://") + "/data"
    os.makedirs(folder)
    return folder


def data_files(name: str) -> list[DataFile]:
    return [task.file for task in catalog.load_table(name).scan().plan_files()]


def write(name: str, files: str, rows: str) -> None:
    folder = data_folder(name)

    def write_one(file: int) -> str:
        path = f"{folder}/{file}.parquet"
        pq.write_table(events(file, int(rows)), path, compression="zstd", store_schema=False)
        return "file://" + path

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        catalog_files(name, list(pool.map(write_one, range(int(files)))))


def catalog_files(name: str, paths: list[str]) -> None:
    catalog.load_table(name).add_files(paths, check_duplicate_files=False)


def copy(source: str, name: str, sort_column: str = "") -> None:
    folder, paths = data_folder(name), []
    for file in data_files(source):
        paths.append(f"file://{folder}/{os.path.basename(file.file_path)}")
        os.link(file.file_path.removeprefix("file://"), paths[-1].removeprefix("file://"))
    catalog_files(name, paths)
    if sort_column:
        with catalog.load_table(name).update_sort_order() as order:
            order.asc(sort_column, IdentityTransform())


def sum_up(name: str) -> None:
    """Print the files' number and size, whether each is in the order of user_id, and sums that tie each column to id."""
    files, sums, ordered = data_files(name), dict.fromkeys(TYPES, 0), True
    for file in files:
        edges = []
        for batch in pq.ParquetFile(file.file_path.removeprefix("file://")).iter_batches(1 << 18):
            for column in TYPES:
                values = batch[column]
                if column in ("session", "kind", "country", "page"):
                    values = pc.binary_length(values)
                values = pc.add(values.cast(pa.int64(), safe=False), 1)
                sums[column] = (sums[column] + (pc.sum(pc.multiply(values, batch["id"])).as_py() or 0)) % 2**64
            users = batch["user_id"]
            ordered &= pc.all(pc.less_equal(users[:-1], users[1:]), min_count=0).as_py()
            edges += [users[0].as_py(), users[-1].as_py()]
        ordered &= all(a <= b for a, b in pairwise(edges))
    size = sum(file.file_size_in_bytes for file in files)
    print(json.dumps({"files": len(files), "bytes": size, "ordered": ordered, "sums": sums}))


{"write": write, "copy": copy, "sum": sum_up}[sys.argv[2]](*sys.argv[3:])
