"""Times the search among 10,000 tables. Run it as: CATALOG_CLI=./serac .tools/venv/bin/python THIS_FILE"""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from chromium import launch
from playwright.sync_api import Browser, sync_playwright
from servers import Catalog, running

TABLES = 10_000

# From the keystroke to the end of the layout that it causes.
TYPE = """(input, text) => {
  const start = performance.now();
  input.value = text;
  input.dispatchEvent(new Event("input"));
  document.body.offsetHeight;
  return performance.now() - start;
}"""


def measure(browser: Browser, catalog: Catalog, namespaces: int) -> None:
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: catalog.namespace(f"space{n}"), range(namespaces)))
        list(pool.map(lambda n: catalog.table(f"space{n % namespaces}", name=f"table{n}"), range(TABLES)))
    with browser.new_context() as context:
        context.set_default_timeout(0)
        page = context.new_page()
        start = time.monotonic()
        page.goto(catalog.link())
        page.get_by_role("treeitem").first.wait_for()
        opened = time.monotonic()
        search, status = page.get_by_role("searchbox", name="Find"), page.locator(".tree-status")
        search.fill("table")
        for pattern in "^[1-9]", f"^{TABLES:,} matches$":
            while not status.evaluate("(e, pattern) => new RegExp(pattern).test(e.textContent)", pattern):
                time.sleep(0.05)
            print(f"{namespaces} namespaces: {status.text_content()!r} after {time.monotonic() - opened:.1f} s")
        slowest = max(search.evaluate(TYPE, "table9999"[:length]) for length in range(1, 10))
        search.fill("table")
        rows = page.get_by_role("treeitem").count()
        print(f"  opened in {opened - start:.1f} s; slowest keystroke {slowest:.0f} ms; {rows} rows in the document")


def main() -> None:
    with sync_playwright() as playwright:
        browser = launch(playwright)
        for namespaces in 1, 1000:
            with tempfile.TemporaryDirectory() as data:
                with running("serve", "--data", data, "--log-level", "error", "--maintenance=false") as banner:
                    measure(browser, Catalog(banner), namespaces)


if __name__ == "__main__":
    main()
