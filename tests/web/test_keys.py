import pytest
from playwright.sync_api import expect

from tests.support.processes import ok
from tests.web.pages import assert_usable, heading, press

pytestmark = pytest.mark.xdist_group("web")
STORAGE = "JSON.stringify([localStorage, document.cookie, location.href])"


def test_the_console_takes_only_an_admin_key_and_keeps_it_to_the_tab(visit, site):
    page = visit("/console", "phone")
    for key, refusal in ((site.query, "needs an admin key"), ("sf_admin_x", "unknown or revoked")):
        page.get_by_label("Admin key").fill(key)
        press(page, "Continue")
        expect(page.get_by_role("alert")).to_contain_text(refusal)
    assert_usable(page)
    page.get_by_label("Admin key").fill(site.admin)
    press(page, "Continue")
    expect(heading(page, "Products")).to_be_visible()
    assert site.admin not in page.evaluate(STORAGE)
    page.reload()
    press(page, "Sign out")
    expect(page.get_by_label("Admin key")).to_be_visible()
    assert page.evaluate("sessionStorage.length") == 0


def test_the_app_takes_its_key_out_of_the_link_and_asks_again_once_it_is_revoked(visit, site):
    key, key_id = site.key("catalog")
    page = visit(f"/#key={key}", "phone")
    expect(page).to_have_url(f"{site.url}/#/scan")
    page.reload()
    page.get_by_role("link", name="Compose").click()
    page.get_by_role("button", name="A house to the left").click()
    expect(heading(page, "This key may not do that")).to_be_visible()

    ok(site.http.post(f"/v1/keys/{key_id}/revoke"))
    press(page, "Try again")
    page.get_by_label("Query key").fill(site.admin)
    press(page, "Continue")
    expect(page.get_by_role("alert")).to_contain_text("not a query key")
    page.get_by_label("Query key").fill(site.query)
    press(page, "Continue")
    expect(page.get_by_label("Name of house")).to_be_visible()


def test_an_admin_key_in_a_link_is_dropped(visit, site):
    page = visit(f"/#key={site.admin}")
    press(page, "Green tea pack")
    expect(page.get_by_label("Query key")).to_be_visible()
    assert site.admin not in page.evaluate(STORAGE)


@pytest.mark.parametrize("path", ["/", "/console", "/static/app.html", "/static/icon.svg"])
def test_every_page_has_the_strict_policy(site, path):
    policy = site.http.get(path).headers["content-security-policy"]
    assert policy.startswith("default-src 'none'; script-src 'self'; style-src 'self';")
    assert "require-trusted-types-for 'script'" in policy
    assert not any(loose in policy for loose in ("unsafe", "*", "http"))
