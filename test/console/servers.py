"""Runs the binary that CATALOG_CLI names, and calls its API as an administrator."""

import json
import os
import subprocess
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote, urlencode

SCHEMA = {"type": "struct", "fields": [{"id": 1, "name": "id", "type": "long", "required": False}]}


@contextmanager
def running(*args: str, listen: str = "127.0.0.1:0", **variables: str) -> Iterator[dict[str, str]]:
    """Yields the banner of serve, demo or ui."""
    command = [os.environ["CATALOG_CLI"], *args, "--listen", listen, "--json"]
    env = {name: value for name, value in os.environ.items() if not name.startswith("SERAC_")} | variables
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=env) as process:
        try:
            yield json.loads(process.stdout.readline())
        finally:
            process.terminate()


def path(*levels: str, table: str = "") -> str:
    """The API's path of a namespace, or of a table in it."""
    namespace = "/v1/default/namespaces/" + quote("\x1f".join(levels), safe="")
    return f"{namespace}/tables/{quote(table, safe='')}" if table else namespace


class Catalog:
    def __init__(self, banner: dict[str, str]) -> None:
        self.uri = banner["uri"]
        self.credential = banner.get("credential", "")
        self.token = self.token_for(self.credential) if self.credential else ""

    def link(self, place: str = "") -> str:
        """The console's address of a place in the default warehouse, such as table/sales.orders/history."""
        return f"{self.uri}/ui/#/w/default/{place}".rstrip("/")

    def token_for(self, credential: str) -> str:
        name, secret = credential.split(":", 1)
        form = urlencode({"grant_type": "client_credentials", "client_id": name, "client_secret": secret})
        with urllib.request.urlopen(f"{self.uri}/v1/oauth/tokens", form.encode()) as reply:
            return json.load(reply)["access_token"]

    def call(self, method: str, route: str, body: Any = None) -> Any:
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {self.token}"}
        data = None if body is None else json.dumps(body).encode()
        with urllib.request.urlopen(urllib.request.Request(self.uri + route, data, headers, method=method)) as reply:
            return json.loads(reply.read() or "null")

    def namespace(self, *levels: str, **properties: str) -> None:
        self.call("POST", "/v1/default/namespaces", {"namespace": levels, "properties": properties})

    def table(self, *levels: str, name: str, **more: Any) -> Any:
        return self.call("POST", path(*levels) + "/tables", {"name": name, "schema": SCHEMA, **more})

    def commit(self, *levels: str, name: str, **properties: str) -> Any:
        update = {"action": "set-properties", "updates": properties}
        return self.call("POST", path(*levels, table=name), {"requirements": [], "updates": [update]})

    def principal(self, name: str, privilege: str = "", **on: Any) -> str:
        """Returns the credential of a new principal, whose role of the same name has at most one grant."""
        self.call("POST", "/management/v1/catalog/roles", {"name": name})
        if privilege:
            self.call("POST", "/management/v1/default/grants", {"role": name, "privilege": privilege, "on": on})
        created = self.call("POST", "/management/v1/catalog/principals", {"name": name, "roles": [name]})
        return f"{name}:{created['client-secret']}"
