"""PDFs, TIFFs and archives as their makers write them."""

import tarfile

import pytest
from PIL import Image

import logocli
from logocli._formats.media import pages
from support import detections_in, toy_pixels, write_toy_folder

SQUARE = b"<</Subtype/Form/BBox[0 0 48 48]/Length 23>>stream\n1 0 0 rg 0 0 48 48 re f\nendstream"
BUTTON = b"<</Subtype/Widget/FT/Btn/Ff 65536/T(logo)/F 4/Rect[0 0 48 48]/AP<</N 4 0 R>>>>"


def pdf(page, catalogue=b""):
    """Return a page of 192x96 units. Its fourth object draws a red square of 48."""
    objects = [
        b"<</Type/Catalog/Pages 2 0 R%b>>" % catalogue,
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 192 96]%b>>" % page,
        SQUARE,
        BUTTON,
    ]
    text, table = b"%PDF-1.7\n", b"xref\n0 6\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(text)
        text += b"%d 0 obj\n%b\nendobj\n" % (number, content)
    return text + table + b"trailer<</Size 6/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF" % len(text)


@pytest.mark.parametrize(
    ("content", "side"),
    [
        (b"\r\n" + pdf(b"/Contents 4 0 R"), 100),
        (b"Content-Type: application/pdf\n\n" + pdf(b"/Contents 4 0 R"), 100),
        (pdf(b"/Annots[5 0 R]", b"/AcroForm<</Fields[5 0 R]>>"), 100),
        (pdf(b"/Contents 4 0 R/UserUnit 3"), 300),
    ],
    ids=["empty line first", "header first", "form button", "user unit"],
)
def test_a_pdf_is_drawn_whole_at_150_dots_an_inch(tmp_path, content, side):
    (tmp_path / "a.pdf").write_bytes(content)
    is_red = (logocli.read_photo(tmp_path / "a.pdf").pixels == (255, 0, 0)).all(axis=2)
    assert is_red.sum() ** 0.5 == pytest.approx(side, abs=1)


@pytest.mark.parametrize(("name", "kind"), [("a.pdf", pages.Pdf), ("a.tif", pages.Tiff)])
def test_a_document_is_not_opened_again_for_each_page(tmp_path, monkeypatch, name, kind):
    def write(greys):
        first, *rest = (Image.fromarray(toy_pixels([], grey=grey)) for grey in greys)
        first.save(tmp_path / name, save_all=True, append_images=rest)

    def greys(numbers):
        photos = (logocli.read_photo(tmp_path / f"{name}#page={number}") for number in numbers)
        return [photo.pixels[9, 9, 0] for photo in photos]

    opened, initialise = [], kind.__init__
    monkeypatch.setattr(kind, "__init__", lambda *given: opened.append(initialise(*given)))
    write(range(10, 210, 10))
    assert greys(range(2, 21)) == pytest.approx(range(20, 210, 10), abs=2)
    assert len(opened) == 1
    write([50, 250])
    assert greys([2]) == pytest.approx([250], abs=2)


@pytest.mark.parametrize(("inner", "name"), [("", "may/a.png"), ("may", "a.png")])
def test_an_archive_of_the_current_folder(detect, tmp_path, inner, name):
    logos = [("Ruby", 20, 10, 40, 30)]
    with tarfile.open(tmp_path / "all.tar.gz", "w:gz") as archive:
        archive.add(write_toy_folder(tmp_path / "photos", {"may/a.png": logos}), ".")
    summary = detect(f"tar://{inner}::{tmp_path / 'all.tar.gz'}")
    assert detections_in(summary.output) == {name: logos}
