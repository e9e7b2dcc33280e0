"""What goes to a client: the printed report, one sponsor's page, and the workbook."""

import re
from datetime import timedelta

import cv2
import openpyxl
import pypdfium2
import pytest
from playwright.sync_api import expect

import logocli
from pages import ranking
from support import toy_pixels, write_toy_folder

BRANDS = [f"Sponsor{letter}{letter}" for letter in "abcdefghijklmnopqrstuvwx"]
VIDEOS = [f"match-{number}.avi" for number in range(6)]
COLUMNS = [
    *("On screen", "Share of seconds", "Appearances", "Weighted", "Media value", "Photos"),
    *("Share in photos", "Logos", "Size", "Centrality"),
]
MIDDLE = (56, 40, 48, 40)  # A tenth of the picture, which counts in full.


@pytest.fixture
def season(write_found, tmp_path):
    """One photo, and six videos of 4 s. The first brand is on all along, the others for 1 s."""
    folder = write_toy_folder(tmp_path / "photos", {"still.png": []})
    images, logos = [{"file_name": "still.png"}], [[("=1+1", 0, 0, 40, 30, 0.9)]]
    for name in VIDEOS:
        video = cv2.VideoWriter(str(folder / name), cv2.VideoWriter.fourcc(*"FFV1"), 1, (160, 120))
        for second in range(4):
            video.write(toy_pixels([]))
            others = BRANDS[len(images) :][:1]
            images.append({"file_name": name, "timestamp": second, "duration": 1})
            logos.append([(BRANDS[0], *MIDDLE, 0.9), *((x, 0, 0, 20, 20, 0.8) for x in others)])
        video.release()
    images = [{"id": n, "width": 160, "height": 120, **image} for n, image in enumerate(images)]
    logos[0].append(("Absent", 0, 0, 9, 9, 0.01))
    return write_found(
        dict(enumerate(logos)), images=images, info={"root": str(folder), "listed": True}
    )


def printed(page, paper):
    """Return each sheet's text, leaving out any that lies beyond its edges."""
    sheets = pypdfium2.PdfDocument(page.pdf(format=paper))
    return [re.sub(r"\s", "", sheet.get_textpage().get_text_bounded()) for sheet in sheets]


@pytest.mark.parametrize("brand", [None, BRANDS[0]])
@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_a_print_has_every_column_brand_and_video(season, visit, tmp_path, brand, paper):
    page = visit(logocli.report(season, tmp_path / "r.html", brand=brand, price=300).output)
    sheets = printed(page, paper)
    whole = "".join(sheets)
    assert "".join(COLUMNS).replace(" ", "") in whole.replace("↓", "")
    assert "Absent0s0.0%00s000.0%00.0%0.0%" in whole
    assert all(name in whole for name in BRANDS)
    for name in VIDEOS:
        assert any(re.search(f"Timeline:{name}{BRANDS[0]}4s", sheet) for sheet in sheets), name


def test_a_sponsors_page_has_its_figures_and_nothing_of_this_machine(season, cli, visit, tmp_path):
    cli("report", "--brand", "sponsor AA", "--price", "300")
    text = (tmp_path / "report.html").read_text("utf-8")
    assert tmp_path.name not in text and "<script" not in text and "<button" not in text
    page = visit(tmp_path / "report.html")
    rows = ranking(page, *COLUMNS[:5])
    assert (rows[0], len(rows)) == ("Sponsoraa 24 s 51.1% 6 24 s 240", 26)
    expect(page.locator(".best img")).to_have_count(9)
    assert "Sponsorbb" in cli("report", "--brand", "Sponsorbb2", status=2).stderr


@pytest.mark.parametrize("brand", [None, BRANDS[0]])
def test_nothing_is_hidden_on_a_phone(season, visit, tmp_path, brand):
    page = visit(
        logocli.report(season, tmp_path / "r.html", brand=brand, price=3e6).output, width=360
    )
    beyond = """parts => parts.filter(part => part.getBoundingClientRect().right > 360
        || part.scrollWidth > part.clientWidth + 1).map(part => part.outerHTML)"""
    assert page.locator("td, .caption span").evaluate_all(beyond) == []


def test_the_workbook_has_totals_appearances_and_thumbnails(season, cli, tmp_path):
    cli("report", "-o", "book.xlsx", "--price", "300")
    book = openpyxl.load_workbook(tmp_path / "book.xlsx")
    totals = list(book["Totals"].values)
    assert totals[1][:6] == ("Sponsoraa", 24, pytest.approx(24 / 47), 6, 24, 240)
    assert totals[-1][:3] == ("Absent", 0, 0)
    second = ("Sponsorcc", "match-0.avi", timedelta(seconds=1), timedelta(seconds=2), 1)
    assert second in [row[:5] for row in book["Appearances"].values]
    sheet = book["Detections"]
    assert (sheet.max_row, len(sheet._images), sheet["C2"].value) == (49, 48, 0.9)
    assert (sheet["B2"].value, sheet["B2"].data_type) == ("=1+1", "s")
