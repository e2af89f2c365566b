import shutil

import pytest

from tests.browser.front_end import CHROMIUM_FLAGS


@pytest.fixture
def page():
    """A page in Chromium, of a laptop's size."""
    api = pytest.importorskip("playwright.sync_api", reason="needs the [browser] extra")
    chromium = shutil.which("chromium") or pytest.skip("needs chromium on the PATH")
    api.expect.set_options(timeout=30_000)
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(90_000)
        yield page
        browser.close()
