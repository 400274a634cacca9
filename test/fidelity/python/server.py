"""The catalog under test."""

import os
import subprocess
import time
from typing import Any

import requests

URI = os.environ["CATALOG_URI"]
# Every job has work at once, and may delete.
EAGER = {
    "serac.owns-files": "true",
    "serac.maintenance.compact.quiet-ms": "0",
    "serac.maintenance.compact.min-files": "2",
    "serac.maintenance.manifests.min-files": "2",
    "serac.maintenance.expire.grace-ms": "0",
    "history.expire.max-snapshot-age-ms": "1",
}


def call(method: str, path: str, body: Any = None) -> Any:
    reply = requests.request(method, URI + path, json=body, timeout=120)
    assert reply.ok, f"{method} {path}: {reply.text}"
    return reply.json()


def command(*words: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([os.environ["CATALOG_CLI"], *words, "--uri", URI], capture_output=True, text=True)


class ServedTable:
    def __init__(self, name: str) -> None:
        self.path = f"/v1/default/namespaces/db/tables/{name}"

    @classmethod
    def register(cls, name: str, metadata: str) -> "ServedTable":
        call("POST", "/v1/default/namespaces/db/register", {"name": name, "metadata-location": metadata})
        table = cls(name)
        table.update({"action": "set-properties", "updates": EAGER})
        return table

    def update(self, *updates: Any) -> None:
        call("POST", self.path, {"requirements": [], "updates": updates})

    def move_main(self, snapshot: int, *first: Any) -> None:
        self.update(
            *first, {"action": "set-snapshot-ref", "ref-name": "main", "type": "branch", "snapshot-id": snapshot}
        )

    def metadata(self) -> str:
        return call("GET", self.path)["metadata-location"]

    def run(self, job: str) -> dict[str, Any]:
        """Returns the job's result."""
        requests_path = f"/management{self.path}/maintenance/requests"
        request = call("POST", requests_path, {"jobs": [job]})
        while request["status"] in ("queued", "running"):
            time.sleep(0.02)
            request = call("GET", f"{requests_path}/{request['id']}")
        [result] = request["results"]
        assert not result.get("error"), result
        return result

    def planned_files(self, wanted: Any) -> set[str]:
        plan = call("POST", self.path + "/plan", {"filter": wanted})
        assert plan["status"] == "completed" and not plan.get("plan-tasks"), plan
        return {task["data-file"]["file-path"] for task in plan.get("file-scan-tasks", [])}
