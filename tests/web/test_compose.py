import re

import pytest
from playwright.sync_api import expect

from tests.web.pages import MARKUP, assert_usable, at_both_sizes, heading, press

pytestmark = pytest.mark.xdist_group("web")


def composing(page, sentence=None):
    page.get_by_role("link", name="Compose").click()
    if sentence:
        page.get_by_label("Describe the photo").fill(sentence)
        page.keyboard.press("Enter")
        expect(page.locator(".found li").first).to_be_attached()
    return page


def piece(page, keyword):
    return page.get_by_role("application").get_by_role("button", name=re.compile(f"^{keyword}:"))


def box(page, keyword):
    """In percent of the canvas: its centre's x and y, its width and its height."""
    return [int(n) for n in re.findall(r"\d+", piece(page, keyword).get_attribute("aria-label"))]


def centre(locator):
    locator.scroll_into_view_if_needed()
    at = locator.bounding_box()
    return at["x"] + at["width"] / 2, at["y"] + at["height"] / 2


def drag(page, size, start, end):
    if size == "phone":
        touch(page, [start], [end])
        return
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def touch(page, starts, ends):
    screen = page.context.new_cdp_session(page)
    for kind, fingers in (("touchStart", starts), ("touchMove", ends), ("touchEnd", [])):
        points = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(fingers)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})


def searched(page, wanted):
    """Waits for a search whose elements are as `wanted` says."""
    return page.expect_request(
        lambda sent: sent.url.endswith("/v1/collage") and wanted(sent.post_data_json["elements"])
    )


def expect_first(page, photo_id):
    first = page.locator(".found li").first
    expect(first).to_have_attribute("data-photo", photo_id)
    expect(first.locator(".sighting")).to_have_text(["house", "tree"])
    house, tree = first.locator(".sighting").evaluate_all("(all) => all.map((s) => s.offsetLeft)")
    assert (house < tree) == (photo_id == "house-tree")


@at_both_sizes
def test_a_spoken_sentence_becomes_chips_with_exemplars_and_photos(app, size):
    page = composing(app(size, permissions=["microphone"]))
    expect(heading(page, "Find a photo from memory")).to_be_visible()
    assert_usable(page)
    page.get_by_role("button", name="Hold to speak").hover()
    hold, let_go = (
        (page.mouse.down, page.mouse.up)
        if size == "phone"
        else (lambda: page.keyboard.down("Space"), lambda: page.keyboard.up("Space"))
    )
    page.get_by_role("button", name="Hold to speak").focus()
    hold()
    # The file plays in a loop, so this long a recording has each word whole.
    expect(page.locator(".listening span")).to_have_text(re.compile(r"^([4-9]|\d\d) s"))
    let_go()
    for thing in ("house", "tree"):
        expect(page.get_by_label(f"Name of {thing}").first).to_have_value(thing)
        expect(page.get_by_label(f"Pictures of {thing}").locator("img").first).to_be_visible()
    expect(page.locator(".found .sighting").first).to_be_attached()
    assert_usable(page)


@at_both_sizes
def test_the_photos_follow_the_layout_and_show_where_each_thing_is(app, size):
    page = composing(app(size), "a house to the left of a tree")
    expect_first(page, "house-tree")
    page.get_by_role("application").scroll_into_view_if_needed()
    (left, y), (right, _) = centre(piece(page, "house")), centre(piece(page, "tree"))
    drag(page, size, (left, y), (left, y - 200))  # out of the way, and stopped by the edge
    drag(page, size, (right, y), (left, y))
    drag(
        page,
        size,
        (left, page.get_by_role("application").bounding_box()["y"] + 15),
        (right, y - 30),
    )
    expect_first(page, "tree-house")

    page.locator(".found li button").first.click()
    expect(page.get_by_role("dialog").locator(".sighting")).to_have_count(2)
    assert_usable(page)


def test_a_piece_is_resized_by_pinching_and_by_its_corner(app):
    page = composing(app("phone"), "a house to the left of a tree")
    (x, y), before = centre(piece(page, "house")), box(page, "house")
    with searched(page, lambda sent: sent[0]["box"]["right"] - sent[0]["box"]["left"] < 0.25):
        touch(page, [(x - 40, y), (x + 40, y)], [(x - 20, y), (x + 20, y)])
    pinched = box(page, "house")
    assert pinched == pytest.approx([*before[:2], before[2] / 2, before[3] / 2], abs=1.5)

    x, y = centre(piece(page, "house").locator(".handle"))
    with searched(page, lambda sent: sent[0]["box"]["bottom"] == 1):
        touch(page, [(x, y)], [(x, y + 150)])
    assert box(page, "house")[2] == pinched[2]


def test_the_keyboard_moves_resizes_and_removes_a_piece(app):
    page = composing(app(), "a house to the left of a tree")
    x, y, width, height = box(page, "house")
    for key in ("ArrowDown", "Shift+ArrowRight", "Shift+ArrowRight"):
        piece(page, "house").press(key)
    assert box(page, "house") == pytest.approx([x + 4, y + 4, width + 8, height], abs=1)
    piece(page, "house").press("-")
    assert box(page, "house")[3] < height
    with searched(page, lambda sent: [one["keyword"] for one in sent] == ["tree"]):
        piece(page, "house").press("Delete")
    expect(piece(page, "tree")).to_be_focused()


def test_chips_are_renamed_added_and_removed(app):
    page = composing(app(), "a house")
    page.get_by_label("Name of house").fill("snowman")
    with searched(page, lambda sent: sent[0]["keyword"] == "snowman" and sent[0]["exemplar_ids"]):
        page.keyboard.press("Enter")
    page.get_by_label("Add a thing").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator(".piece")).to_have_text(["snowman", MARKUP])
    for name in ("snowman", MARKUP):
        press(page, f"Remove {name}")
    expect(heading(page, "Photos will appear here")).to_be_visible()


def test_crops_give_way_to_cut_outs_and_an_entity_takes_several(app, site):
    # How many exemplars the server offers, and when it has cut them, is up to its background work.
    known = [site.http.get(f"/v1/exemplars?keyword={word}").json() for word in ("car", "tree")]
    first, second = (answer["exemplars"][0] for answer in known)
    page, asked = app(), []

    def suggest(route):
        asked.append(route)
        cut = [{**first, "cut_out": True}, {**second, "cut_out": True}]
        route.fulfill(json={"exemplars": cut if asked[1:] else [{**first, "cut_out": False}]})

    page.route("**/v1/exemplars?*", suggest)
    composing(page, "a car")
    with searched(page, lambda sent: len(set(sent[0]["exemplar_ids"])) == 2):
        press(page, "Picture 2 of car")
    expect(piece(page, "car").locator("img")).to_have_count(2)
    with searched(page, lambda sent: sent[0]["exemplar_ids"] == [second["exemplar_id"]]):
        press(page, "Picture 1 of car")


def test_a_blocked_microphone_and_a_sentence_without_things_are_explained(app):
    page = composing(app("phone", permissions=[]))
    page.get_by_role("button", name="Hold to speak").tap()
    expect(heading(page, "The microphone is blocked")).to_be_visible()
    assert_usable(page)
    page.get_by_label("Describe the photo").fill("please find me")
    page.keyboard.press("Enter")
    expect(heading(page, "That names nothing to look for")).to_be_visible()
