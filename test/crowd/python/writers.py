"""PyIceberg writers that commit at the same moment, with default settings. Arguments: URI TABLE LABEL KIND...

Writer n is of the nth kind, and writes the row (n, LABEL) to partition n. The output is a JSON list of their outcomes.
"""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from typing import Any

import pyarrow as pa
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.table import CommitTableResponse, Transaction

uri, name, label, *kinds = sys.argv[1:]
barrier = Barrier(len(kinds))


class CountingCatalog(RestCatalog):
    """A client that counts the commits that it sends."""

    tries = 0

    def commit_table(self, *args: Any, **kwargs: Any) -> CommitTableResponse:
        self.tries += 1
        return super().commit_table(*args, **kwargs)


def prepare(writer: int, kind: str) -> tuple[CountingCatalog, Transaction]:
    """Connect a writer and write its files."""
    catalog = CountingCatalog("serac", uri=uri)
    transaction = catalog.load_table(name).transaction()
    row = pa.table({"writer": [writer], "label": [label]})
    match kind:
        case "append":
            transaction.append(row)
        case "overwrite":
            transaction.overwrite(row, f"writer = {writer}")
        case _:
            raise ValueError(f"unknown kind of writer: {kind}")
    return catalog, transaction


def commit(writer: tuple[CountingCatalog, Transaction]) -> dict[str, Any]:
    catalog, transaction = writer
    barrier.wait()
    start, error = time.monotonic(), ""
    try:
        transaction.commit_transaction()
    except Exception as failure:
        error = repr(failure)
    return {"tries": catalog.tries, "seconds": time.monotonic() - start, "error": error}


writers = [prepare(writer, kind) for writer, kind in enumerate(kinds)]
with ThreadPoolExecutor(len(writers)) as threads:
    print(json.dumps(list(threads.map(commit, writers))))
