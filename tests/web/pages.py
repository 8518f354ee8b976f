"""What the browser tests share: screen sizes, awkward names, and checks of a whole page."""

from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

PATIENCE = 120_000  # milliseconds; a test waits this long only if it fails
SENTENCE = Path(__file__).with_name("house-and-tree.ogg")  # "A house, and a tree", by eSpeak NG
MARKUP = "<img src=x onerror=alert(1)>"
MARKUP_ID = "odd/id #1?"
TWIN_SEED, MARKUP_SEED = 107, 108
SIZES = {
    # The phone is in the dark, so that a flow at both sizes is also checked in both themes.
    "phone": {
        "viewport": {"width": 360, "height": 780},
        "is_mobile": True,
        "has_touch": True,
        "color_scheme": "dark",
    },
    "desktop": {"viewport": {"width": 1280, "height": 900}, "color_scheme": "light"},
}
at_both_sizes = pytest.mark.parametrize("size", SIZES)


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def heading(page, name):
    return page.get_by_role("heading", name=name)


def choose_file(page, button, content, name="photo.jpg"):
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files({"name": name, "mimeType": "", "buffer": content})


def assert_usable(page):
    """No serious finding by axe, and nothing wider than the screen."""
    expect(page.locator(".form[aria-busy], .panel[aria-busy]")).to_have_count(0)  # they are dimmed
    found = Axe().run(page).response["violations"]
    serious = [one for one in found if one["impact"] in ("serious", "critical")]
    assert [(one["id"], node["html"]) for one in serious for node in one["nodes"]] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
