"""The independent readers. Neither shares code with Serac."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

import pyarrow as pa
from filters import Filter
from pyiceberg.exceptions import ResolveError
from pyiceberg.manifest import clear_manifest_cache
from pyiceberg.table import StaticTable

# An answer has the text of each row by its id, twice if the row came twice. Or it is the text of an error.
Answer = dict[int, list[str]] | str
FAILURES = (ValueError, TypeError, KeyError, AttributeError, OverflowError, ResolveError, pa.ArrowException)


class PyIceberg:
    name = "PyIceberg"
    signed_zeros = False

    def scan(self, metadata: str, ref: str, filters: list[Filter]) -> list[Answer]:
        clear_manifest_cache()
        table = StaticTable.from_metadata(metadata)
        return [self.scan_one(table, ref, one) for one in filters]

    def scan_one(self, table: StaticTable, ref: str, wanted: Filter) -> Answer:
        if any(p.leaf.kind == "uuid" for p in wanted.predicates):
            return "Arrow cannot compare UUIDs"
        if any(len(p.leaf.path) > 1 and table.schema().find_field(p.leaf.id).required for p in wanted.predicates):
            return "PyIceberg takes a required field for never null, even where its struct is null"
        snapshot = None if ref == "main" else table.refs()[ref].snapshot_id
        rows: dict[int, list[str]] = {}
        try:
            batches = list(table.scan(row_filter=wanted.pyiceberg(), snapshot_id=snapshot).to_arrow_batch_reader())
        except FAILURES as error:
            return repr(error)[:300]
        for row in (row for batch in batches for row in batch.to_pylist()):
            rows.setdefault(row["id"], []).append(repr(row))
        return rows


class Java:
    name = "Java"
    signed_zeros = True

    def __init__(self) -> None:
        source = Path(__file__).parent.parent / "java" / "Scans.java"
        options = ["-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8"]
        command = ["java", *options, "-Dstdout.encoding=UTF-8", "-cp", os.environ["ICEBERG_JARS"], str(source)]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")

    def scan(self, metadata: str, ref: str, filters: list[Filter]) -> list[Answer]:
        return self.ask({"metadata": metadata, "ref": ref, "filters": [json.dumps(one.json()) for one in filters]})

    def lineage(self, metadata: str) -> dict[int, tuple[int | None, int | None]]:
        """Returns each row's _last_updated_sequence_number and _row_id, which are None until it has an id."""
        [answer] = self.ask({"metadata": metadata, "ref": "main", "filters": ["true"], "lineage": True})
        assert not isinstance(answer, str), answer
        return {number: tuple(json.loads(text)) for number, [text] in answer.items()}

    def ask(self, request: dict[str, Any]) -> list[Answer]:
        print(json.dumps(request), file=self.process.stdin, flush=True)
        answers = json.loads(self.process.stdout.readline())
        return [a if isinstance(a, str) else {int(number): rows for number, rows in a.items()} for a in answers]

    def close(self) -> None:
        self.process.communicate()
