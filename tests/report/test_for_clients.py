"""What goes to a client: the page, the PDF, the workbook and the proof reel."""

import re
from datetime import timedelta

import av
import openpyxl
import pypdfium2
import pytest
from playwright.sync_api import expect

import logocli
from pages import ranking, write_blank_video
from support import write_toy_folder

BRANDS = [f"Sponsor{letter}{letter}" for letter in "abcdefghijklmnopqrstuvwx"]
VIDEOS = [f"match-{number}.mp4" for number in range(6)]
COLUMNS = ["On screen", "Share of seconds", "Appearances", "Weighted seconds", "Media value"]
MIDDLE = (56, 40, 48, 40)  # A tenth of the picture, which counts in full.


@pytest.fixture
def season(write_found, tmp_path):
    """One photo, and six videos of 4 s. The first brand is on all along, the others for 1 s."""
    folder = write_toy_folder(tmp_path / "photos", {"still.png": []})
    images, logos = [{"file_name": "still.png"}], [[("=1+1", 0, 0, 40, 30, 0.9)]]
    for name in VIDEOS:
        write_blank_video(folder / name, seconds=4)
        for second in range(4):
            others = BRANDS[len(images) :][:1]
            images.append({"file_name": name, "timestamp": second, "duration": 1})
            logos.append([(BRANDS[0], *MIDDLE, 0.9), *((x, 0, 0, 20, 20, 0.8) for x in others)])
    images = [{"id": n, "width": 160, "height": 120, **image} for n, image in enumerate(images)]
    logos[0].append(("Absent", 0, 0, 9, 9, 0.01))
    return write_found(
        dict(enumerate(logos)), images=images, info={"root": str(folder), "listed": True}
    )


def text_of(pdf):
    """Return a PDF's text without its spaces, leaving out any that lies beyond the paper."""
    sheets = pypdfium2.PdfDocument(pdf)
    return "".join(re.sub(r"\s", "", sheet.get_textpage().get_text_bounded()) for sheet in sheets)


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_a_print_has_every_column_brand_and_video(season, visit, tmp_path, paper):
    page = visit(logocli.report(season, tmp_path / "r.html", price=300).output)
    whole = text_of(page.pdf(format=paper))
    assert "".join(COLUMNS).replace(" ", "") in whole.replace("↓", "")
    assert "Absent0s0.0%00s000.0%0" in whole
    assert all(name in whole for name in BRANDS + VIDEOS)


def test_a_sponsors_page_has_its_figures_and_nothing_of_this_machine(season, cli, visit, tmp_path):
    cli("report", "--brand", "sponsor AA", "--price", "€300")
    text = (tmp_path / "report.html").read_text("utf-8")
    assert tmp_path.name not in text and "<script" not in text and "<button" not in text
    page = visit(tmp_path / "report.html")
    own, others = ranking(page, *COLUMNS)
    assert own == "Sponsoraa 24 s 51.1% 6 24 s €240"
    assert others.startswith("All others 23 s 48.9% 23")
    expect(page.locator("figure img")).to_have_count(8)
    assert "Sponsorbb" in cli("report", "--brand", "Sponsorbb2", status=2).stderr


@pytest.mark.parametrize("suffix", ["html", "pdf", "xlsx"])
@pytest.mark.parametrize("rivals", [[], ["--rivals"]])
def test_rivals_are_named_only_if_asked(season, cli, tmp_path, suffix, rivals):
    output = tmp_path / f"out.{suffix}"
    shown = cli("report", "--brand", "Sponsorcc", "--price", "300", "-o", output, *rivals).stdout
    readers = {
        "html": lambda: output.read_text("utf-8"),
        "pdf": lambda: text_of(output),
        "xlsx": lambda: str([list(sheet.values) for sheet in openpyxl.load_workbook(output)]),
    }
    for text in shown, readers[suffix]():
        assert "Sponsorcc" in text and "checked" in text and "300" in text
        assert ("Sponsoraa" in text) == bool(rivals)
        assert "match-1.mp4" not in text or rivals


def test_the_pdf_has_the_terminals_figures(season, cli, tmp_path):
    (tmp_path / "events.csv").write_text(
        "file,event,price\nmatch-[01].mp4,#Финал *1*,600 CHF\nmatch-[2-5].mp4,League,300 CHF\n",
        "utf-8",
    )
    shown = cli("report", "--events", "events.csv", "--brand", "Sponsoraa", "-o", "a.pdf").stdout
    for text in re.sub(r"\s", "", shown), text_of(tmp_path / "a.pdf"):
        assert "Sponsoraa24s51.1%624s320CHF" in text
        assert "1of98s50.0%8s160CHF" in text and "1of1616s51.6%16s160CHF" in text
        assert "600CHFfor#Финал*1*" in text
    cli("report", "--events", "events.csv", "-o", "all.pdf")
    overview = text_of(tmp_path / "all.pdf")
    assert all(name in overview for name in [*BRANDS, "=1+1", "Event:League"])


def test_a_letter_that_no_font_has_spoils_no_other(season, cli, tmp_path):
    title = "Финал \U0010fffd é"
    assert "font" in cli("report", "--title", title, "--price", "€300", "-o", "a.pdf").stderr
    text = text_of(tmp_path / "a.pdf")
    assert "Финалé" in text and "€240" in text


def test_a_reel_shows_only_the_sponsors_boxes(season, cli, tmp_path):
    cli("report", "--brand", "Sponsorcc", "-o", "reel.mp4")
    with av.open(tmp_path / "reel.mp4") as reel:
        assert reel.duration / av.time_base == pytest.approx(3 + 1 + 5, abs=0.1)
        frame = next(x for x in reel.decode(video=0) if x.time >= 3).to_ndarray(format="rgb24")
    is_outline = frame[:720, :, 0].astype(int) - frame[:720, :, 2] > 100
    assert is_outline[:150].any() and not is_outline[200:].any()
    assert "--brand" in cli("report", "-o", "all.mp4", status=2).stderr
    assert "no seconds" in cli("report", "--brand", "Absent", "-o", "x.mp4", status=2).stderr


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
    second = ("Sponsorcc", "match-0.mp4", timedelta(seconds=1), timedelta(seconds=2), 1)
    assert second in [row[:5] for row in book["Appearances"].values]
    sheet = book["Detections"]
    assert (sheet.max_row, len(sheet._images), sheet["C2"].value) == (49, 48, 0.9)
    assert (sheet["B2"].value, sheet["B2"].data_type) == ("=1+1", "s")
