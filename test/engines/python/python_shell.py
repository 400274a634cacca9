"""Python itself, for engines that have no SQL. Statements share their names."""

from typing import Any

import pyarrow as pa
from shell import Rows, serve

# The columns of writers_test.go.
SCHEMA = pa.schema(
    {
        "id": pa.int64(),
        "zone": pa.string(),
        "day": pa.date32(),
        "seen": pa.timestamp("us"),
        "price": pa.decimal128(9, 2),
        "ratio": pa.float64(),
    }
)


def arrow(*rows: tuple[object, ...]) -> pa.Table:
    """Make a table of rows that are spelled as in SQL's VALUES."""
    return pa.table(list(zip(*rows, strict=True)), names=SCHEMA.names).cast(SCHEMA)


names: dict[str, Any] = {"__name__": "__main__", "SCHEMA": SCHEMA, "NULL": None, "arrow": arrow}


def run(source: str) -> Rows:
    """Run statements. They may assign an Arrow table to `rows`."""
    exec(source, names)
    return [row.values() for row in names.pop("rows").to_pylist()] if "rows" in names else []


serve(run)
