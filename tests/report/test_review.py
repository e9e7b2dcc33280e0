import json
import shutil

import cv2
import pytest
from playwright.sync_api import expect

import logocli
from pages import download, drag, draw, labels, open_photo, press, ranking
from support import COLOURS, toy_pixels, write_toy_folder

LEFT, RIGHT = (10, 20, 50, 40), (90, 50, 50, 40)
FOUND = {
    "a.png": [("Ruby", *LEFT, 0.9), ("Ruby", *RIGHT, 0.8)],
    "b.png": [("Ruby", *LEFT, 0.7), ("Moss", *RIGHT, 0.3)],
    "c.png": [("Moss", *LEFT, 0.6)],
    "d.png": [],
}


@pytest.fixture
def report(write_found, tmp_path):
    return logocli.report(write_found(FOUND), tmp_path / "report.html").output


def test_only_confirmed_photos_are_exported_and_marks_survive_a_reload(report, visit, tmp_path):
    page = visit(report)
    open_photo(page, "a.png")
    press(page, "x", "ArrowDown", "r")
    page.keyboard.type("Navy Blue\n")
    press(page, "c", "ArrowDown", "a", "c")  # In b.png, the weak guess is accepted.
    press(page, "x", "ArrowRight")  # c.png is corrected, but not confirmed.
    draw(page, RIGHT, " navy-blue")
    press(page, "c", "Escape")
    expect(page.locator("#review-count")).to_contain_text("until confirmed: 1")
    expected = {
        "a.png": [("Navy Blue", *RIGHT)],
        "b.png": [("Moss", *RIGHT), ("Ruby", *LEFT)],
        "d.png": [("Navy Blue", *RIGHT)],
    }
    assert labels(page, tmp_path) == expected
    page.reload()
    assert labels(page, tmp_path) == expected


def test_the_slider_leaves_a_confirmed_photo_as_it_was_seen(report, visit, tmp_path):
    page = visit(report)
    open_photo(page, "b.png")
    press(page, "c", "Escape")
    for score in "0", "1":
        page.get_by_label("Score").first.fill(score)
        assert labels(page, tmp_path) == {"b.png": [("Ruby", *LEFT)]}


def test_crops_are_reviewed_by_keyboard_where_they_stand(report, visit):
    page = visit(report, "logos")
    page.locator(".tile").first.focus()
    press(page, "x", "ArrowRight", "r")
    page.keyboard.type("moss\n")
    expect(page.get_by_title("Ruby, b.png")).to_be_focused()
    press(page, "x", "z")
    expect(page.locator(".tile")).to_have_text(["wrong", "0.70", "renamed", "0.60"])
    page.get_by_role("link", name="Overview").click()
    expect(page.locator("#ranking bdi")).to_have_text(["Moss", "Ruby"])
    expect(page.locator(".headlines b").nth(1)).to_have_text("3")


def test_a_cancelled_box_leaves_nothing(report, visit):
    page = visit(report)
    open_photo(page, "d.png")
    draw(page, LEFT, "")
    page.keyboard.press("Escape")
    expect(page.locator("#viewer")).to_be_visible()
    expect(page.locator("#boxes .box")).to_have_count(0)


def test_two_tabs_keep_each_others_marks(report, visit):
    first = visit(report)
    second = visit(report, beside=first)
    for page, name in (first, "c.png"), (second, "d.png"):
        open_photo(page, name)
        press(page, "c", "Escape")
    expect(first.locator("#review-count")).to_have_text("2 pictures confirmed.")


def test_a_saved_copy_carries_the_marks_to_another_browser(report, visit, tmp_path):
    page, brand = visit(report), "</script><b id=made>"
    open_photo(page, "d.png")
    draw(page, LEFT, brand)
    press(page, "c", "Escape")
    copy = visit(download(page, "Save page with marks", tmp_path / "copy.html"), "photos")
    assert labels(copy, tmp_path) == {"d.png": [(brand, *LEFT)]}
    expect(copy.locator("#made")).to_have_count(0)


def test_a_double_click_acts_once(write_found, visit, tmp_path):
    found = FOUND | {"a.png": [("Ruby", *LEFT, 0.3), ("Moss", *RIGHT, 0.2)]}
    page = visit(logocli.report(write_found(found), tmp_path / "report.html").output)
    open_photo(page, "a.png")
    page.get_by_role("button", name="Accept").first.dblclick(delay=80)
    page.locator("#confirm").dblclick(delay=80)
    press(page, "Escape")
    assert labels(page, tmp_path) == {"a.png": [("Ruby", *LEFT)]}


def test_undo_and_redo_say_what_they_did_and_show_it(report, visit):
    page = visit(report)
    open_photo(page, "a.png")
    press(page, "x", "ArrowRight", "ArrowRight")
    page.locator("#viewer").get_by_role("button", name="Undo").click()
    expect(page.locator("#viewer .said")).to_have_text("Undone: marking Ruby wrong in a.png.")
    expect(page.locator("#viewer-title")).to_have_text("a.png")
    expect(page.locator(".box.wrong")).to_have_count(0)
    press(page, "y")
    expect(page.locator(".box.wrong")).to_have_count(1)
    page.go_back()
    expect(page.locator("#viewer")).to_be_hidden()
    page.get_by_role("link", name="Overview").click()
    expect(page.locator("#remarks")).to_contain_text("corrected by the review of 1 picture")


def test_boxes_are_moved_resized_and_deleted(report, visit, tmp_path):
    page = visit(report)
    open_photo(page, "c.png")
    drag(page, (30, 40), (35, 50))
    drag(page, (65, 70), (80, 90))
    draw(page, RIGHT, "Ruby")
    page.get_by_role("button", name="Delete").click()
    press(page, "c", "Escape")
    assert labels(page, tmp_path) == {"c.png": [("Moss", 15, 30, 65, 60)]}


def test_the_photo_zooms_by_button_and_by_pinch(report, visit):
    page = visit(report)
    open_photo(page, "a.png")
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


def test_a_brand_is_respelt_or_renamed_everywhere(report, visit):
    page = visit(report, "logos")
    page.locator(".tile").first.press("r")
    assert page.locator("#known-brands option").count() == 3
    expect(page.locator("#brand")).to_have_value("")
    page.keyboard.type("RUBY\n")
    page.get_by_role("button", name="Rename brand").last.click()
    page.keyboard.type("Fern\n")
    page.get_by_role("link", name="Overview").click()
    page.reload()
    page.get_by_label("Score").first.fill("0")
    assert ranking(page, "Logos") == ["RUBY 3", "Fern 2"]


def test_confirming_asks_about_unknown_logos(write_found, visit, tmp_path):
    found = write_found({"a.png": [("unknown", *LEFT, 0.9), ("unknown", *RIGHT, 0.8)]})
    page = visit(logocli.report(found, tmp_path / "report.html").output)
    open_photo(page, "a.png")
    press(page, "c")
    page.get_by_role("button", name="Name it").click()
    page.locator("#brand").fill("Moss")
    page.keyboard.press("Enter")
    press(page, "c")
    expect(page.locator("#unnamed")).to_contain_text("1 unknown logo.")
    page.get_by_role("button", name="Leave unknown").click()
    expect(page.locator("#confirm")).to_contain_text("Confirmed")
    press(page, "Escape")
    assert labels(page, tmp_path) == {"a.png": [("Moss", *LEFT), ("unknown", *RIGHT)]}


def test_a_full_store_is_announced(report, visit):
    page = visit(report, "logos")
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
    page.locator(".tile").first.press("x")
    expect(page.get_by_role("alert")).to_contain_text("not keeping your marks")


def test_a_photo_that_is_not_on_screen_cannot_be_confirmed(write_found, visit, tmp_path):
    written = logocli.report(write_found(FOUND), tmp_path / "report.html", inside_megabytes=0)
    shutil.rmtree(written.pictures)
    page = visit(written.output)
    expect(page.get_by_role("alert")).to_contain_text("report-pictures")
    open_photo(page, "d.png")
    page.keyboard.press("c")
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Download labels")).to_be_disabled()


def test_corrections_to_photos_and_a_video_train_a_better_model(
    cli, toy_model, visit, tmp_path, monkeypatch
):
    """The toy model takes a new, orange brand for Ruby, until it learns from the review."""
    folder, stills = tmp_path / "mixed", {"a.png": [("Ruby", *LEFT)], "b.png": [("Moss", *LEFT)]}
    write_toy_folder(folder, stills).joinpath("annotations.json").unlink()
    monkeypatch.setitem(COLOURS, "Amber", (235, 90, 20))
    write_toy_folder(tmp_path / "held", {"e.png": [("Amber", *LEFT), ("Ruby", *RIGHT)]})
    video = cv2.VideoWriter(
        str(folder / "clip.avi"), cv2.VideoWriter.fourcc(*"FFV1"), 1, (160, 120)
    )
    for logos in [], [("Amber", *RIGHT)], [("Amber", *RIGHT)], []:
        video.write(toy_pixels(logos)[..., ::-1].copy())
    video.release()

    logocli.detect(folder, tmp_path / "detections.json", model=toy_model, fps=1, jobs=1)
    cli("report")
    page = visit(tmp_path / "report.html")
    expect(page.locator(".timeline > span")).to_have_text(["Ruby", "2 s"])
    track = page.get_by_role("button", name="Frames with Ruby")
    track.click(position={"x": 0.6 * track.bounding_box()["width"], "y": 5})
    expect(page.locator("#viewer-title")).to_have_text("clip.avi at 0:02")
    press(page, "t", "r")
    expect(page.locator("#naming label")).to_have_text("Which brand are these 2 logos?")
    page.keyboard.type("Amber\n")
    press(page, "c", "c", "Escape")
    open_photo(page, "a.png")
    press(page, "c", "c", "Escape")
    exported = download(page, "Download labels", tmp_path / "Downloads" / "labels.json")
    times = [image.get("timestamp") for image in json.loads(exported.read_text())["images"]]
    assert times == [None, None, 2, 3]

    cli("train", exported, "--method", "toy", "--jobs", "1", "-o", "better.model")
    for name, model in ("before", toy_model), ("after", tmp_path / "better.model"):
        logocli.detect(tmp_path / "held", tmp_path / f"{name}.json", model=model, jobs=1)
    scored = logocli.evaluate_each(
        tmp_path / "held", [tmp_path / "before.json", tmp_path / "after.json"]
    )
    assert {name: one.overall.recall for name, one in scored.items()} == {
        "before.json": 0.5,
        "after.json": 1,
    }
