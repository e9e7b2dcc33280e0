import json
import re
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

import logocli
from draw_examples import MARKS, write_folder
from logocli._report.figures import figures_of
from pages import ranking

FOUND = {
    "north/a.png": [("Ruby", 0, 0, 80, 60, 0.9), ("Ruby", 40, 0, 80, 60, 0.6)],
    "north/b.png": [("Ruby", 0, 0, 40, 60, 0.7), ("Moss", 80, 0, 80, 120, 0.8)],
    "south/c.png": [("Café", 0, 0, 16, 12, 0.3), ("unknown", 50, 50, 20, 20, 0.9)],
    "south/d.png": [],
}


@pytest.fixture
def report(write_found, tmp_path):
    skipped = [{"file_name": "south/e.jpg", "reason": "cut short"}]
    return logocli.report(write_found(FOUND, skipped=skipped), tmp_path / "report.html").output


def test_brands_are_ranked_by_any_measure_and_the_chart_follows(report, visit):
    page = visit(report)
    # Ruby covers three eighths of one photo, with the overlap counted once, and one of the other.
    figures = "Photos", "Logos", "Size", "Share in photos"
    assert ranking(page, *figures) == ["Ruby 2 3 25.0% 50.0%", "Moss 1 1 50.0% 50.0%"]
    expect(page.locator(".headlines b")).to_have_text(["2", "4", "2"])
    page.get_by_role("button", name="Size").click()
    assert ranking(page, "Centrality") == ["Moss 64.6%", "Ruby 46.8%"]
    expect(page.locator(".legend bdi")).to_have_text(["Moss", "Ruby"])
    page.get_by_role("link", name="1 file could not be searched").click()
    expect(page.locator(".files tr > *")).to_have_text(["south/e.jpg", "cut short"])


def test_the_slider_and_the_searches_narrow_totals_and_crops(report, visit):
    page = visit(report)
    page.get_by_label("Score").first.fill("0.75")
    assert ranking(page, "Logos") == ["Moss 1", "Ruby 1"]
    page.get_by_label("Score").first.fill("0.3")
    page.get_by_label("Search brands").fill("C a-FE")
    assert ranking(page, "Logos") == ["Café 1"]
    page.get_by_role("button", name="Reset").click()
    expect(page.locator("#view")).to_contain_text("Nothing matches the brand search “C a-FE”.")
    page.get_by_label("Search brands").fill("")
    page.get_by_label("Search files").fill("North B")
    assert ranking(page, "Share in photos") == ["Moss 50.0%", "Ruby 12.5%"]
    expect(page.locator(".headlines")).to_contain_text("1of 4 photos")
    page.get_by_role("link", name="Logos").click()
    expect(page.locator(".tile")).to_have_text(["0.80", "0.70"])


def test_choosing_a_brand_keeps_its_share_and_matches_nothing_else(write_found, visit, tmp_path):
    found = {"IMG_1.png": [("AMG", 0, 0, 60, 40, 0.9)], "b.png": [("MG", 0, 0, 20, 40, 0.9)]}
    page = visit(logocli.report(write_found(found), tmp_path / "report.html").output)
    page.get_by_role("button", name="MG", exact=True).click()
    expect(page.locator(".tile")).to_have_count(1)
    page.go_back()
    expect(page.locator(".legend > span")).to_have_text(["MG 25.0%", "All the rest 75.0%"])
    assert ranking(page, "Share in photos") == ["MG 25.0%"]


@pytest.mark.parametrize("width", [1280, 390])
def test_a_crop_opens_its_photo_with_the_boxes_in_place(report, visit, width):
    page = visit(report, "logos", width)
    page.get_by_title("Moss, north/b.png").click()
    expect(page.locator("#viewer-title")).to_have_text("north/b.png")
    expect(page.locator("#boxes .box")).to_have_text(["Ruby", "Moss"])
    expect(page.locator("#confirm")).to_be_enabled()
    photo, box = (page.locator(part).bounding_box() for part in ("#stage img", ".box.selected"))
    assert photo["width"] / photo["height"] == pytest.approx(4 / 3, abs=0.01)
    assert (box["x"] - photo["x"], box["height"]) == pytest.approx(
        (photo["width"] / 2, photo["height"]), abs=1
    )
    page.keyboard.press("Escape")
    for tab in page.locator("#tabs a").all():
        tab.click()
        expect(tab).to_have_attribute("aria-current", "page")
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_totals_equal_those_of_the_summary(write_found, visit, tmp_path):
    """The page adds them up itself. Here are crowded photos, and two videos of uneven frames."""
    rng = np.random.default_rng(0)

    def logos():
        boxes = rng.integers((0, 0, 5, 5), (90, 60, 70, 60), (rng.integers(0, 6), 4)).tolist()
        return [(str(rng.choice(list("ABC"))), *box, rng.integers(5, 99) / 100) for box in boxes]

    images = [{"file_name": f"{number}.png"} for number in range(5)]
    for video in "one.mp4", "two.mp4":
        times = rng.uniform(0.1, 1, 16).cumsum()
        images += [
            {
                "file_name": video,
                "timestamp": round(start, 3),
                "duration": round(length, 3),
                "shot": int(start // 3),
            }
            for start, length in zip(times, np.diff(times), strict=False)
        ]
    images = [{"id": n, "width": 160, "height": 120, **image} for n, image in enumerate(images)]
    path = write_found({f"{image['id']}.png": logos() for image in images}, images=images)
    document = json.loads(path.read_text())
    for entry in document["annotations"][::3]:
        x, y, width, height = entry["bbox"]
        right, middle, bottom = x + width, y + height / 2, y + height
        entry["segmentation"] = [[x, y, right, middle, right, bottom, x, middle]]
    path.write_text(json.dumps(document))
    page = visit(logocli.report(path, tmp_path / "report.html", price=9000).output)
    for score in None, 0.2, 0.8:
        if score:
            page.get_by_label("Score").first.fill(str(score))
        results = logocli.read_results(path)
        photos = [replace(photo, detections=photo.scoring(score)) for photo in results.photos]
        figures = figures_of(replace(results, photos=photos), 9000)
        for title, unit, measure in figures.measures:
            shown = dict(row.rstrip("%s ").replace(",", "").split() for row in ranking(page, title))
            assert list(shown) == list(figures.totals)
            expected = [measure(brand) * (100 if unit == "share" else 1) for brand in shown]
            slack = 0.51 if unit == "count" else 0.051
            assert list(map(float, shown.values())) == pytest.approx(expected, abs=slack), title


def test_unknown_logos_are_grouped_by_likeness(tmp_path, visit):
    folder = write_folder(tmp_path / "street", [[brand] for brand in MARKS] * 4, seed=7)
    labels = folder / "annotations.json"
    labels.write_text(re.sub("|".join(MARKS), "unknown", labels.read_text()))
    page = visit(logocli.report(labels, tmp_path / "report.html").output, "unknown")
    groups = [
        [int(tile.get_attribute("title")[-6:-4]) % 3 for tile in group.locator(".tile").all()]
        for group in page.locator(".groups .card").all()
    ]
    assert sorted(sorted(set(brands)) for brands in groups) == [[0], [1], [2]]
    assert sum(map(len, groups)) >= 11

    page.get_by_role("button", name="Name all").first.click()
    page.keyboard.type("Newcomer\n")
    page.get_by_role("link", name="Overview").click()
    expect(page.locator("#ranking bdi")).to_have_text(["Newcomer"])
    assert ranking(page, "Photos") == ["Newcomer 4"]


def test_names_stay_text(write_found, visit, tmp_path):
    brands = ["</script><b id=made>", "__proto__", "<!--<script>", "{{ 1 }} & \"'"]
    name = "<i id=made> #1 100%.png"
    skipped = [{"file_name": "\udcff<u id=made>", "reason": "<s id=made>"}]
    rows = [(brand, 30 * place, 0, 20, 20, 0.9) for place, brand in enumerate(brands)]
    found = write_found({name: rows}, skipped=skipped)
    title, output = "</title><p id=made>", tmp_path / "a #1? 100%.html"
    page = visit(logocli.report(found, output, title=title, inside_megabytes=0).output)
    expect(page.locator("h1")).to_have_text(title)
    assert sorted(page.locator("#ranking bdi").all_inner_texts()) == sorted(brands)
    for tab in "Skipped", "Logos", "Photos":
        page.get_by_role("link", name=tab).click()
        expect(page.locator(f"#tab-{tab.lower()}")).to_have_attribute("aria-current", "page")
        expect(page.locator("#made")).to_have_count(0)
    page.locator(".photo").click()
    expect(page.locator("#viewer-title")).to_have_text(name)
    expect(page.locator("#boxes .box")).to_have_text(brands)
    expect(page.locator("#confirm")).to_be_enabled()


def test_long_lists_are_built_a_part_at_a_time(write_found, visit, tmp_path):
    rows = [("Ruby", number % 100, 0, 20, 20, 0.9) for number in range(700)]
    page = visit(logocli.report(write_found({"a.png": rows}), tmp_path / "r.html").output, "logos")
    expect(page.locator(".tile")).to_have_count(60)
    page.get_by_role("button", name="640 left").click()
    expect(page.locator(".tile")).to_have_count(300)


def test_results_without_a_logo_say_so(write_found, visit, tmp_path):
    page = visit(logocli.report(write_found({"a.png": []}), tmp_path / "report.html").output)
    expect(page.get_by_role("heading", name="No named logos")).to_be_visible()


def test_unknown_logos_are_ranked_by_their_text_and_named_from_it(write_found, tmp_path, visit):
    box = ("unknown", 0, 0, 40, 30, 0.9)
    results = write_found({"a.png": [box] * 3, "b.png": [box] * 2})
    document = json.loads(results.read_text())
    texts = ["<b>Ola</b>", "Zel Mira", "", "ZELMIRA", "zel-mira"]
    for entry, text in zip(document["annotations"], texts, strict=True):
        entry["text"] = text
    results.write_text(json.dumps(document))
    page = visit(logocli.report(results, tmp_path / "report.html").output)
    rows = page.locator("#unlisted tbody tr")
    listed = [" ".join(row.split()) for row in rows.all_inner_texts()]
    assert listed == ["Zel Mira 2 3 Name all", "<b>Ola</b> 1 1 Name all"]
    rows.first.get_by_role("button", name="Name all").click()
    page.get_by_role("button", name="Save", exact=True).click()
    expect(rows).to_have_count(1)
    assert ranking(page, "Photos", "Logos") == ["Zel Mira 2 3"]
