"""A table's health, and maintenance run from its page."""

import os
import subprocess
from pathlib import Path
from urllib.parse import quote, urlsplit

import pyarrow as pa
from playwright.sync_api import Page, Route, expect
from pyiceberg.catalog import load_catalog
from servers import Catalog, path, running

SHORT_LIVED = {"history.expire.max-snapshot-age-ms": "0"}


def test_expiry_is_advised_previewed_and_run(page: Page, catalog: Catalog) -> None:
    catalog.namespace("care")
    catalog.table("care", name="t", properties=SHORT_LIVED)
    table = load_catalog("serac", type="rest", uri=catalog.uri).load_table("care.t")
    for n in range(3):
        table.append(pa.table({"id": [n]}))

    def snapshots() -> int:
        return len(catalog.call("GET", path("care", table="t"))["metadata"]["snapshots"])

    page.goto(catalog.link("table/care.t/health"))
    check = page.locator(".findings > li", has_text="Old snapshots")
    expect(check).to_contain_text("2 of 3 snapshots past retention")
    job = page.get_by_role("listitem", name="Snapshot expiry")
    expect(job.locator(".badge")).to_have_text(["not scheduled", "would help"])

    job.get_by_role("button", name="Dry run").click()
    expect(job.get_by_role("status")).to_contain_text("Expired snapshots: 2")
    page.reload()
    expect(job.get_by_role("status")).to_contain_text("Dry run: nothing changed")
    job.get_by_role("button", name="Run…").click()
    page.get_by_role("dialog").get_by_role("button", name="Cancel").click()
    assert snapshots() == 3

    job.get_by_role("button", name="Run…").click()
    page.get_by_role("dialog").get_by_role("button", name="Run").click()
    expect(job.get_by_role("status")).to_contain_text("Finished.")
    assert snapshots() == 1
    expect(check).to_contain_text("1 snapshot, none past retention")
    expect(page.locator(".card", has_text="Recent runs")).to_contain_text("Expired snapshots: 2")

    table.refresh().append(pa.table({"id": [3]}))
    manifests = Path(urlsplit(table.snapshots()[-1].manifest_list).path)
    whole = manifests.read_bytes()
    manifests.write_bytes(b"damaged")
    job.get_by_role("button", name="Dry run").click()
    expect(job.get_by_role("status").locator("p")).to_contain_text(["The run failed.", manifests.name])
    manifests.write_bytes(whole)


def test_auto_schedules_every_job_that_is_not_switched_off(page: Page, catalog: Catalog) -> None:
    catalog.namespace("auto")
    catalog.table("auto", name="t", properties={"serac.maintenance": "Auto", "serac.maintenance.expire": "false"})
    page.goto(catalog.link("table/auto.t/health"))
    expect(page.locator(".jobs .badge")).to_have_text(["scheduled", "scheduled", "not scheduled", "scheduled"])


def test_metadata_files_that_pile_up_are_cured_by_a_property(page: Page, catalog: Catalog) -> None:
    def commit(name: str, value: str) -> None:
        updates = [{"action": "set-properties", "updates": {name: value}}]
        catalog.call("POST", path("pile", table="t"), {"requirements": [], "updates": updates})

    catalog.namespace("pile")
    catalog.table("pile", name="t", properties={"write.metadata.previous-versions-max": "1"})
    for n in range(101):
        commit("offset", str(n))
    page.goto(catalog.link("table/pile.t/health"))
    check = page.locator(".findings > li", has_text="Metadata files")
    expect(check).to_contain_text("write.metadata.delete-after-commit.enabled=true")
    expect(page.get_by_role("listitem", name="Orphan removal").locator(".badge")).to_have_text(["not scheduled"])
    commit("write.metadata.delete-after-commit.enabled", "true")
    page.reload()
    expect(check).to_contain_text("Commits delete")


def test_the_command_reaches_an_oddly_named_table_from_a_shell(page: Page, catalog: Catalog, tmp_path: Path) -> None:
    name = "it's $HOME `x` \\ 100% v1.2 é"
    catalog.namespace("-odd")
    catalog.table("-odd", name=name)
    page.goto(catalog.link(f"table/-odd.{quote(name).replace('.', '%2E')}/health"))
    job = page.get_by_role("listitem", name="Snapshot expiry")
    job.get_by_text("Command").click()
    command = job.locator("pre").inner_text()

    (tmp_path / "serac").symlink_to(os.environ["CATALOG_CLI"])
    env = {"PATH": f"{tmp_path}:{os.defpath}", "HOME": str(tmp_path)}
    ran = subprocess.run(["sh", "-c", f"{command} --dry-run"], env=env, capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stderr
    assert "dry run" in ran.stdout


def test_a_server_without_maintenance_offers_no_run(page: Page, tmp_path: Path) -> None:
    with running("serve", "--data", str(tmp_path), "--log-level", "error", "--maintenance=false") as banner:
        catalog = Catalog(banner)
        catalog.namespace("idle")
        catalog.table("idle", name="t", properties={"serac.maintenance.expire": "true"})
        page.goto(catalog.link("table/idle.t/health"))
        expect(page.get_by_text("No job runs, since this server was started with --maintenance=false")).to_be_visible()
        expect(page.get_by_role("listitem", name="Snapshot expiry")).to_contain_text("not scheduled")
        expect(page.get_by_role("main").get_by_role("button", name="Run")).to_have_count(0)
        page.goto("about:blank")


def test_a_request_that_waits_for_another_server_is_not_called_queued(page: Page, catalog: Catalog) -> None:
    def still_waiting(route: Route) -> None:
        """As a server on DynamoDB answers with --maintenance=false."""
        route.fulfill(json=route.fetch().json() | {"status": "queued", "runner": "elsewhere"})

    catalog.namespace("delegated")
    catalog.table("delegated", name="t")
    page.route("**/maintenance/requests{,/*}", still_waiting)
    page.goto(catalog.link("table/delegated.t/health"))
    job = page.get_by_role("listitem", name="Snapshot expiry")
    job.get_by_role("button", name="Dry run").click()
    expect(job.get_by_role("status")).to_contain_text("Not started. This server runs no maintenance.")
    page.unroute_all(behavior="wait")
    expect(job.get_by_role("status")).to_contain_text("There is nothing to do.")


def test_a_partitioned_table_is_judged_and_its_wait_is_shown(page: Page, catalog: Catalog) -> None:
    catalog.namespace("busy")
    catalog.table("busy", name="t", properties={"serac.maintenance.compact": "true"})
    table = load_catalog("serac", type="rest", uri=catalog.uri).load_table("busy.t")
    table.update_spec().add_identity("id").commit()
    for _ in range(5):
        table.append(pa.table({"id": [1]}))
    page.goto(catalog.link("table/busy.t/health"))
    check = page.locator(".findings > li", has_text="Small files")
    expect(check).to_contain_text("5 can be merged")
    expect(check).to_contain_text("The scheduled run waits for writers to go quiet. It goes on in")
