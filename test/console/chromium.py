import shutil

from playwright.sync_api import Browser, Page, Playwright, expect

# Without these, Chromium calls Google's hosts at each start.
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
# The shell comes first, since it does not build a browser's own toolbars for each test.
NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]


def launch(playwright: Playwright) -> Browser:
    found = next(filter(None, map(shutil.which, NAMES)), None)
    assert found, "the console's tests need chromium on PATH"
    return playwright.chromium.launch(executable_path=found, args=FLAGS)


def sign_in(page: Page, credential: str) -> None:
    page.get_by_label("Credential", exact=True).fill(credential)
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Account")).to_be_visible()
