"""What is exported opens in the real clients, and no work is lost on either side."""

import os

import boto3
import pytest
from catalogs import LAKE, Java, address, assert_moved, filled, ids, pyiceberg, row, run
from pyiceberg.catalog import Catalog

TARGETS = pytest.mark.parametrize("kind", ["sqlite", "postgresql", "glue"])


@TARGETS
def test_export_round_trips(serac: Catalog, ns: str, kind: str) -> None:
    url, name = address(kind, ns), f"{ns}.orders"
    serac.create_namespace(ns, {"owner": "Zoë"})
    orders = filled(serac, name)
    assert run("export", url, "--namespace", ns, "--dry-run") == {name: "exported"}
    assert not (LAKE / f"{ns}.db").exists()

    assert run("export", url, "--namespace", ns) == {name: "exported"}
    assert run("export", url, "--namespace", ns) == {name: "unchanged"}
    target = pyiceberg(url)
    assert target.load_namespace_properties(ns)["owner"] == "Zoë"
    assert_moved(orders, target.load_table(name))

    serac.drop_table(name)
    assert run("import", url, "--namespace", ns) == {name: "imported"}
    assert ids(serac.load_table(name)) == [1, 2, 3]


@TARGETS
def test_only_an_ancestor_is_replaced(serac: Catalog, ns: str, kind: str) -> None:
    url, name = address(kind, ns), f"{ns}.orders"
    exporting = ("export", url, "--namespace", ns)
    orders = filled(serac, name, **{"write.metadata.previous-versions-max": "1"})
    run(*exporting)
    # The second append pushes the exported version out of the metadata log.
    for appends in [[3], [4, 5]]:
        for number in appends:
            orders.append(row(number))
        assert run(*exporting) == {name: "updated"}
    target = pyiceberg(url)
    target.load_table(name).append(row(6))

    assert "not an earlier version" in run(*exporting, status=1)[name]
    assert run(*exporting, "--overwrite", "--dry-run") == {name: "updated"}
    assert ids(target.load_table(name)) == [1, 2, 3, 4, 5, 6]
    assert run(*exporting, "--overwrite", "--yes") == {name: "updated"}
    assert ids(target.load_table(name)) == [1, 2, 3, 4, 5]


def test_java_opens_an_export(serac: Catalog, java: Java, ns: str) -> None:
    url, on_serac = address("sqlite", ns), ["type=rest", "uri=" + os.environ["CATALOG_URI"]]
    filled(serac, f"{ns}.inner.orders")
    java("open", "serac", *on_serac)
    java("view", f"{ns}.recent", "SELECT 1 AS id")
    assert set(run("export", url + "?catalog=prod", "--namespace", ns).values()) == {"exported"}
    java("view", f"{ns}.recent", "SELECT 2 AS id")
    assert run("export", url, "--table", f"{ns}.recent") == {f"{ns}.recent": "updated"}
    assert run("export", "glue://", "--table", f"{ns}.recent")[f"{ns}.recent"].startswith("skipped")

    java("open", "prod", "type=jdbc", f"uri=jdbc:sqlite:{LAKE}/{ns}.db", f"warehouse={LAKE}", "jdbc.schema-version=V1")
    assert java("sql", f"{ns}.recent") == "SELECT 2 AS id"
    java.append(f"{ns}.inner.orders", 3)
    assert ids(pyiceberg(url, "prod").load_table(f"{ns}.inner.orders")) == [1, 2, 3]


def test_names_that_a_target_cannot_hold(serac: Catalog, ns: str) -> None:
    filled(serac, (ns, "v1.2", "Orders"))
    filled(serac, (ns, "fine"))
    in_sql = run("export", address("sqlite", ns), "--namespace", ns, status=1)
    assert in_sql.pop(f"{ns}.fine") == "exported"
    assert len(in_sql) == 2 and all("has a dot" in outcome for outcome in in_sql.values())

    in_glue = run("export", "glue://", "--namespace", ns)
    assert in_glue.pop(f"{ns}.fine") == "exported"
    (outcome,) = in_glue.values()
    assert ids(pyiceberg("glue://").load_table(outcome.split("there it is ")[1])) == [1, 2]


def test_a_mirror_becomes_a_plain_table(serac: Catalog, ns: str) -> None:
    glue, location = boto3.client("glue"), filled(serac, f"{ns}.orders").metadata_location
    filled(serac, f"{ns}.csv")
    plain = {"table_type": "ICEBERG", "metadata_location": location, "team": "blue"}
    marks = {"serac.catalog": "https://ours", "serac.mirror": f"{ns}.orders", "serac.metadata-location": location}
    glue.create_database(DatabaseInput={"Name": ns})
    glue.create_table(DatabaseName=ns, TableInput={"Name": "orders", "Parameters": plain | marks})
    glue.create_table(DatabaseName=ns, TableInput={"Name": "csv", "Parameters": {"classification": "csv"}})

    outcomes = run("export", "glue://", "--namespace", ns, "--overwrite", "--yes", status=1)
    assert "something other than an Iceberg table" in outcomes[f"{ns}.csv"]
    assert glue.get_table(DatabaseName=ns, Name="orders")["Table"]["Parameters"] == plain


def test_a_read_only_table_gets_no_second_writer(ns: str) -> None:
    url = address("sqlite", ns)
    filled(pyiceberg(url), f"{ns}.orders")
    run("import", url, "--read-only")
    assert run("export", "glue://", "--namespace", ns)[f"{ns}.orders"].startswith("skipped: read-only")
    assert pyiceberg("glue://").list_tables(ns) == []
