import pytest
from playwright.sync_api import expect

import logocli
from pages import looking_like, ranking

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


def test_brands_are_ranked_by_any_measure(report, visit):
    page = visit(report)
    # Ruby covers three eighths of one photo, with the overlap counted once, and one of the other.
    figures = "Photos", "Logos", "Size", "Share in photos"
    assert sorted(ranking(page, *figures)) == ["Moss 1 1 50.0% 50.0%", "Ruby 2 3 25.0% 50.0%"]
    expect(page.locator(".headlines b")).to_have_text(["2", "4", "2"])
    for title, first in ("Logos", "Ruby 46.8%"), ("Size", "Moss 64.6%"):
        page.get_by_role("columnheader", name=title).click()
        assert ranking(page, "Centrality")[0] == first
    expect(page.locator(".files tr > *")).to_have_text(["south/e.jpg", "cut short"])
    expect(page.locator("#unbranded li")).to_have_text(["south/c.png", "south/d.png"])
    expect(page.locator("button, input")).to_have_count(0)


def test_unknown_logos_are_grouped_by_text_and_by_look(write_found, tmp_path, visit):
    def logo(look, text=""):
        return "unknown", 0, 0, 40, 30, 0.9, looking_like(look) | {"text": text}

    found = {
        "a.png": [logo(1, "Zel Mira"), logo(3, "Korvath")],
        "b.png": [logo(2, "ZELMIRA")],
        "c.png": [logo(1), logo(1, "Brindle")],
    }
    page = visit(logocli.report(write_found(found), tmp_path / "report.html").output)
    captions = [" ".join(x.split()) for x in page.locator("#unknown figcaption").all_inner_texts()]
    assert captions == ["Zel Mira 3 photos", "Korvath 1 photo", "Brindle 1 photo"]


def test_names_stay_text(write_found, visit, tmp_path):
    brands = ["</script><b id=made>", "__proto__", "<!--<script>", "{{ 1 }} & \"'"]
    skipped = [{"file_name": "\udcff<u id=made>", "reason": "<s id=made>"}]
    rows = [(brand, 30 * place, 0, 20, 20, 0.9) for place, brand in enumerate(brands)]
    unknown = "unknown", 0, 50, 20, 20, 0.9, {"text": "<b id=made>"}
    found = write_found({'"><i id=made> #1.png': [*rows, unknown]}, skipped=skipped)
    title, output = "</title><p id=made>", tmp_path / "a #1? 100%.html"
    page = visit(logocli.report(found, output, title=title).output)
    expect(page.locator("h1")).to_have_text(title)
    assert sorted(page.locator("#ranking tbody bdi").all_inner_texts()) == sorted(brands)
    expect(page.locator("#made")).to_have_count(0)


def test_results_without_a_logo_say_so(write_found, visit, tmp_path):
    page = visit(logocli.report(write_found({"a.png": []}), tmp_path / "report.html").output)
    expect(page.get_by_role("heading", name="No named logos")).to_be_visible()
