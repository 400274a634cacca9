"""Catalogs that real clients wrote are imported."""

import os
import sqlite3
from contextlib import closing
from typing import Any
from unittest.mock import ANY

import boto3
import pytest
from catalogs import LAKE, PASSWORD, Java, address, assert_moved, filled, ids, pyiceberg, refusal, row, run
from hive_metastore.ttypes import FieldSchema, GetTableRequest, SerDeInfo, StorageDescriptor
from hive_metastore.ttypes import Table as HiveTable
from pyiceberg.catalog import Catalog
from pyiceberg.catalog.hive import HiveCatalog
from pyiceberg.table import StaticTable, Table


def filled_in_dynamodb(source: Catalog, ns: str, name: str) -> Table:
    """PyIceberg creates tables there but cannot commit, so the pointer is moved as Java moves it."""
    source.create_table(f"{ns}.{name}", row(0).schema)
    boto3.client("dynamodb").update_item(
        TableName=ns,
        Key={"identifier": {"S": f"{ns}.{name}"}, "namespace": {"S": ns}},
        UpdateExpression="SET #location = :location",
        ExpressionAttributeNames={"#location": "p.metadata_location"},
        ExpressionAttributeValues={
            ":location": {"S": filled(pyiceberg(address("sqlite", ns)), f"{ns}.{name}").metadata_location}
        },
    )
    return source.load_table(f"{ns}.{name}")


@pytest.mark.parametrize("kind", ["sqlite", "postgresql", "glue", "dynamodb", "reference"])
def test_pyiceberg_tables_read_the_same(serac: Catalog, ns: str, kind: str) -> None:
    url = address(kind, ns)
    source = pyiceberg(url)
    source.create_namespace(ns, {"owner": "Zoë"})
    if kind == "dynamodb":
        orders, later = (filled_in_dynamodb(source, ns, name) for name in ["orders", "later"])
    else:
        orders, later = filled(source, f"{ns}.orders"), filled(source, f"{ns}.later")
    importing = ("import", url, "--namespace", ns)

    assert run(*importing, "--read-only") == {f"{ns}.orders": "imported", f"{ns}.later": "imported"}
    assert serac.load_namespace_properties(ns)["owner"] == "Zoë"
    if kind != "dynamodb":
        later.append(row(7))
        assert run(*importing, "--read-only") == {f"{ns}.orders": "unchanged", f"{ns}.later": "updated"}
        assert ids(serac.load_table(f"{ns}.later")) == [1, 2, 7]

    secret = ["--source", url] if kind == "postgresql" else []
    assert run("adopt", f"{ns}.orders", "--watch", "0s", *secret) == {f"{ns}.orders": "adopted"}
    assert_moved(orders, serac.load_table(f"{ns}.orders"))


def test_java_hadoop_catalog(serac: Catalog, java: Java, ns: str) -> None:
    warehouse = f"file://{LAKE}/hadoop"
    java("open", "hadoop", "type=hadoop", f"warehouse={warehouse}")
    location = java.filled(f"{ns}.inner.orders").replace("file:/", "file:///")  # Hadoop's spelling.
    assert run("import", "hadoop+" + warehouse) == {f"{ns}.inner.orders": "imported"}
    assert_moved(StaticTable.from_metadata(location), serac.load_table(f"{ns}.inner.orders"))


@pytest.mark.parametrize("version", ["V0", "V1"])
def test_java_jdbc_catalog(serac: Catalog, java: Java, ns: str, version: str) -> None:
    settings = [f"uri=jdbc:sqlite:{LAKE}/{ns}.db", f"warehouse=file://{LAKE}/jdbc", f"jdbc.schema-version={version}"]
    java("open", "prod", "type=jdbc", *settings)
    java("namespace", ns, "owner=me")
    java("namespace", f"{ns}.empty")
    location = java.filled(f"{ns}.implied.orders")
    expected = {f"{ns}.implied.orders": "imported"}
    if version == "V1":
        java("view", f"{ns}.recent", "SELECT 1 AS id")
        expected[f"{ns}.recent"] = "imported"

    assert run("import", address("sqlite", ns)) == expected
    assert sorted(serac.list_namespaces(ns)) == [(ns, "empty"), (ns, "implied")]
    assert serac.load_namespace_properties(ns) == {"owner": "me", "location": ANY}
    assert_moved(StaticTable.from_metadata(location), serac.load_table(f"{ns}.implied.orders"))
    if version == "V1":
        java("open", "serac", "type=rest", "uri=" + os.environ["CATALOG_URI"], "io-impl=Reference$PlainFiles")
        assert java("sql", f"{ns}.recent") == "SELECT 1 AS id"


def test_java_dynamodb_catalog(serac: Catalog, ns: str) -> None:
    with closing(Java(os.environ["AWS_JARS"])) as java:
        java(
            "open",
            "dynamodb",
            "catalog-impl=org.apache.iceberg.aws.dynamodb.DynamoDbCatalog",
            f"dynamodb.table-name={ns}",
            "dynamodb.endpoint=" + os.environ["AWS_ENDPOINT_URL"],
            f"warehouse={LAKE}/dynamodb",
            "io-impl=Reference$PlainFiles",
        )
        java("namespace", f"{ns}.inner", "owner=me")
        location = java.filled(f"{ns}.inner.orders")
    assert run("import", f"dynamodb://{ns}") == {f"{ns}.inner.orders": "imported"}
    assert serac.load_namespace_properties(f"{ns}.inner")["owner"] == "me"
    assert_moved(StaticTable.from_metadata(location), serac.load_table(f"{ns}.inner.orders"))


def test_hive_metastore(serac: Catalog, ns: str, monkeypatch: pytest.MonkeyPatch) -> None:
    # PyIceberg makes a call that Hive 4 has dropped, and commits under locks that need
    # Hive's full schema. So it writes the table elsewhere, and registers it.
    def get_table(client: Any, dbname: str, tbl_name: str) -> HiveTable:
        return client.get_table_req(GetTableRequest(dbName=dbname, tblName=tbl_name)).table

    monkeypatch.setattr("hive_metastore.ThriftHiveMetastore.Client.get_table", get_table)
    url, writer = os.environ["HIVE"], pyiceberg(address("sqlite", ns))
    hive = HiveCatalog("hive", uri=url)
    hive.create_namespace(ns, {"comment": "Sales", "team": "blue"})
    orders = hive.register_table(f"{ns}.orders", filled(writer, f"{ns}.orders").metadata_location)
    # More than a batch, and ahead of the Iceberg table.
    others = [f"csv_{n}" for n in range(101)]
    with hive._client as client:
        for name in others:
            files = StorageDescriptor(cols=[FieldSchema("id", "int")], serdeInfo=SerDeInfo())
            client.create_table(
                HiveTable(name, ns, sd=files, tableType="EXTERNAL_TABLE", parameters={"EXTERNAL": "TRUE"})
            )

    skipped = {f"{ns}.{name}": "skipped: not an Iceberg table" for name in others}
    assert run("import", url, "--namespace", ns, "--read-only") == {f"{ns}.orders": "imported", **skipped}
    assert serac.load_namespace_properties(ns).items() >= {"comment": "Sales", "team": "blue"}.items()
    assert run("adopt", f"{ns}.orders", "--watch", "0s") == {f"{ns}.orders": "adopted"}
    assert_moved(orders, serac.load_table(f"{ns}.orders"))


def test_glue_holds_other_things_too(ns: str) -> None:
    source, glue = pyiceberg("glue://"), boto3.client("glue")
    source.create_namespace(ns)
    location = filled(pyiceberg(address("sqlite", ns)), f"{ns}.t").metadata_location
    marks = {"serac.catalog": "https://other", "serac.mirror": f"{ns}.mirror", "serac.metadata-location": location}
    for name, parameters in {
        "lower": {"table_type": "iceberg", "metadata_location": location},
        "mirror": {"table_type": "ICEBERG", "metadata_location": location, **marks},
        "unborn": {"table_type": "ICEBERG"},
        "csv": {},
    }.items():
        glue.create_table(DatabaseName=ns, TableInput={"Name": name, "Parameters": parameters})

    assert run("import", "glue://us-east-1", "--namespace", ns) == {
        f"{ns}.lower": "imported",
        f"{ns}.mirror": "skipped: the mirror of a Serac table",
        f"{ns}.unborn": "skipped: has no metadata_location",
        f"{ns}.csv": "skipped: not an Iceberg table",
    }


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_one_of_several_catalogs_is_chosen(ns: str, kind: str) -> None:
    url = address(kind, ns)
    for name in ["dev", "prod"]:
        filled(pyiceberg(url, name), f"{ns}.{name}")
    assert '["dev" "prod"]: name one with the parameter catalog=dev' in refusal("import", url)
    assert 'no catalog "test", only ["dev" "prod"]' in refusal("import", url + "?catalog=test")
    assert run("import", url + "?catalog=prod") == {f"{ns}.prod": "imported"}


def test_a_null_type_is_a_table(ns: str) -> None:
    url = address("sqlite", ns)
    filled(pyiceberg(url), f"{ns}.old")
    with sqlite3.connect(LAKE / f"{ns}.db") as db:
        db.execute("UPDATE iceberg_tables SET iceberg_type = NULL")
    assert run("import", url) == {f"{ns}.old": "imported"}


def test_postgresql_errors_hold_no_password(ns: str) -> None:
    url = address("postgresql", ns)
    assert "not a SQL catalog" in refusal("import", url)
    for verb in ["import", "export"]:
        assert "password authentication failed" in refusal(verb, url.replace("@", "x@"))
        assert "sslmode" in refusal(verb, url + "?sslmode=never")
        unescaped = f"postgresql://postgres:{PASSWORD}@{os.environ['POSTGRESQL']}/{ns}"
        assert "percent-encode" in refusal(verb, unescaped, status=3)
