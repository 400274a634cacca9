"""The other catalogs, through their own clients, and the serac command."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any
from urllib.parse import quote

import psycopg2
import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.catalog import Catalog, load_catalog
from pyiceberg.table import Table

LAKE = Path(os.environ["LAKE"])
PASSWORD = os.environ["PASSWORD"]
SCHEMA = pa.schema([pa.field("id", pa.int64(), metadata={"PARQUET:field_id": "1"})])


def command(*args: str) -> tuple[int, str, str]:
    done = subprocess.run(
        [os.environ["SERAC"], *args, "--uri", os.environ["CATALOG_URI"]], capture_output=True, text=True
    )
    assert PASSWORD not in done.stdout + done.stderr
    assert quote(PASSWORD, safe="") not in done.stdout + done.stderr
    return done.returncode, done.stdout, done.stderr


def refusal(*args: str, status: int = 1) -> str:
    actual, _, err = command(*args)
    assert actual == status, err
    return err


def run(*args: str, status: int = 0) -> dict[str, str]:
    """Returns "outcome" or "outcome: reason" for each table and view, and each namespace that failed."""
    actual, out, err = command(*args, "--json")
    assert actual == status and out, out + err
    return {
        r["name"]: r["outcome"] + (": " + r["reason"] if "reason" in r else "")
        for r in json.loads(out)["results"]
        if r["kind"] != "namespace" or r["outcome"] == "failed"
    }


def postgresql(database: str) -> str:
    """Creates a database, and returns its URL."""
    server = f"postgresql://postgres:{quote(PASSWORD, safe='')}@{os.environ['POSTGRESQL']}"
    connection = psycopg2.connect(server)
    connection.autocommit = True
    connection.cursor().execute(f'CREATE DATABASE "{database}"')
    connection.close()
    return f"{server}/{database}"


def address(kind: str, name: str) -> str:
    """Returns what serac calls a catalog of this kind. Nothing of the name is in it yet."""
    if kind == "postgresql":
        return postgresql(name)
    return {
        "sqlite": f"sqlite:///{LAKE}/{name}.db",
        "glue": "glue://",
        "dynamodb": f"dynamodb://{name}",
        "reference": "rest+" + os.environ["REFERENCE"],
    }[kind]


def pyiceberg(url: str, name: str = "default") -> Catalog:
    scheme, rest = url.split("://")
    s3 = {"warehouse": f"s3://{os.environ['BUCKET']}/{scheme}", "s3.endpoint": os.environ["AWS_ENDPOINT_URL"]}
    sql = {"type": "sql", "warehouse": f"file://{LAKE}/{scheme}"}
    settings: dict[str, Any] = {
        "sqlite": {**sql, "uri": url},
        "postgresql": {**sql, "uri": "postgresql+psycopg2://" + rest},
        "glue": {"type": "glue", **s3},
        "dynamodb": {"type": "dynamodb", "table-name": rest, **s3},
        "rest+http": {"type": "rest", "uri": "http://" + rest},
    }
    return load_catalog(name, **settings[scheme])


def row(number: int) -> pa.Table:
    return pa.table({"id": [number]}, schema=pa.schema([("id", pa.int64())]))


def filled(catalog: Catalog, name: str | tuple[str, ...], **properties: str) -> Table:
    """Creates a table, and appends 1 and then 2."""
    if not catalog.namespace_exists(Catalog.namespace_from(name)):
        catalog.create_namespace(Catalog.namespace_from(name))
    table = catalog.create_table(name, row(0).schema, properties=properties)
    table.append(row(1))
    table.append(row(2))
    return table


def ids(table: Table, snapshot_id: int | None = None) -> list[int]:
    return sorted(table.scan(snapshot_id=snapshot_id).to_arrow()["id"].to_pylist())


def assert_moved(original: Table, moved: Table) -> None:
    """Checks a table that had 1 and then 2 appended, and appends 3 in its new catalog."""
    assert moved.metadata_location == original.metadata_location
    assert moved.history() == original.history()
    assert [ids(moved, entry.snapshot_id) for entry in moved.history()] == [[1], [1, 2]]
    assert ids(moved) == ids(original) == [1, 2]
    moved.append(row(3))
    assert ids(moved.catalog.load_table(moved.name())) == [1, 2, 3]


class Java:
    """Writer.java."""

    def __init__(self, class_path: str) -> None:
        self.process = subprocess.Popen(
            ["java", "-XX:TieredStopAtLevel=1", "-cp", class_path, "Writer"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __call__(self, *words: str) -> str:
        assert self.process.stdin and self.process.stdout
        print(*words, sep="\t", file=self.process.stdin, flush=True)
        answer: str = self.process.stdout.readline()
        assert answer, "Java has ended"
        return answer.strip()

    def append(self, table: str, number: int) -> str:
        """Returns the new metadata location."""
        path = LAKE / f"{table}-{number}.parquet"
        pq.write_table(row(number).cast(SCHEMA), path)
        return self("append", table, str(path))

    def filled(self, table: str) -> str:
        self("table", table)
        self.append(table, 1)
        return self.append(table, 2)

    def close(self) -> None:
        self.process.communicate()
