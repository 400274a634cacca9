import subprocess
import sys
from pathlib import Path

from playwright.sync_api import Locator, Page, expect
from servers import Catalog, path


def item(page: Page, full_name: str) -> Locator:
    return page.get_by_role("tree").get_by_title(full_name, exact=True)


def test_browsing_by_mouse_history_and_link(page: Page, catalog: Catalog) -> None:
    catalog.namespace("alps", "valais", comment="Glaciers of the Rhone")
    catalog.table("alps", "valais", name="aletsch")
    page.goto(catalog.uri)
    expect(page).to_have_url(catalog.link())
    page.get_by_role("cell").get_by_role("link", name="alps", exact=True).click()
    item(page, "alps.valais").click()
    expect(page.get_by_role("cell", name="Glaciers of the Rhone")).to_be_visible()
    expect(page).to_have_title("alps.valais · default · Serac")
    page.get_by_role("cell").get_by_role("link", name="aletsch").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("aletsch")
    expect(page.get_by_role("main")).to_be_focused()
    page.go_back()
    expect(page.get_by_role("heading", level=1)).to_have_text("valais")
    page.go_forward()
    page.reload()
    expect(item(page, "alps.valais.aletsch")).to_have_attribute("aria-selected", "true")

    for place, words in [("namespace/andes", "Not found"), ("table/%zz", "There is no such page")]:
        page.goto(catalog.link(place))
        expect(page.get_by_text(words, exact=True)).to_be_visible()


def test_search_and_tree_by_keyboard(page: Page, catalog: Catalog) -> None:
    catalog.namespace("zermatt", "deep")
    catalog.table("zermatt", "deep", name="gorner")
    for i in range(120):
        catalog.table("zermatt", name=f"stake{i}")
    page.goto(catalog.link())
    expect(page.get_by_role("searchbox", name="Find")).to_be_visible()
    page.keyboard.type("/zerm GORN")
    expect(page.get_by_text("1 match", exact=True)).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("gorner")

    def press(*keys: str) -> None:
        for key in keys:
            page.keyboard.press(key)

    press("/", "Backspace", "ArrowDown", "End")
    expect(item(page, "zermatt.stake119")).to_be_in_viewport()
    assert page.get_by_role("treeitem").count() < 60
    press("ArrowUp", "Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("stake118")
    expect(page.get_by_role("tree")).to_be_focused()
    press("ArrowLeft", "ArrowLeft")
    expect(item(page, "zermatt")).to_have_attribute("aria-expanded", "false")
    press("ArrowRight", "ArrowRight")
    expect(page.get_by_role("tree")).to_have_attribute(
        "aria-activedescendant", item(page, "zermatt.deep").get_attribute("id")
    )


def test_names_and_comments_stay_text(page: Page, catalog: Catalog) -> None:
    outer, inner, name = "<b>a.b</b> 100%", "c/d#e?f+%41", "<img src=x onerror=alert(1)>/../%2E#.t"
    markup = "<script>alert(1)</script><a href=//site.example>x</a>"
    catalog.namespace(outer, inner, comment=markup, **{"<i>key</i>": "&amp;"})
    catalog.table(outer, inner, name=name, properties={"comment": markup})
    main = page.get_by_role("main")
    page.goto(catalog.link())
    main.get_by_role("cell").get_by_role("link", name=outer, exact=True).click()
    main.get_by_role("cell").get_by_role("link", name=inner, exact=True).click()
    for text in markup, "<i>key</i>", "&amp;":
        expect(main.get_by_role("cell", name=text, exact=True)).to_be_visible()
    main.get_by_role("cell").get_by_role("link", name=name, exact=True).click()
    page.reload()
    expect(main.get_by_role("heading", level=1)).to_have_text(name)
    expect(main).to_contain_text(markup)
    expect(page.get_by_role("treeitem", selected=True)).to_have_text(name)

    catalog.call("DELETE", path(outer, inner, table=name))
    page.goto(catalog.link("dropped?q=onerror"))
    main.get_by_role("button", name="Restore").click()
    page.get_by_role("dialog").get_by_role("button", name="Restore").click()
    expect(main.get_by_role("status").filter(has_text="Restored")).to_contain_text("<img src=x onerror=alert(1)>")
    catalog.call("GET", path(outer, inner, table=name))
    expect(page.locator("body :is(b, i, script, img[src=x])")).to_have_count(0)


def test_a_name_cannot_pass_for_another(page: Page, catalog: Catalog) -> None:
    catalog.namespace("mirror", comment="a\x1b[0m می\u200cرود")
    for name in "orders\u200b", "\u202esredro":
        catalog.table("mirror", name=name)
    page.goto(catalog.link("namespace/mirror"))
    expect(page.locator(".comment")).to_have_text("a\\u001b[0m می\u200cرود")
    expect(page.get_by_role("cell").get_by_role("link")).to_have_text([r"orders\u200b", r"\u202esredro"])
    page.get_by_role("cell").get_by_role("link").last.click()
    expect(page.get_by_role("treeitem", selected=True)).to_have_text(r"\u202esredro")
    expect(page).to_have_title(r"mirror.\u202esredro · default · Serac")


def test_pages_are_alike_and_an_unknown_tab_is_the_first(page: Page, catalog: Catalog) -> None:
    catalog.namespace("alike", comment="Said once")
    catalog.table("alike", name="t", properties={"comment": "Said once"})
    for place, kind in ("home", "Warehouse"), ("namespace/alike", "Namespace"), ("table/alike.t", "Table"):
        page.goto(catalog.link(f"{place}/nonsense"))
        expect(page.locator(".heading .badge")).to_have_text(kind)
        expect(page.locator(".tabs [aria-current]")).to_have_text("Overview")
        expect(page.locator(".comment")).to_have_text([] if place == "home" else ["Said once"])
        page.locator(".tabs").get_by_role("link", name="Grants").click()
        expect(page).to_have_url(catalog.link(f"{place}/grants"))
        expect(page.get_by_text("Your access")).to_be_visible()


def test_an_empty_warehouse_shows_first_steps_that_work(page: Page, catalog: Catalog, tmp_path: Path) -> None:
    catalog.call("POST", "/management/v1/catalog/warehouses", {"name": "fresh", "location": tmp_path.as_uri()})
    page.goto(catalog.link())
    page.get_by_label("Warehouse").select_option("fresh")
    expect(page.get_by_role("heading", name="Make your first table")).to_be_visible()
    page.get_by_role("button", name="Spark").click()
    expect(page.locator("pre").first).to_contain_text(f"uri={catalog.uri}\n")
    expect(page.locator("pre").first).to_contain_text("warehouse=fresh")
    page.get_by_role("button", name="PyIceberg").click()
    subprocess.run([sys.executable, "-c", "\n".join(page.locator("pre").all_text_contents())], check=True)
    expect(page.get_by_role("row", name="shop 1 table")).to_be_visible()


def test_a_narrow_window_and_the_chosen_theme(page: Page, catalog: Catalog) -> None:
    long = "narrow" * 20
    catalog.namespace(long)
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(catalog.link())
    page.get_by_role("button", name="Menu").click()
    item(page, long).click()
    expect(page.get_by_text("This namespace is empty")).to_be_visible()
    expect(page.get_by_role("tree")).to_be_hidden()
    assert page.get_by_role("main").evaluate("main => main.scrollWidth") == 390

    page.get_by_role("button", name="Account").click()
    page.get_by_label("Theme").select_option("dark")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
