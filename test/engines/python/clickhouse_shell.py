"""ClickHouse, inside this process."""

import os

from chdb.session import Session
from shell import Rows, serve

# It reaches no local file outside its working directory.
os.chdir("/")
session = Session()


def sql(statement: str) -> Rows:
    return [row.values() for row in session.query(statement, "ArrowTable").to_pylist()]


serve(sql)
