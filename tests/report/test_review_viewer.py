"""One whole picture in the review, in a browser: boxes, keys and confirming."""

import shutil

import pytest
from playwright.sync_api import expect

from pages import ask, converted, drag, draw, name, open_picture, press, said
from support import detections_in

LEFT, RIGHT, SMALL = (10, 20, 50, 40), (90, 50, 50, 40), (100, 100, 2, 2)
FOUND = {
    "a.png": [("Ruby", *LEFT, 0.9), ("Moss", *RIGHT, 0.8)],
    "b.png": [("Ruby", *LEFT, 0.7), ("Moss", *RIGHT, 0.3)],
    "c.png": [("Moss", *LEFT, 0.6), ("Teal", *SMALL, 0.55)],
    "d.png": [],
}


@pytest.fixture
def app(write_found, serve):
    return serve(write_found(FOUND))


def labels(app):
    ask(app, "save", {"what": "labels"})
    return detections_in(app.marks.with_name("detections-labels.json"))


def confirm(page, title):
    expect(page.locator("#viewer-title")).to_have_text(title)
    expect(page.locator("#confirm")).to_be_enabled()
    press(page, "c", f"Confirmed {title}")


def test_only_confirmed_pictures_are_labels_and_the_chosen_brand_stays_chosen(app, visit):
    page = visit(app)
    open_picture(page, "a.png")
    press(page, "x", "Rejected")
    page.keyboard.press("ArrowDown")
    confirm(page, "a.png")
    expect(page.locator(".box.selected.weak")).to_have_text("Moss")
    press(page, "a", "Accepted 1 logo of Moss")
    confirm(page, "b.png")
    press(page, "x", "Rejected 1 logo of Moss")  # c.png is corrected, but not confirmed.
    page.keyboard.press("ArrowRight")
    expect(page.locator("#viewer-title")).to_have_text("d.png")
    draw(page, RIGHT, "")  # The chosen brand is offered.
    said(page, "Drew Moss")
    confirm(page, "d.png")
    page.locator("#close").click()
    page.get_by_label("Which pictures").select_option("corrected")
    expect(page.locator(".photo")).to_have_text(["c.png"])
    expected = {
        "a.png": [("Moss", *RIGHT)],
        "b.png": [("Moss", *RIGHT), ("Ruby", *LEFT)],
        "d.png": [("Moss", *RIGHT)],
    }
    for score in None, 0, 1:
        ask(app, "threshold", {"score": score})
        assert labels(app) == expected


def test_boxes_are_moved_and_resized_and_a_small_one_keeps_its_size(app, visit, tmp_path):
    page = visit(app)
    open_picture(page, "c.png")
    drag(page, (30, 40), (35, 50))
    said(page, "Moved a box of Moss")
    drag(page, (65, 70), (80, 90))
    page.keyboard.press("ArrowDown")
    expect(page.locator(".box.selected")).to_have_text("Teal")
    drag(page, (101, 101), (121, 106))
    expect(page.locator(".logo-row.selected")).to_contain_text("accepted")
    moved = [("Moss", 15, 30, 65, 60), ("Teal", 120, 105, 2, 2)]
    assert converted(tmp_path / "detections.json")["c.png"] == moved


def test_escape_clears_the_selection_cancels_a_box_and_then_closes(app, visit):
    page = visit(app)
    open_picture(page, "a.png")
    page.keyboard.press("Escape")
    expect(page.locator(".box.selected")).to_have_count(0)
    drag(page, (20, 30), (40, 50))  # With none chosen, a drag inside a box draws another.
    page.wait_for_selector("#naming[open]")
    page.keyboard.press("Escape")
    expect(page.locator("#boxes .box")).to_have_count(2)
    page.keyboard.press("Escape")
    expect(page.locator("#viewer")).to_be_hidden()
    assert not app.marks.exists()


def test_a_double_click_acts_once(write_found, serve, visit):
    found = FOUND | {"a.png": [("Ruby", *LEFT, 0.3), ("Moss", *RIGHT, 0.2)]}
    page = visit(app := serve(write_found(found)))
    open_picture(page, "a.png")
    page.locator("#viewer").get_by_role("button", name="Accept").first.dblclick(delay=80)
    said(page, "Accepted")
    page.locator("#confirm").dblclick(delay=80)
    expect(page.locator("#viewer-title")).to_have_text("b.png")
    assert labels(app) == {"a.png": [("Ruby", *LEFT)]}


def test_an_undo_shows_what_it_changed_and_back_closes_the_picture(app, visit):
    page = visit(app)
    open_picture(page, "a.png")
    for key in "x", "ArrowRight", "ArrowRight", "Control+z":
        page.keyboard.press(key)
    expect(page.locator("#viewer .status")).to_have_text("Undone: Rejected 1 logo of Ruby")
    expect(page.locator("#viewer-title")).to_have_text("a.png")
    expect(page.locator(".box.wrong")).to_have_count(0)
    page.keyboard.press("Control+y")
    expect(page.locator(".box.wrong")).to_have_count(1)
    page.go_back()
    expect(page.locator("#viewer")).to_be_hidden()


def test_the_picture_zooms_by_button_and_by_pinch(app, visit):
    page = visit(app)
    open_picture(page, "a.png")
    whole = page.locator("#stage").bounding_box()["width"]
    page.get_by_role("button", name="Zoom in").click()
    touch = page.context.new_cdp_session(page)
    for kind, spread in ("touchStart", 50), ("touchMove", 75), ("touchMove", 100), ("touchEnd", 0):
        points = [
            {"x": 400 + side * spread, "y": 400, "id": side + 1} for side in (-1, 1) if spread
        ]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert page.locator("#stage").bounding_box()["width"] == pytest.approx(3 * whole, rel=0.02)
    expect(page.locator("#naming")).to_be_hidden()


def test_confirming_asks_about_unknown_logos(write_found, serve, visit):
    app = serve(write_found({"a.png": [("unknown", *LEFT, 0.9), ("unknown", *RIGHT, 0.8)]}))
    page = visit(app)
    open_picture(page, "a.png")
    page.keyboard.press("c")
    page.get_by_role("button", name="Name it").click()
    name(page, "Moss")
    page.keyboard.press("c")
    expect(page.locator("#unnamed")).to_contain_text("1 unknown logo.")
    page.get_by_role("button", name="Leave unknown, and").click()
    expect(page.locator("#confirm")).to_contain_text("Confirmed")
    assert labels(app) == {"a.png": [("Moss", *LEFT), ("unknown", *RIGHT)]}


def test_a_picture_that_is_not_on_screen_cannot_be_confirmed(app, serve, visit, tmp_path):
    shutil.move(tmp_path / "photos", tmp_path / "moved")
    page = visit(app, "pictures")
    said(page, "start the review with --photos")
    page.locator(".photo").first.click()
    expect(page.locator("#viewer-title")).to_have_text("a.png")
    expect(page.locator("#confirm")).to_be_disabled()
    open_picture(visit(serve(tmp_path / "detections.json", photos=tmp_path / "moved")), "a.png")
