import json
import re

import pytest
from playwright.sync_api import expect

import logocli
from support import write_toy_folder

BIG, SMALL = (20, 20, 80, 70), (120, 10, 20, 20)
TRUTH = {
    "hit.png": [("Ruby", *BIG), ("Moss", *SMALL)],
    "misnamed.png": [("Ruby", 20, 20, 70, 70)],
    "weak.png": [("Moss", 20, 20, 60, 60)],
    "loose.png": [("Navy Blue", 20, 20, 50, 50)],
    "nameless.png": [("Navy Blue", 20, 20, 40, 40)],
    "empty.png": [],
}
BEFORE = {
    "hit.png": [("Ruby", *BIG, 0.9), ("Ruby", 22, 20, 80, 70, 0.55)],
    "misnamed.png": [("Moss", 20, 20, 70, 70, 0.8)],
    "weak.png": [("Moss", 20, 20, 60, 60, 0.3)],
    "loose.png": [("Navy Blue", 20, 20, 50, 15, 0.7)],
    "nameless.png": [("unknown", 20, 20, 40, 40, 0.9)],
    "empty.png": [("Ruby", *SMALL, 0.6)],
}
AFTER = {name: [(*logo, 0.9) for logo in logos] for name, logos in TRUTH.items()} | {"hit.png": []}


@pytest.fixture
def truth(tmp_path):
    return write_toy_folder(tmp_path / "photos", TRUTH)


def cards(page, title):
    section = page.locator(".gallery:visible", has=page.get_by_role("heading", name=title))
    return [text.split("\n")[:2] for text in section.locator(".case").all_inner_texts()]


def cells(table):
    return table.evaluate("t => [...t.rows].map(r => [...r.cells].map(c => c.innerText.trim()))")


def test_each_mistake_is_shown_with_its_cause(truth, write_found, visit, tmp_path):
    logocli.evaluate(truth, write_found(BEFORE), report=tmp_path / "eval.html")
    page = visit(tmp_path / "eval.html")
    assert cards(page, "Misses") == [
        ["Ruby", "Called Moss"],
        ["Moss", "Scored only 0.30"],
        ["Navy Blue", "Loose box, IoU 0.30"],
        ["Navy Blue", "Called unknown"],
        ["Moss", "Not found"],
    ]
    assert cards(page, "False alarms") == [
        ["Moss 0.80", "Labelled Ruby"],
        ["Navy Blue 0.70", "Loose box, IoU 0.30"],
        ["Ruby 0.60", "No logo is labelled here"],
        ["Ruby 0.55", "A second box on one logo"],
    ]
    assert cells(page.locator(".matrix")) == [
        ["", "Moss", "Navy Blue", "Ruby", "Missed"],
        ["Moss", "", "", "", "2"],
        ["Navy Blue", "", "", "", "2"],
        ["Ruby", "1", "", "1", ""],
        ["No logo", "", "1", "2", ""],
    ]
    recall, precision = ([row[-1] for row in cells(t)[:3]] for t in page.locator(".sizes").all())
    assert recall == ["0 of 1", "0 of 3", "1 of 2"]
    assert precision == ["0 of 2", "0 of 0", "1 of 3"]
    expect(page.locator(".multiples polyline")).to_have_count(3)

    page.locator(".case").first.click()
    expect(page.locator("#whole b")).to_have_text("misnamed.png")
    expect(page.locator("#whole text")).to_have_text(["Ruby", "Moss 0.80"])


def test_several_files_stand_side_by_side(truth, write_found, cli, visit, tmp_path):
    write_found(BEFORE, "old.json"), write_found(AFTER, "new.json")
    both = "--pred", "old.json", "--pred", "new.json"
    done = cli("eval", "--gt", truth, *both, "--report", "eval.html", "--json", "both.json")
    assert re.search(r"Recall +0\.167 +0\.667 \(\+0\.500\)", done.stdout)
    assert re.search(r"Navy Blue +2 +0\.000 +1\.000 \(\+1\.000\)", done.stdout)
    assert "old.json: Scored apart: 1 unknown logo" in done.stdout
    measures = json.loads((tmp_path / "both.json").read_text())
    assert {name: one["precision"] for name, one in measures.items()} == {
        "old.json": 0.2,
        "new.json": 1,
    }

    page = visit(tmp_path / "eval.html", width=390)
    expect(page.locator("#overall tr", has_text="Recall")).to_have_text(
        re.compile(r"0\.167\s+0\.667\s+\+0\.500")
    )
    assert len(cards(page, "Found here, missed by old.json")) == 4
    assert cards(page, "Missed here, found by old.json") == [["Ruby", "Not found"]]
    assert cards(page, "False alarms") == []
    page.get_by_role("button", name="old.json").click()
    assert len(cards(page, "False alarms")) == 4
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_files_of_one_name_are_told_apart_and_an_alias_may_suit_just_one(
    truth, write_found, tmp_path
):
    for folder in "ab":
        (tmp_path / folder).mkdir()
    files = [
        write_found({"hit.png": [(brand, *BIG, 0.9)]}, f"{folder}/found.json")
        for folder, brand in (("a", "Ruby"), ("b", "Rubis"))
    ]
    scored = logocli.evaluate_each(truth, files, aliases={"Rubis": "Ruby"})
    assert {name: one.overall.precision for name, one in scored.items()} == {
        "a/found.json": 1,
        "b/found.json": 1,
    }
    with pytest.raises(logocli.UsageError, match="each of them once"):
        logocli.evaluate_each(truth, [files[0], files[0]])


def test_names_stay_text(tmp_path, write_found, visit):
    brand, name = "</svg><b id=made>R&D</b>\"'", "<i id=made> & {{ 1 }}.png"
    labels = write_toy_folder(tmp_path / "photos", {name: [("Ruby", *BIG)]}) / "annotations.json"
    labels.write_text(labels.read_text().replace('"Ruby"', json.dumps(brand)))
    found = write_found({name: [(brand, *SMALL, 0.9)]}, "<u id=made>.json")
    logocli.evaluate(labels, found, report=tmp_path / "eval.html")
    page = visit(tmp_path / "eval.html")
    page.locator(".case").first.click()
    expect(page.locator("#whole b")).to_have_text(name)
    assert cards(page, "Misses") == [[brand, "Not found"]]
    expect(page.locator("#made")).to_have_count(0)


def test_results_with_nothing_found_still_make_a_page(truth, write_found, visit, tmp_path):
    logocli.evaluate(truth, write_found({"hit.png": []}), report=tmp_path / "eval.html")
    assert len(cards(visit(tmp_path / "eval.html"), "Misses")) == 6


def test_a_report_of_proposals_is_refused(truth, write_found, tmp_path):
    found = write_found({"hit.png": [("region", *BIG, 1)]}, info={"kind": "proposals"})
    with pytest.raises(logocli.UsageError, match="holds proposals"):
        logocli.evaluate(truth, found, report=tmp_path / "eval.html")


def test_a_detection_within_a_crowd_is_no_false_alarm(truth, write_found, visit, tmp_path):
    labels = json.loads((truth / "annotations.json").read_text())
    labels["annotations"][0]["iscrowd"] = 1
    (truth / "annotations.json").write_text(json.dumps(labels))
    found = write_found({"hit.png": [("Ruby", 30, 30, 10, 10, 0.9), ("Ruby", 0, 100, 9, 9, 0.6)]})
    assert logocli.evaluate(truth, found, report=tmp_path / "eval.html").overall.detections == 1
    assert cards(visit(tmp_path / "eval.html"), "False alarms") == [
        ["Ruby 0.60", "No logo is labelled here"]
    ]


def test_files_are_compared_on_the_brands_that_all_looked_for(truth, write_found, visit, tmp_path):
    inner = {"weak.png": [("Ruby", 30, 30, 8, 8, 0.6)]}
    only_ruby = {
        name: [(*x, 0.9) for x in logos if x[0] == "Ruby"] for name, logos in TRUTH.items()
    }
    files = [write_found(AFTER, "all.json"), write_found(only_ruby | inner, "ruby.json")]
    logocli.evaluate_each(truth, files, report=tmp_path / "eval.html")
    page = visit(tmp_path / "eval.html")
    expect(page.locator("#shared")).to_contain_text("ruby.json never looked for Moss, Navy Blue")
    assert ["Recall", "0.500", "1.000 +0.500"] in cells(page.locator("#shared table"))
    assert {cause for _, cause in cards(page, "Misses")} == {"Not looked for"}
    assert cards(page, "False alarms") == [["Ruby 0.60", "Inside the label of Moss"]]
