"""The graph of a table's snapshots, and the page at a large table's size."""

from playwright.sync_api import Page, expect
from servers import Catalog
from tables import BIG, HTML, column, ref, register, snapshot, struct, with_snapshots

LANES = "circles => circles.map(c => Math.floor(c.cx.baseVal.value / 14))"
ELEMENTS = "document.querySelectorAll('main *').length"


def test_the_graph_has_lanes_labels_and_expired_parents(page: Page, catalog: Catalog) -> None:
    catalog.namespace("graph")
    # 5 was written by a clock that is behind, and must still stand above its parent.
    early = snapshot(5, 4) | {"timestamp-ms": snapshot(3, 2)["timestamp-ms"] - 1}
    snapshots = [snapshot(2, 1, 10), snapshot(3, 2, 25), snapshot(4, 2), early, snapshot(6, 3, 40)]
    refs = {"main": ref(6), HTML: ref(5), "v1": ref(3, "tag", **{"max-ref-age-ms": 7 * 86_400_000})}
    register(catalog, "graph", "t", **with_snapshots(snapshots, **refs))
    page.goto(catalog.link("table/graph.t/snapshots"))

    expect(page.locator(".graph code")).to_have_text([str(BIG + n) for n in (6, 3, 5, 4, 2, 1)])
    assert page.locator(".graph circle").evaluate_all(LANES) == [0, 0, 1, 1, 0, 0]
    expect(page.locator(".graph .badge")).to_have_text(["branch main", "tag v1", f"branch {HTML}"])
    expect(page.locator(".graph > li").last).to_have_text(f"Expired {BIG + 1}")
    expect(page.locator(".refs")).to_contain_text("Expires when its snapshot is 7 days old.")

    page.locator(".graph summary", has_text=str(BIG + 2)).press("Enter")
    expect(page).to_have_url(catalog.link(f"table/graph.t/snapshots?snapshot={BIG + 2}"))
    page.reload()
    expect(page.get_by_text(f"{BIG + 1} (expired)")).to_be_visible()
    expect(page.get_by_text("total-records 10")).to_be_visible()

    page.locator(".refs").get_by_role("link", name="v1").click()
    expect(page.get_by_text("total-records 25")).to_be_visible()
    page.goto(catalog.link("table/graph.t/snapshots?snapshot=7"))
    expect(page.get_by_text("This table has no snapshot 7.")).to_be_visible()


def test_a_large_table_makes_a_small_page(page: Page, catalog: Catalog) -> None:
    catalog.namespace("large")
    # The last hundred are branches, each from another snapshot of main.
    snapshots = [snapshot(n, n - 1 if n <= 9900 else n - 5000, n * 10) for n in range(1, 10_001)]
    refs = {f"b{n}": ref(n) for n in range(9901, 10_001)}
    schemas = [struct(*(column(n, f"c{n}") for n in range(1, width + 1))) for width in (1, 1000)]
    members = {"schemas": [s | {"schema-id": i} for i, s in enumerate(schemas)], "current-schema-id": 1}
    members |= with_snapshots(snapshots, main=ref(9900), **refs) | {"last-column-id": 1000}
    register(catalog, "large", "t", **members)

    page.goto(catalog.link("table/large.t"))
    expect(page.locator(".figures dd")).to_have_text(["99,000", "9,900", "9.7 MiB", "10,000", "1,000"])
    assert page.evaluate(ELEMENTS) < 500
    assert len(page.locator(".plot .line").first.get_attribute("d")) < 15_000

    page.goto(catalog.link(f"table/large.t/snapshots?snapshot={BIG + 10_000}"))
    expect(page.get_by_text("1–50 of 10,001")).to_be_visible()
    assert max(page.locator(".graph circle").evaluate_all(LANES)) == 7
    page.get_by_role("link", name=str(BIG + 5000)).click()
    expect(page.get_by_text("total-records 50000")).to_be_visible()
    expect(page.locator("summary:focus")).to_be_in_viewport()
    page.get_by_role("button", name="Next").first.click()
    expect(page.get_by_text("5,051–5,100 of 10,001")).to_be_visible()
    assert page.evaluate(ELEMENTS) < 2000

    page.get_by_role("link", name="Schema", exact=True).click()
    expect(page.get_by_text("1–25 of 999")).to_be_visible()
    assert page.evaluate(ELEMENTS) < 2000
    page.get_by_label("Find a column").fill("C100")
    expect(page.locator(".schema td:nth-child(2)")).to_have_text(["c100", "c1000"])
