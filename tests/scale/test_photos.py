import csv
import io
import os
import struct
import subprocess
import sys
import zlib

import numpy as np
import pillow_heif
import pytest
from PIL import Image

import logocli
from logocli._formats.media import photos
from support import detections_in, toy_pixels

LOGOS = [("Ruby", 16, 32, 48, 32)]
UPRIGHT = np.random.default_rng(0).integers(0, 256, (30, 40, 3), np.uint8)
# How a camera stores the upright picture, for each EXIF orientation.
STORED = {
    1: UPRIGHT,
    2: UPRIGHT[:, ::-1],
    3: UPRIGHT[::-1, ::-1],
    4: UPRIGHT[::-1],
    5: UPRIGHT.swapaxes(0, 1),
    6: np.rot90(UPRIGHT),
    7: UPRIGHT[::-1, ::-1].swapaxes(0, 1),
    8: np.rot90(UPRIGHT, -1),
}


def orientation(value):
    exif = Image.Exif()
    exif[0x0112] = value
    return exif


def save_toy(path, kind="PNG"):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(toy_pixels(LOGOS)).save(path, kind, lossless=True)


def blank_png(width, height, rows):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0))
    data = chunk(b"IDAT", zlib.compress(bytes((1 + width // 8) * rows), 1))
    return b"\x89PNG\r\n\x1a\n" + header + data + chunk(b"IEND", b"")


@pytest.mark.parametrize("kind", ["png", "tiff", "webp"])
@pytest.mark.parametrize("value", STORED)
def test_every_orientation_comes_upright(tmp_path, monkeypatch, kind, value):
    monkeypatch.setattr(photos, "_STRIP_PIXELS", 300)
    path = tmp_path / f"a.{kind}"
    Image.fromarray(STORED[value]).save(path, exif=orientation(value), lossless=True)
    assert photos.photo_size(path) == (40, 30)
    assert np.array_equal(logocli.read_photo(path).pixels, UPRIGHT)


@pytest.mark.parametrize(("name", "mode"), [("a.jpg", "RGB"), ("a.jpg", "CMYK"), ("a.avif", "RGB")])
def test_lossy_files_come_upright_and_close(tmp_path, name, mode):
    pixels = toy_pixels(LOGOS)
    Image.fromarray(np.rot90(pixels)).convert(mode).save(
        tmp_path / name, exif=orientation(6), quality=95
    )
    assert photos.photo_size(tmp_path / name) == (160, 120)
    assert np.abs(logocli.read_photo(tmp_path / name).pixels.astype(int) - pixels).mean() < 2


def test_heic_is_read(tmp_path):
    pixels = toy_pixels(LOGOS, (192, 128))
    exif = Image.Exif()
    exif[0x0112] = 8  # Stored sideways.
    sideways = pillow_heif.from_pillow(Image.fromarray(np.rot90(pixels, -1)))
    sideways.save(tmp_path / "a.HEIC", quality=95, chroma=444, exif=exif.tobytes())
    assert photos.photo_size(tmp_path / "a.HEIC") == (192, 128)
    assert np.abs(logocli.read_photo(tmp_path / "a.HEIC").pixels.astype(int) - pixels).mean() < 2


def test_other_depths_and_transparency_give_the_clean_pixels(tmp_path):
    grey = UPRIGHT[..., 0]
    as_rgb = np.dstack([grey] * 3)
    holes = grey % 2 == 0
    alpha = np.where(holes, 0, 255).astype(np.uint8)
    palette = Image.fromarray(grey).convert("P")
    keyed = np.where((grey == grey[0, 0])[..., None], 255, as_rgb)
    cases = {
        "grey.png": (Image.fromarray(grey), {}, as_rgb),
        "16-bit.png": (Image.fromarray(grey.astype(np.uint16) * 257), {}, as_rgb),
        "16-bit.tif": (Image.fromarray((grey.astype(np.uint16) * 257).astype(">u2")), {}, as_rgb),
        "float.tif": (Image.fromarray(grey.astype(np.float32) / 255), {}, as_rgb),
        "palette.gif": (palette, {}, as_rgb),
        "keyed.png": (palette, {"transparency": int(grey[0, 0])}, keyed),
        "cmyk.tif": (Image.fromarray(UPRIGHT).convert("CMYK"), {}, UPRIGHT),
        "alpha.png": (
            Image.fromarray(np.dstack([UPRIGHT, alpha])),
            {},
            UPRIGHT | ~alpha[..., None],
        ),
        "grey-alpha.png": (
            Image.fromarray(np.dstack([grey, alpha])),
            {},
            as_rgb | ~alpha[..., None],
        ),
        "bad-exif.png": (Image.fromarray(UPRIGHT), {"exif": b"Exif\0\0nonsense"}, UPRIGHT),
    }
    for name, (image, options, expected) in cases.items():
        image.save(tmp_path / name, **options)
        assert np.array_equal(logocli.read_photo(tmp_path / name).pixels, expected), name


def test_a_messy_folder_gives_each_photo_once(detect, tmp_path):
    folder = tmp_path / "dump"
    kinds = {"UPPER.PNG": "PNG", "really-webp.jpg": "WEBP", "scan.tiff": "TIFF", "old.bmp": "BMP"}
    names = ["may/1.png", "june/1.png", "a", "a.jpg", "a.png", "get.php?id=3", "still.mp4"]
    names += ["靴 café 50% #1.png", "back\\slash.png", "x" * 251 + ".png", os.fsdecode(b"\xe9.png")]
    for name, kind in (dict.fromkeys(names, "PNG") | kinds).items():
        save_toy(folder / name, kind)
    for name in "._a.png", ".cache/a.png", "__MACOSX/a.png", "may/@eaDir/a.png", "clip.THM":
        save_toy(folder / name)
    (folder / "a.xmp").write_text("<x:xmpmeta/>")
    (folder / "notes.txt").write_text("BMW, GIFs and other notes")
    os.mkfifo(folder / "pipe")
    save_toy(tmp_path / "elsewhere/b.png")
    save_toy(tmp_path / "neighbour.png")
    links = {"may/loop": "..", "up": "..", "alias": "may", "self": "self", "far": "../elsewhere"}
    for name, target in links.items():
        (folder / name).symlink_to(target)

    summary = detect(folder, draw=tmp_path / "drawn", crops=tmp_path / "crops")
    expected = dict.fromkeys([*names, *kinds, "far/b.png"], LOGOS)
    assert (detections_in(summary.output), summary.skipped) == (expected, [])
    for pictures in "drawn", "crops":
        assert len(list((tmp_path / pictures).rglob("*.jpg"))) == len(expected)
    results = logocli.read_results(summary.output)
    assert all(results.picture(photo).width == 160 for photo in results.photos)


def test_each_broken_file_has_its_own_reason(detect, tmp_path):
    folder = tmp_path / "broken"
    save_toy(folder / "good.png")
    save_toy(folder / "camera.NEF", "TIFF")
    Image.fromarray(UPRIGHT).save(whole := io.BytesIO(), "JPEG")
    (folder / "cut.jpg").write_bytes(whole.getvalue()[:-300])
    (folder / "empty.jpg").touch()
    (folder / "page.jpg").write_text("<html>404</html>")
    (folder / "script.jpg").write_text("%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n")
    (folder / "huge.png").write_bytes(blank_png(40_000, 40_000, rows=1))
    (folder / "large.png").write_bytes(blank_png(16_000, 13_000, rows=1))
    (folder / "link.png").symlink_to("gone.png")
    os.mkfifo(folder / "pipe.png")
    summary = detect(folder)
    assert summary.photos == 1
    assert {item.name: item.reason for item in summary.skipped} == {
        "camera.NEF": "a camera's raw file; export it as JPEG",
        "cut.jpg": "the file is cut short",
        "empty.jpg": "the file is empty",
        "page.jpg": "a web page or other markup, not a photo",
        "script.jpg": "not a known kind of photo or video",
        "huge.png": "over the limit of 200 megapixels",
        "large.png": "over the limit of 200 megapixels",
        "link.png": "a broken link: No such file or directory",
        "pipe.png": "not an ordinary file",
    }


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_photo_just_under_the_limit_is_not_held_twice(tmp_path):
    (tmp_path / "a.png").write_bytes(blank_png(16_000, 12_000, rows=12_000))
    script = (
        "import logocli; print(logocli.read_photo('a.png').width, open('/proc/self/status').read())"
    )
    shown = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    words = shown.stdout.split()
    assert (words[0], shown.stderr) == (b"16000", b"")
    assert int(words[words.index(b"VmHWM:") + 1]) * 1024 < 5.5 * 192e6


def test_a_results_table_keeps_names_as_text(detect, tmp_path):
    folder = tmp_path / "photos"
    for name in "=1+1.png", 'é, "b".png':
        save_toy(folder / name)
    Image.fromarray(toy_pixels([])).save(folder / "none.png")
    (folder / "@bad.png").touch()
    detect(folder, "results.csv", brands=["+Ruby"], summary=tmp_path / "totals.csv")

    def rows(name):
        text = (tmp_path / name).read_text("utf-8")
        assert text.startswith("\ufeff")
        return list(csv.reader(text[1:].splitlines()))[1:]

    box = ["16.0", "32.0", "48.0", "32.0", "160", "120", "", "", ""]
    assert [row[:2] + row[3:] for row in rows("results.csv")] == [
        ["'=1+1.png", "'+Ruby", *box, ""],
        ["'@bad.png", *[""] * 8, "the file is empty", "", ""],
        ["none.png", *[""] * 5, "160", "120", *[""] * 4],
        ['é, "b".png', "'+Ruby", *box, ""],
    ]
    assert rows("totals.csv")[0][:8] == ["'+Ruby", "'=1+1.png", "1", "1", "0", "0", "0", "0.08"]
    (tmp_path / "results.csv").rename(folder / "results.csv")
    labels = logocli.read_dataset([folder / "results.csv"])
    assert (labels.examples[0].name, len(labels.examples), labels.brands) == (
        "=1+1.png",
        3,
        ["+Ruby"],
    )


def test_no_output_replaces_an_input(detect, tmp_path):
    save_toy(tmp_path / "photos/a.png")
    with pytest.raises(logocli.UsageError, match="also an input"):
        detect(tmp_path / "photos", "photos/a.png")
    with pytest.raises(logocli.UsageError, match="cannot both"):
        detect(tmp_path / "photos", "a.csv", summary=tmp_path / "a.csv")
    with pytest.raises(logocli.UsageError, match="--fps must be above 0"):
        detect(tmp_path / "photos", fps=0)
