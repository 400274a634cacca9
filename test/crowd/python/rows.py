"""Prints a table's rows as DuckDB reads them, one a line. Arguments: URI TABLE."""

import os
import sys
from importlib.resources import files

import duckdb

uri, name = sys.argv[1:]
database = duckdb.connect(config={"autoinstall_known_extensions": False, "autoload_known_extensions": False})
for extension in ("httpfs", "avro", "iceberg"):
    folder = files(f"duckdb_extension_{extension}") / "extensions" / f"v{duckdb.__version__}"
    database.load_extension(str(folder / f"{extension}.duckdb_extension"))

if endpoint := os.environ.get("AWS_ENDPOINT_URL"):
    database.execute(
        f"""CREATE SECRET (TYPE s3, KEY_ID 'test', SECRET 'test', REGION '{os.environ["AWS_REGION"]}',
        ENDPOINT '{endpoint.removeprefix("http://")}', URL_STYLE 'path', USE_SSL false)"""
    )
database.execute(
    f"ATTACH '' AS serac (TYPE iceberg, ENDPOINT '{uri}', AUTHORIZATION_TYPE 'none', ACCESS_DELEGATION_MODE 'none')"
)
for writer, label in database.execute(f"SELECT writer, label FROM serac.{name}").fetchall():
    print(f"{writer}:{label}")
