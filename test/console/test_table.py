"""A table's overview, schema, partitioning, properties and settings."""

import re
from urllib.parse import quote

from chromium import sign_in
from playwright.sync_api import Page, expect
from servers import Catalog, path
from tables import BIG, HTML, column, ref, register, snapshot, struct, update, with_snapshots


def test_the_overview_has_the_totals_and_charts_a_branch(page: Page, catalog: Catalog) -> None:
    catalog.namespace("totals")
    snapshots = [snapshot(1, None, 1000), snapshot(2, 1), snapshot(3, 2, 3500), snapshot(4, 1, 7)]
    members = with_snapshots(snapshots, main=ref(3), **{HTML: ref(4)})
    register(catalog, "totals", "t", properties={"comment": HTML, "serac.protected": "true"}, **members)
    page.goto(catalog.link("table/totals.t"))

    expect(page.locator(".figures dd")).to_have_text(["3,500", "3", "3 KiB", "4", "1"])
    expect(page.locator(".comment")).to_have_text(HTML)
    expect(page.locator(".heading .badge")).to_have_text(["Table", "protected"])
    expect(page.get_by_role("link", name=str(BIG + 3))).to_be_visible()
    expect(page.locator(".plot text").filter(has_text="K")).to_contain_text(["1K", "2K", "3K", "4K", "1 KiB"])

    rows = page.get_by_role("slider", name="Rows")
    for key, value in [("End", "3,500"), ("ArrowLeft", "Not recorded"), ("ArrowLeft", "1,000"), ("End", "3,500")]:
        rows.press(key)
        expect(rows).to_have_attribute("aria-valuetext", re.compile(f"^{value}, 1. Nov 2023"))
    rows.hover(position={"x": 2, "y": 20})
    expect(page.locator(".chart strong").first).to_have_text("1,000")

    page.get_by_label("Branch").select_option(index=1)
    page.reload()
    expect(page.locator("main option:checked")).to_have_text(HTML)
    expect(page.locator(".chart strong")).to_have_text(["7", "4", "4 KiB"])


def test_a_table_without_a_snapshot_says_so_and_follows_changes(page: Page, catalog: Catalog) -> None:
    catalog.namespace("bare")
    catalog.table("bare", name="t")
    requests = []
    page.on("request", lambda request: requests.append(f"{request.url} {request.headers}".lower()))
    page.goto(catalog.link("table/bare.t"))
    expect(page.get_by_text("No data yet")).to_be_visible()
    expect(page.locator(".figures dd")).to_have_text(["0", "0", "0 B", "0", "1"])

    catalog.commit("bare", name="t", comment="Described later")
    expect(page.locator(".comment")).to_have_text("Described later")
    page.get_by_role("link", name="Snapshots").click()
    expect(page.get_by_text("No snapshots yet")).to_be_visible()

    page.get_by_role("link", name="Properties").click()
    expect(page.get_by_role("cell", name="Described later")).to_be_visible()
    catalog.commit("bare", name="t", **{HTML: HTML})
    page.get_by_role("button", name="Changed: refresh").click()
    expect(page.get_by_role("cell", name=HTML)).to_have_count(2)

    names = {"source": {"namespace": ["bare"], "name": "t"}, "destination": {"namespace": ["bare"], "name": "u"}}
    catalog.call("POST", "/v1/default/tables/rename", names)
    page.locator(".notice").get_by_role("link", name="bare.u").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("u")
    assert not [r for r in requests if "/credentials" in r or "x-iceberg-access-delegation" in r]


def test_format_1_needs_neither_refs_nor_summaries(page: Page, catalog: Catalog) -> None:
    catalog.namespace("old")
    only = {key: value for key, value in snapshot(1, None).items() if key not in ("summary", "sequence-number")}
    absent = dict.fromkeys(["schemas", "current-schema-id", "partition-specs", "default-spec-id", "refs"])
    absent |= dict.fromkeys(["sort-orders", "default-sort-order-id"])
    spec = [{"name": "b", "transform": "bucket[8]", "source-id": 1}]
    members = {"current-snapshot-id": BIG + 1, "partition-spec": spec, "last-partition-id": 1000}
    register(catalog, "old", "t", version=1, snapshots=[only], **absent, **members)
    page.goto(catalog.link("table/old.t"))
    expect(page.locator(".figures dd")).to_have_text(["Unknown", "Unknown", "Unknown", "1", "1"])
    expect(page.get_by_text("The writers did not record this total.")).to_have_count(3)
    expect(page.get_by_text("bucket(8, id)")).to_be_visible()
    page.get_by_role("link", name=str(BIG + 1)).click()
    expect(page.locator(".graph .badge")).to_have_text(["branch main"])


def test_the_schema_and_its_evolution_go_by_field_id(page: Page, catalog: Catalog) -> None:
    catalog.namespace("evolved")
    key = column(1, "id", "int", required=True)
    first = struct(key, column(2, "a"), column(3, "b"), column(4, "gone"), column(5, "s", struct(column(6, "x"))))
    spec = {"fields": [{"name": "g", "transform": "truncate[10]", "source-id": 4, "field-id": 1000}]}
    catalog.table("evolved", name="t", schema=first, properties={"format-version": "3"}, **{"partition-spec": spec})
    tags = {"type": "map", "key-id": 9, "key": "string", "value-id": 10, "value": "date", "value-required": False}
    second = struct(
        column(5, "s", struct(column(6, HTML, doc=HTML))),
        key | {"type": "long"},
        column(2, "a"),
        column(3, "b"),
        column(7, "gone", **{"write-default": BIG}),
        column(8, "tags", tags),
        **{"identifier-field-ids": [1]},
    )
    order = [{"source-id": 2, "transform": "identity", "direction": "desc", "null-order": "nulls-last"}]
    update(
        catalog,
        "evolved",
        "t",
        {"action": "add-spec", "spec": {"fields": []}},
        {"action": "set-default-spec", "spec-id": -1},
        {"action": "add-schema", "schema": second},
        {"action": "set-current-schema", "schema-id": -1},
        {"action": "add-sort-order", "sort-order": {"order-id": 1, "fields": order}},
        {"action": "set-default-sort-order", "sort-order-id": -1},
    )

    page.goto(catalog.link("table/evolved.t/schema"))
    names = page.locator(".schema td:nth-child(2)")
    expect(names).to_have_text(["s", HTML, "id identifier", "a", "b", "gone", "tags", "key", "value"])
    expect(page.get_by_role("cell", name=f"Default {BIG}")).to_be_visible()
    expect(page.locator(".changes li span + span")).to_have_text(
        [
            "Dropped gone (long)",
            "Moved s to the front",
            f"Renamed s.x to s.{HTML}",
            f"Set the comment of s.{HTML} to {HTML}",
            "Widened id from int to long",
            "Made id an identifier field",
            "Added gone (long, optional)",
            "Added tags (map, optional)",
        ]
    )
    page.get_by_role("link", name="Schema 0").click()
    expect(names).to_have_text(["id", "a", "b", "gone", "s", "x"])

    page.get_by_role("link", name="Partitioning").click()
    expect(page.locator(".steps h3")).to_have_text(["Spec 1current", "Spec 0", "Order 1current", "Order 0"])
    expect(page.locator(".terms li > *")).to_have_text(
        ["truncate(10, gone [dropped])", "as g", "a", "descending, nulls last"]
    )


def test_each_engine_gets_the_name_in_its_own_quotes(page: Page, catalog: Catalog) -> None:
    name = "a`b\"c'd $(e)"
    catalog.namespace("-q")
    catalog.namespace("-q", "in")
    catalog.table("-q", "in", name=name)
    page.goto(catalog.link(f"table/-q.in.{quote(name)}/connect"))
    for engine, query in {
        "PyIceberg": 'catalog.load_table(("-q", "in", "a`b\\"c\'d $(e)"))',
        "Spark": "SELECT * FROM serac.`-q`.`in`.`a``b\"c'd $(e)` LIMIT 10;",
        "DuckDB": 'SELECT * FROM serac."-q.in"."a`b""c\'d $(e)" LIMIT 10;',
        "Polars": "pl.scan_iceberg(table)",
        "Daft": "daft.read_iceberg(table)",
    }.items():
        page.get_by_role("button", name=engine).click()
        expect(page.locator("main pre")).to_contain_text([catalog.uri, query])
    for engine in "Flink", "ClickHouse":
        page.get_by_role("button", name=engine).click()
        expect(page.get_by_text(f"{engine} cannot name this table")).to_be_visible()

    name = "a`b\\c"
    catalog.table("-q", "in", name=name)
    page.goto(catalog.link(f"table/-q.in.{quote(name)}/connect"))
    expect(page.locator("main pre")).to_contain_text([catalog.uri, "SELECT * FROM serac.`-q.in.a``b\\\\c` LIMIT 10;"])


def test_an_imported_table_is_marked_read_only(page: Page, catalog: Catalog) -> None:
    catalog.namespace("borrowed")
    file = catalog.table("borrowed", name="t")["metadata-location"]
    catalog.call("POST", path("borrowed", table="t") + "/unregister")
    source = {"catalog": "glue:elsewhere", "namespace": ["borrowed"], "name": "t"}
    body = {"kind": "table", "name": "t", "metadata-location": file, "source": source, "read-only": True}
    catalog.call("POST", f"/management{path('borrowed')}/imports", body)
    page.goto(catalog.link("table/borrowed.t"))
    expect(page.locator(".heading .badge")).to_have_text(["Table", "read-only"])
    expect(page.get_by_text("glue:elsewhere")).to_be_visible()
    page.get_by_role("link", name="Health").click()
    expect(page.get_by_text("The catalog that writes it must maintain it.")).to_be_visible()


def test_the_tabs_that_need_no_metadata_outlive_its_file(page: Page, catalog: Catalog) -> None:
    catalog.namespace("lost")
    catalog.table("lost", name="t")
    failure = {"error": {"message": "The metadata file is missing", "type": "InternalServerError", "code": 500}}
    page.route(f"**{path('lost', table='t')}?*", lambda route: route.fulfill(status=500, json=failure))
    page.goto(catalog.link("table/lost.t"))
    expect(page.get_by_role("alert")).to_contain_text("The metadata file is missing")
    page.get_by_role("link", name="History").click()
    expect(page.locator(".history strong")).to_have_text(["Created"])


def test_a_viewer_is_told_what_is_refused(page: Page, guarded: Catalog) -> None:
    guarded.namespace("peek")
    guarded.table("peek", name="shown")
    guarded.table("peek", name="hidden")
    page.goto(guarded.link("table/peek.shown/health"))
    sign_in(page, guarded.principal("peeker", "describe", namespace=["peek"], table="shown"))
    expect(page.get_by_text("Running a job needs the manage privilege")).to_be_visible()
    expect(page.get_by_role("button", name="Dry run")).to_have_count(0)
    page.get_by_role("link", name="Grants").click()
    expect(page.get_by_text("Seeing who else has access needs the manage privilege")).to_be_visible()
    page.locator(".tabs").get_by_role("link", name="Overview").click()
    expect(page.get_by_role("link", name="client:admin")).to_be_visible()

    page.goto(guarded.link("table/peek.hidden/history"))
    expect(page.get_by_text("There is no table peek.hidden.")).to_be_visible()
