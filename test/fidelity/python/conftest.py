from collections.abc import Iterator

import pytest

pytest.register_assert_rewrite("audit", "lineage", "orders", "server")

from readers import Java  # noqa: E402
from server import call  # noqa: E402


@pytest.fixture(scope="session", autouse=True)
def namespace() -> None:
    call("POST", "/v1/default/namespaces", {"namespace": ["db"]})


@pytest.fixture(scope="session")
def java() -> Iterator[Java]:
    reader = Java()
    yield reader
    reader.close()
