"""Tables and views with a history, made through the API. No test here reads a manifest, so none is written."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from servers import Catalog, path

# A double would round this id, and give its neighbours the same value.
BIG = 2**62 + 1
# Were it read as markup, the content policy would log an error and the test would fail.
HTML = "<img src=x onerror=alert(1)>"
START_MS = 1_700_000_000_000


def column(field_id: int, name: str, kind: Any = "long", **more: Any) -> dict[str, Any]:
    return {"id": field_id, "name": name, "type": kind, "required": False, **more}


def struct(*fields: Any, **more: Any) -> dict[str, Any]:
    return {"type": "struct", "fields": fields, **more}


def snapshot(n: int, parent: int | None, rows: int | None = None) -> dict[str, Any]:
    """The nth, an hour after the one before, with the id BIG + n."""
    totals = {"total-records": str(rows), "total-data-files": str(n), "total-files-size": str(n * 1024)}
    return {
        "snapshot-id": BIG + n,
        **({} if parent is None else {"parent-snapshot-id": BIG + parent}),
        "sequence-number": n,
        "timestamp-ms": START_MS + n * 3_600_000,
        "manifest-list": f"file:///nowhere/{n}.avro",
        "summary": {"operation": "append", **({} if rows is None else totals)},
    }


def ref(n: int, kind: str = "branch", **more: Any) -> dict[str, Any]:
    return {"type": kind, "snapshot-id": BIG + n, **more}


def update(catalog: Catalog, namespace: str, name: str, *updates: Any) -> Any:
    return catalog.call("POST", path(namespace, table=name), {"requirements": [], "updates": updates})


def register(catalog: Catalog, namespace: str, name: str, version: int = 2, **members: Any) -> Path:
    """Makes a table whose metadata has these members and lacks those that are None. Returns its file."""
    metadata = catalog.table(namespace, name=name, properties={"format-version": str(version)})["metadata"]
    metadata = {key: value for key, value in (metadata | members).items() if value is not None}
    file = Path(urlsplit(metadata["location"]).path, "metadata", "00001-written.metadata.json")
    file.write_text(json.dumps(metadata))
    body = {"name": name, "metadata-location": f"file://{file}", "overwrite": True}
    catalog.call("POST", path(namespace) + "/register", body)
    return file


def with_snapshots(snapshots: list[Any], **refs: Any) -> dict[str, Any]:
    """The members to register a table with."""
    return {
        "snapshots": snapshots,
        "refs": refs,
        "current-snapshot-id": refs["main"]["snapshot-id"],
        "last-sequence-number": max(s["sequence-number"] for s in snapshots),
    }


def view_version(number: int, **sql: str) -> dict[str, Any]:
    return {
        "version-id": number,
        "schema-id": 0,
        "timestamp-ms": START_MS + number,
        "summary": {"engine-name": "spark", "engine-version": f"4.{number}"},
        "default-namespace": ["sales"],
        "representations": [{"type": "sql", "dialect": dialect, "sql": text} for dialect, text in sql.items()],
    }
