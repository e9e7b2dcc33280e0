"""Marks belong to the photos: they outlast a page, and the command line takes them in."""

import json
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from playwright.sync_api import expect

import logocli
from pages import download, draw, labels, open_photo, press, ranking
from support import detections_in, write_toy_folder

LEFT, RIGHT = (10, 20, 50, 40), (90, 50, 50, 40)
FOUND = {"a.png": [("Ruby", *LEFT, 0.9), ("Ruby", *RIGHT, 0.8)], "b.png": [("Moss", *LEFT, 0.7)]}
STORED = Path(__file__).parents[1] / "stored/review"


def test_marks_survive_a_grown_folder_and_a_renamed_photo(toy_model, visit, tmp_path):
    def run():
        logocli.detect(folder, tmp_path / "found.json", model=toy_model, jobs=1)
        return logocli.report(
            tmp_path / "found.json", tmp_path / "r.html", inside_megabytes=0
        ).output

    folder = write_toy_folder(tmp_path / "photos", {"m.png": [("Ruby", *LEFT)], "n.png": []})
    page = visit(run())
    open_photo(page, "m.png")
    draw(page, RIGHT, "Moss")
    press(page, "c", "Escape")
    copy = download(page, "Save page with marks", tmp_path / "copy.html")
    (folder / "m.png").rename(folder / "z.png")
    write_toy_folder(folder, {"a.png": [], "m.png": [("Moss", *LEFT)]})
    run()
    page.reload()
    assert labels(page, tmp_path) == {"z.png": [("Moss", *RIGHT), ("Ruby", *LEFT)]}
    other = visit(copy)
    open_photo(other, "m.png")
    expect(other.locator("#confirm")).to_be_enabled()  # So its picture is still there.


def test_the_newer_work_wins_in_a_page_that_is_sent_back(write_found, visit, tmp_path):
    first = visit(logocli.report(write_found(FOUND), tmp_path / "r.html").output, "logos")
    first.get_by_title("Moss, b.png").press("x")
    sent = download(first, "Save page with marks", tmp_path / "sent.html")
    second = visit(sent, "logos")
    second.get_by_title("Moss, b.png").press("r")
    second.keyboard.type("Fern\n")
    back = download(second, "Save page with marks", tmp_path / "back.html")
    assert ranking(visit(back, beside=first), "Logos") == ["Ruby 2", "Fern 1"]
    expect(visit(sent, beside=first).get_by_role("alert")).to_contain_text("newer marks")


def test_the_page_and_the_commands_agree_on_another_models_results(
    write_found, cli, visit, tmp_path
):
    page = visit(logocli.report(write_found(FOUND), tmp_path / "r.html").output)
    open_photo(page, "a.png")
    press(page, "x", "ArrowDown", "r")
    page.keyboard.type("Fern\n")
    press(page, "ArrowRight", "c", "Escape")
    download(page, "Download marks", tmp_path / "marks.json")
    moved = {
        "a.png": [
            ("Ruby", 12, 22, 50, 40, 0.9),
            ("Moss", 88, 50, 50, 42, 0.9),
            ("Ruby", 0, 90, 20, 20, 0.6),
        ],
        "b.png": [("Moss", *LEFT, 0.2), ("Ruby", *RIGHT, 0.9)],
    }
    write_found(moved)
    cli("convert", "detections.json", "--marks", "marks.json", "--to", "coco", "-o", "out.json")
    assert detections_in(tmp_path / "out.json") == {
        "a.png": [("Fern", *RIGHT), ("Ruby", 0, 90, 20, 20)],
        "b.png": [("Moss", *LEFT)],
    }
    assert "marks of 2 pictures" in cli("report", "--marks", "marks.json").stdout
    shown = sorted(ranking(visit(tmp_path / "report.html"), "Share in photos"))
    cli("report", "--marks", "report.html", "-o", "book.xlsx")
    _, *rows = openpyxl.load_workbook(tmp_path / "book.xlsx")["Totals"].values
    assert (
        shown
        == sorted(f"{row[0]} {row[2]:.1%}" for row in rows)
        == ["Fern 45.5%", "Moss 45.5%", "Ruby 9.1%"]
    )
    cli("report")
    assert "Fern" in (tmp_path / "report.1.html").read_text("utf-8")


def test_both_sides_pair_crowded_marks_alike(write_found, visit, tmp_path):
    rng = np.random.default_rng(0)

    def logos(count):
        boxes = rng.integers((0, 0, 40, 40), (50, 40, 70, 60), (count, 4)).tolist()
        return [(str(rng.choice(list("ABC"))), *box, rng.integers(5, 99) / 100) for box in boxes]

    def marks(name):
        said = [
            {
                "at": box,
                "called": brand,
                "box": box,
                "brand": "D",
                "named": score > 0.4,
                "wrong": score < 0.4,
            }
            for brand, *box, score in logos(3)
        ]
        said = json.loads(json.dumps(said, default=bool))
        place = {"root": "", "name": name, "timestamp": None, "digest": "", "size": [160, 120]}
        return place | {"changed": 1, "confirmed": name < "2", "logos": said}

    photos = {f"{number}.png": logos(6) for number in range(20)}
    found, file = write_found(photos), tmp_path / "marks.json"
    file.write_text(json.dumps({"marks_version": 2, "pictures": list(map(marks, photos))}))
    page = visit(logocli.report(found, tmp_path / "r.html", marks=file).output)
    client = visit(logocli.report(found, tmp_path / "d.html", marks=file, brand="D").output)
    assert ranking(page, "Logos", "Size") == ranking(client, "Logos", "Size")


def test_marks_of_version_1_open_from_a_saved_page_and_from_the_browser(visit, tmp_path):
    """Release 0.1.0 wrote these for `FOUND`. The page's styles and code are cut."""
    expected = {"a.png": [("Fern", *RIGHT)], "b.png": [("Moss", *LEFT), ("Ruby", *RIGHT)]}
    results = shutil.copy(STORED / "detections.json", tmp_path)
    logocli.convert(results, tmp_path / "out.json", to="coco", marks=STORED / "reviewed.html")
    assert detections_in(tmp_path / "out.json") == expected
    folder = write_toy_folder(tmp_path / "photos", {name: [] for name in FOUND})
    page = visit(logocli.report(results, tmp_path / "r.html", photos=folder).output, "photos")
    page.evaluate(
        "all => Object.assign(localStorage, all) && 0",
        json.loads((STORED / "storage.json").read_text()),
    )
    page.reload()
    assert labels(page, tmp_path) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"images": []}', "does not hold a report's marks"),
        ("[" * 5000, "does not hold a report's marks"),
        ('{"marks_version": 2, "pictures": [{}]}', "does not hold a report's marks"),
        ('{"marks_version": 2}', "are empty"),
        ('{"marks_version": 3}', "newer logocli"),
    ],
    ids=range(5),
)
def test_what_is_not_marks_is_refused(write_found, tmp_path, text, message):
    (tmp_path / "marks.json").write_text(text)
    with pytest.raises(logocli.LogocliError, match=message):
        logocli.report(write_found(FOUND), tmp_path / "r.html", marks=tmp_path / "marks.json")
