import re
from pathlib import Path

from playwright.sync_api import Page, Route, expect
from servers import Catalog, path, running


def test_a_commit_appears_and_the_tree_follows(page: Page, catalog: Catalog) -> None:
    delivered: list[object] = []

    def with_repeats(route: Route) -> None:
        """As on DynamoDB, each poll brings the recent events again."""
        reply = catalog.call("GET", route.request.url.removeprefix(catalog.uri))
        delivered.extend(reply["events"])
        route.fulfill(json=reply | {"events": delivered})

    page.route(re.compile(r"/events\?cursor="), with_repeats)
    catalog.namespace("live")
    catalog.table("live", name="melt")
    page.goto(catalog.link("namespace/live"))
    names = page.get_by_role("tree").locator("[title^='live.']")
    expect(names).to_have_text(["melt"])
    page.get_by_role("link", name="Events", exact=True).click()
    page.get_by_label("Filter the events").fill("live.")
    expect(page).to_have_url(catalog.link("events?q=live."))
    events = page.get_by_role("list", name="Events").get_by_role("listitem")
    catalog.commit("live", name="melt", owner="ana")
    expect(events).to_contain_text(["Committed to table live.melt", "Created table live.melt"])
    expect(events.first).to_contain_text("local · changed properties")

    page.get_by_role("button", name="Pause").click()
    catalog.table("live", name="gone")
    catalog.table("live", name="added")
    catalog.call("DELETE", path("live", table="gone"))
    source, destination = ({"namespace": ["live"], "name": name} for name in ("melt", "runoff"))
    catalog.call("POST", "/v1/default/tables/rename", {"source": source, "destination": destination})
    expect(page.get_by_text("Paused, 4 new")).to_be_visible()
    expect(names).to_have_text(["added", "runoff"])
    expect(events).to_have_count(2)
    page.get_by_role("button", name="Resume").click()
    expect(events).to_have_count(6)
    expect(events.first).to_contain_text("was live.melt")


def test_the_feed_outlasts_a_restart(page: Page, tmp_path: Path) -> None:
    serve = ("serve", "--data", str(tmp_path), "--log-level", "error")
    with running(*serve) as banner:
        catalog = Catalog(banner)
        catalog.namespace("before")
        page.goto(catalog.link("events"))
        expect(page.get_by_role("listitem")).to_have_count(1)
    expect(page.get_by_role("banner")).to_contain_text("Reconnecting")
    page.get_by_role("link", name="Dropped").click()
    expect(page.get_by_role("alert")).to_contain_text("Cannot reach the catalog")
    with running(*serve, listen=catalog.uri.removeprefix("http://")):
        catalog.namespace("during")
        expect(page.get_by_text("Nothing to restore")).to_be_visible()
        expect(page.get_by_role("treeitem")).to_have_text(["before", "during"])
        expect(page.get_by_role("banner")).not_to_contain_text("Reconnecting")


def test_a_load_that_failed_can_be_tried_again(page: Page, catalog: Catalog) -> None:
    catalog.namespace("retried")
    page.route("**/v1/default/namespaces/retried", lambda route: route.abort(), times=1)
    page.goto(catalog.link("namespace/retried"))
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_text("This namespace is empty")).to_be_visible()


def test_older_events_come_on_request(page: Page, catalog: Catalog) -> None:
    for i in range(105):
        catalog.namespace("aged", f"year{i}")
    page.goto(catalog.link("events?q=aged.year"))
    events = page.get_by_role("list", name="Events").get_by_role("link")
    expect(events).to_have_count(100)
    page.get_by_role("button", name="Show older").click()
    expect(events).to_have_text([f"aged.year{i}" for i in reversed(range(105))])


def test_restore_asks_first_and_offers_another_name(page: Page, catalog: Catalog) -> None:
    catalog.namespace("bin")
    uuid = catalog.table("bin", name="cores")["metadata"]["table-uuid"]
    page.goto(catalog.link("dropped?q=bin."))
    expect(page.get_by_text("Nothing")).to_be_visible()
    catalog.call("DELETE", path("bin", table="cores"))
    restore, dialog = (
        page.get_by_role("main").get_by_role("button", name="Restore bin.cores"),
        page.get_by_role("dialog"),
    )
    restore.click()
    page.keyboard.press("Escape")
    expect(restore).to_be_focused()
    assert catalog.call("GET", path("bin") + "/tables")["identifiers"] == []

    catalog.table("bin", name="cores", location=f"{catalog.call('GET', path('bin'))['properties']['location']}/other")
    restore.click()
    dialog.get_by_role("button", name="Restore").click()
    expect(dialog.get_by_role("alert")).to_contain_text("bin.cores")
    dialog.get_by_label("Restore as").fill("bin.old_cores")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="bin.old_cores")).to_be_visible()
    expect(restore).to_be_hidden()
    assert catalog.call("GET", path("bin", table="old_cores"))["metadata"]["table-uuid"] == uuid
