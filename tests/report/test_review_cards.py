"""The review's cards, in a browser: verdicts, splitting, playing, what is missing, and teaching."""

import io
import json
import shutil
from urllib.request import urlopen

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import logocli
from pages import (
    ask,
    converted,
    decide,
    draw,
    expect_totals,
    looking_like,
    name,
    open_picture,
    press,
    said,
    write_match,
)
from support import COLOURS, write_toy_folder

LEFT, RIGHT = (10, 20, 50, 40), (90, 50, 50, 40)
FOUND = {
    "a.png": [("Ruby", *LEFT, 0.6, looking_like(1)), ("unknown", *RIGHT, 0.9, looking_like(3))],
    "b.png": [("Ruby", *LEFT, 0.7, looking_like(1)), ("Moss", *RIGHT, 0.95, looking_like(4))],
    "c.png": [("Ruby", *LEFT, 0.8, looking_like(1))],
    "d.png": [("Ruby", *LEFT, 0.75, looking_like(2))],
}


@pytest.fixture
def app(write_found, serve):
    return serve(write_found(FOUND))


def expect_cards(page, *titles):
    expect(page.locator(".review-card :is(h2, .amount b)")).to_have_text(
        [part for title in titles for part in title.split(": ")]
    )


def test_one_key_settles_a_card_and_the_most_doubtful_comes_first(app, visit):
    page = visit(app)
    expect_cards(page, "Ruby: 3 photos", "Ruby: 1 photo", "Moss: 1 photo", "unknown: 1 photo")
    expect(page.locator(".status-bar kbd")).to_contain_text(["A", "X", "R", "Ctrl", "Z"])
    for key in "axr":  # Quick keys each act on the card that has moved up.
        page.keyboard.press(key)
    name(page, "Fern")
    expect_totals(page, "Ruby: 3 photos", "Fern: 1 photo")
    expect_cards(page, "unknown: 1 photo")
    page.get_by_role("link", name="Done").click()
    expect(page.locator(".standing")).to_contain_text(["accepted", "rejected"])
    press(page, "Control+z", "Undone: Named 1 logo Fern")
    press(page, "Control+Shift+z", "Redone: Named 1 logo Fern")
    expect_totals(page, "Ruby: 3 photos", "Fern: 1 photo")


def test_a_card_is_opened_and_split_and_a_selection_cleared(app, visit):
    page = visit(app)
    page.keyboard.press("s")
    tiles = page.locator("#choices .tile")
    expect(tiles).to_have_text(["0.60", "0.70", "0.80"])
    page.get_by_role("button", name="Select all").click()
    page.get_by_role("button", name="Clear").click()
    expect(page.locator("#chosen-count")).to_contain_text("0 of 3")
    tiles.first.click()
    press(page, "x", "Rejected 1 logo of Ruby")
    expect(tiles).to_have_text(["0.70", "0.80"])
    page.keyboard.press("Escape")
    expect_totals(page, "Ruby: 3 photos", "Moss: 1 photo")


def test_each_tab_undoes_its_own_and_anything_can_be_undone_after_a_restart(
    app, serve, visit, tmp_path
):
    first = visit(app)
    second = visit(app, beside=first)
    first.get_by_role("button", name="Rename Moss").click()
    name(first, "ruby")
    expect_totals(first, "Ruby: 4 photos")
    press(second, "x", "Rejected 3 logos")
    first.reload()
    expect_totals(first, "Ruby: 2 photos")
    press(first, "Control+z", "Undone: Renamed Moss to Ruby")
    expect_totals(first, "Moss: 1 photo", "Ruby: 1 photo")
    expect(first.locator(".toolbar .undo")).to_be_disabled()

    app.close()
    press(second, "a", "The app has stopped")
    page = visit(serve(tmp_path / "detections.json"), "history")
    press(page, "Control+z", "Undone: Rejected 3 logos")
    page.locator("li", has_text="Renamed Moss").get_by_role("button", name="Redo").click()
    expect_totals(page, "Ruby: 4 photos")


def test_the_threshold_reaches_the_clients_page(app, visit, tmp_path):
    page = visit(app)
    page.get_by_label("Least score").fill("0.78")
    expect_totals(page, "Moss: 1 photo", "Ruby: 1 photo")
    written = logocli.report(tmp_path / "detections.json", tmp_path / "r.html", brand="Ruby")
    expect(visit(written.output).locator(".headlines b").first).to_have_text("1")
    page.get_by_role("button", name="Reset").click()
    expect_totals(page, "Ruby: 4 photos", "Moss: 1 photo")


def test_a_conflict_comes_first_and_is_settled_by_a_verdict(app, serve, visit, tmp_path, caplog):
    results = tmp_path / "detections.json"
    theirs = serve(shutil.copy(results, tmp_path / "theirs.json"))
    for each, brand, score in (app, "Fern", 0.3), (theirs, "Lichen", 0.4):
        decide(each, "Moss", brand=brand)
        ask(each, "threshold", {"score": score})
    page = visit(serve(results, marks=theirs.marks))
    expect(page.locator(".current .notice")).to_contain_text(["Named 1 logo Fern"])
    expect(page.locator(".current .notice")).to_contain_text(["Named 1 logo Lichen"])
    page.keyboard.press("r")
    name(page, "Fern")
    said(page, "Named")
    page.get_by_role("button", name="threshold to 0.30").click()
    expect(page.locator(".notice")).to_have_count(0)
    expect(page.locator("#score-value")).to_have_text("0.30")
    assert ("Fern", *RIGHT) in converted(results, marks=theirs.marks)["b.png"]
    assert not caplog.text


def test_missing_sponsors_are_shown_with_the_cards_nearest_to_them(
    write_found, serve, visit, tmp_path
):
    found = FOUND | {
        "e.png": [("unknown", *LEFT, 0.8, {"text": "ZELM1RA"}), ("Korvath", *RIGHT, 0.2)],
        "f.png": [("Zelmira", *LEFT, 0.001), ("Absent", *RIGHT, 0.001)],
    }
    info = {"root": str(tmp_path / "photos"), "listed": True}
    page = visit(serve(write_found(found, info=info)), "missing")
    expect(page.locator(".sponsor > h2 bdi")).to_have_text(["Korvath", "Zelmira", "Absent"])
    expect(page.locator(".review-card h2")).to_have_text(["Korvath", "unknown"])
    page.get_by_role("button", name="It is Zelmira").click()
    expect(page.locator("#totals tr", has_text="Zelmira")).to_contain_text("1 photo")


def test_a_card_mixes_neither_candidates_with_detections_nor_unlike_pictures(write_found, serve):
    """The hashes are of descriptors that all point much the same way."""

    def logo(digits, score):
        return "Ruby", *LEFT, score, {"appearance_hash": digits.ljust(64, "0")}

    found = [logo("", 0.9), logo("1", 0.9), logo("f" * 10, 0.9), logo("", 0.2)]
    app = serve(write_found({f"{number}.png": [one] for number, one in enumerate(found)}))
    cards = [(card["status"], card["amount"]) for card in ask(app, "cards")["cards"]]
    assert sorted(cards) == [
        ("candidate", "1 photo"),
        ("detected", "1 photo"),
        ("detected", "2 photos"),
    ]


def test_a_guess_and_its_unknown_twin_are_one_card_and_one_logo(write_found, serve):
    app = serve(results := write_found({"a.png": [("unknown", *LEFT, 0.9), ("Ruby", *LEFT, 0.4)]}))
    assert [card["brand"] for card in ask(app, "cards")["cards"]] == ["Ruby"]
    undo = decide(app, "Ruby", wrong=True)["summary"]["undo"]
    assert [card["brand"] for card in ask(app, "cards")["cards"]] == ["unknown"]
    ask(app, "undo", {"id": undo})
    decide(app, "Ruby")
    assert converted(results) == {"a.png": [("Ruby", *LEFT)]}


def test_a_drawn_box_offers_what_only_the_store_has(toy_model, serve, visit, tmp_path):
    """The run did not ask for Moss, so none of its boxes is in the results."""
    photos = {f"{number}.png": [("Moss", *RIGHT), ("Ruby", *LEFT)] for number in range(3)}
    folder = write_toy_folder(tmp_path / "photos", photos | {"3.png": [("Navy Blue", *LEFT)]})
    model, results = shutil.copy(toy_model, tmp_path), tmp_path / "found.json"
    logocli.detect(folder, results, model=model, brands=["Ruby"], jobs=1)
    page = visit(serve(results))
    open_picture(page, "0.png")
    draw(page, RIGHT, "Moss")
    said(page, "1 more picture like it")
    page.keyboard.press("o")
    expect(page.locator("#choices .tile[aria-pressed=true]")).to_contain_text(["2 photos"])
    press(page, "a", "Named 2 logos Moss")
    assert converted(results) == {name: sorted(logos) for name, logos in photos.items()} | {
        "3.png": []
    }


@pytest.fixture
def match(toy_model, tmp_path):
    place_at = write_match(tmp_path / "match.mp4")
    model, results = shutil.copy(toy_model, tmp_path), tmp_path / "found.json"
    logocli.detect(tmp_path / "match.mp4", results, model=model, brands=["Ruby"], jobs=1)
    return results, place_at


def test_a_click_plays_a_track_with_its_box(match, serve, visit):
    page = visit(app := serve(match[0]))
    expect(page.locator(".amount")).to_have_text(["4.4 s, 2 tracks"])
    with page.expect_request("**/play/*") as played:
        page.locator(".review-card .tile").first.click()
    expect(page.locator("#player img")).to_have_js_property("naturalWidth", 320)
    assert played.value.url.startswith(app.url)
    parts = urlopen(played.value.url).read().split(b"--frame")[1:-1]
    frames = [np.asarray(Image.open(io.BytesIO(x.partition(b"\r\n\r\n")[2])), int) for x in parts]
    has_caption = [np.ptp(frame[:16], axis=2).max() > 80 for frame in frames]
    assert 45 <= sum(has_caption) <= 62 < len(frames)


def test_a_drawn_box_is_followed_through_its_shot_and_no_further(match, serve, visit):
    page = visit(serve(match[0]))
    open_picture(page, "at 0:05")
    draw(page, match[1](5), "Zel", 320)
    said(page, "followed it for 4.6 s")
    expect_totals(page, "Zel: 4.6 s", "Ruby: 4.4 s")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#viewer-title")).to_contain_text("0:06")
    expect(page.locator(".box.selected")).to_have_text("Zel")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#viewer-title")).to_contain_text("0:07")
    expect(page.locator(".box.selected")).to_have_count(0)

    page.keyboard.press("Escape")
    open_picture(page, "at 0:01")
    draw(page, (180, 110, 60, 40), "Moss", 320)
    said(page, "1 more picture like it")  # The store's track of the last shot.
    page.keyboard.press("o")
    page.wait_for_selector("#chooser[open]")
    press(page, "a", "Named 1 track Moss")
    expect_totals(page, "Zel: 4.6 s", "Moss: 4.4 s", "Ruby: 4.4 s")


def test_corrections_are_saved_as_labels_and_as_a_better_model(
    toy_model, serve, visit, tmp_path, monkeypatch
):
    """The toy model takes a new, orange brand for Ruby, until it learns from the review."""
    monkeypatch.setitem(COLOURS, "Amber", (235, 90, 20))
    photos = {
        f"{x}.png": [(brand, *LEFT)] for x, brand in enumerate(["Amber", "Ruby", "Moss", "Moss"])
    }
    folder = write_toy_folder(tmp_path / "photos", photos)
    held = write_toy_folder(tmp_path / "held", {"e.png": [("Amber", *LEFT), ("Ruby", *RIGHT)]})
    logocli.detect(folder, tmp_path / "found.json", model=shutil.copy(toy_model, tmp_path), jobs=1)
    page = visit(serve(tmp_path / "found.json"))
    page.locator("#save-labels").click()
    said(page, "No picture is confirmed")
    open_picture(page, "0.png")
    page.keyboard.press("r")
    name(page, "Amber")
    for number in range(3):
        expect(page.locator("#viewer-title")).to_have_text(f"{number}.png")
        expect(page.locator("#confirm")).to_be_enabled()
        press(page, "c", f"Confirmed {number}.png")
    page.locator("#close").click()
    page.locator("#save-labels").click()
    said(page, "labels of 3 pictures")
    assert len(json.loads((tmp_path / "found-labels.json").read_text())["annotations"]) == 3
    page.locator("#save-model").click()
    said(page, "Saved a model of 3 brands")
    logocli.detect(held, tmp_path / "after.json", model=tmp_path / "found-reviewed.model", jobs=1)
    assert logocli.evaluate(held, tmp_path / "after.json").overall.recall == 1


def test_names_stay_text_and_back_restores_the_search(write_found, serve, visit):
    brands = ["</script><b id=made>", "__proto__", "MG", "AMG"]
    rows = [
        (brand, 30 * place, 0, 20, 20, 0.9, {"text": "<u id=made>"})
        for place, brand in enumerate(brands)
    ]
    page = visit(serve(write_found({"<i id=made> #1 100%.png": rows})))
    assert sorted(page.locator(".review-card h2").all_inner_texts()) == sorted(brands)
    page.get_by_role("button", name="MG", exact=True).click()
    expect_cards(page, "MG: 1 photo")
    page.go_back()
    expect(page.locator(".review-card")).to_have_count(4)
    expect(page.locator("#search")).to_have_value("")
    open_picture(page, "<i id=made>")
    expect(page.locator("#boxes .box")).to_have_text(brands)
    expect(page.locator("#made")).to_have_count(0)


@pytest.mark.parametrize(("width", "height"), [(360, 640), (700, 330)])
def test_nothing_is_out_of_reach_in_a_small_window(app, visit, width, height):
    def reach(selector):
        for control in page.locator(
            f"{selector} :is(button, a, input):visible:not(:disabled)"
        ).all():
            control.click(trial=True, timeout=5000)
        assert page.evaluate("document.documentElement.scrollWidth") <= width

    page = visit(app, width=width, height=height)
    reach(":is(.toolbar, .current, .side)")
    page.keyboard.press("s")
    page.get_by_role("button", name="Select all").click()
    reach("#chooser")
    page.keyboard.press("Escape")
    open_picture(page, "a.png")
    reach("#viewer")


def test_a_card_is_given_an_asset_that_the_report_splits_by(write_found, serve, visit, cli):
    page = visit(serve(write_found({"a.png": [("Ruby", 0, 0, 80, 60, 0.9)]})))
    page.keyboard.press("t")
    name(page, "Shirt front")
    expect(page.get_by_role("button", name="On: Shirt front")).to_be_visible()
    assert "Shirt front" in cli("report").stdout
    press(page, "Control+z", "Undone")
    assert "By asset" not in cli("report").stdout
