"""Tracks, cuts and exposure, on drawn clips with known answers."""

import json
import math

import cv2
import numpy as np
import pytest
from PIL import Image

from support import COLOURS, toy_pixels

av = pytest.importorskip("av")
SIZE = 320, 180


def wall(seed, *logos):
    """Return a grey pattern, twice as wide as a frame, with logos that have a pattern too."""
    greys = np.random.default_rng(seed).integers(50, 200, (9, 32), np.uint8)
    pixels = np.dstack([cv2.resize(greys, (640, 180), interpolation=cv2.INTER_CUBIC)] * 3)
    for brand, x, y in logos:
        pixels[y : y + 40, x : x + 60] = COLOURS[brand]
        cv2.putText(
            pixels, brand[:3], (x + 6, y + 28), 0, 0.7, np.add(COLOURS[brand], 35).tolist(), 2
        )
    return pixels


RUBY, MOSS = wall(0, ("Ruby", 130, 70), ("Moss", 450, 20)), wall(1, ("Moss", 60, 100))
CHANGED = wall(0, ("Moss", 130, 70))


def view(pixels, left=0.0, zoom=1.0):
    matrix = np.array([[zoom, 0, 160 - zoom * (left + 160)], [0, zoom, 90 - zoom * 90]])
    return cv2.warpAffine(pixels, matrix, SIZE)


def passer_by(time):
    pixels, left = view(RUBY), round(70 * time - 100)
    pixels[40:150, max(left, 0) : max(left + 80, 0)] = 20
    return pixels


def write(path, draw, seconds=8, aspect=1):
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 25, {"preset": "ultrafast", "threads": "1"})
        (stream.width, stream.height), stream.sample_aspect_ratio = SIZE, aspect
        for number in range(25 * seconds):
            frame = av.VideoFrame.from_ndarray(draw(number / 25), "rgb24")
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def spans(summary):
    return {b: [(x.start, x.end) for x in own.appearances] for b, own in summary.found.items()}


@pytest.mark.parametrize(
    ("draw", "expected", "slack"),
    [
        (lambda t: view(RUBY, 40 * t), {"Ruby": [(0, 4)], "Moss": [(4, 8)]}, 0.4),
        (lambda t: view(RUBY, 0, 1 + t / 10), {"Ruby": [(0, 8)]}, 0.01),
        (
            lambda t: view(MOSS if 2.4 <= t < 5.72 else RUBY),
            {"Ruby": [(0, 2.4), (5.72, 8)], "Moss": [(2.4, 5.72)]},
            0.01,
        ),
        (passer_by, {"Ruby": [(0, 8)]}, 0.01),
        (
            lambda t: view(CHANGED if t >= 4.4 else RUBY),
            {"Ruby": [(0, 4.4)], "Moss": [(4.4, 8)]},
            0.1,
        ),
    ],
    ids=["pan", "zoom", "cuts", "passer-by", "changing board"],
)
def test_appearances(detect, tmp_path, draw, expected, slack):
    found = spans(detect(write(tmp_path / "clip.mp4", draw)))
    assert found.keys() == expected.keys()
    for brand, runs in expected.items():
        assert np.array(found[brand]) == pytest.approx(np.array(runs), abs=slack), brand


def test_a_still_logo_has_one_track_a_weight_and_a_drawn_clip(detect, tmp_path):
    clip = write(tmp_path / "clip.mp4", lambda t: view(RUBY), 4)
    summary = detect(clip, brands=["Ruby", "Moss"], draw=tmp_path / "drawn")
    document = json.loads(summary.output.read_text())
    assert [entry["track_id"] for entry in document["annotations"]] == [1] * 4
    names = [entry["name"] for entry in document["categories"]]
    totals = dict(zip(names, document["totals"], strict=True))
    assert (totals["Ruby"]["share_of_seconds"], totals["Moss"]["seconds"]) == (1, 0)
    weight = math.sqrt(60 * 40 / (320 * 180) / 0.1)
    assert totals["Ruby"]["weighted_seconds"] == pytest.approx(4 * weight, rel=0.03)
    with av.open(next(tmp_path.glob("drawn/**/*.webm"))) as film:
        assert film.duration / av.time_base == pytest.approx(4, abs=0.1)
    assert (
        detect(clip, "two.json", brands=["Ruby", "Moss"], jobs=2, fresh=True).output.read_bytes()
        == summary.output.read_bytes()
    )


def test_wide_pixels_are_stretched(detect, tmp_path):
    summary = detect(write(tmp_path / "wide.mp4", lambda t: view(RUBY), 2, aspect=2))
    box = json.loads(summary.output.read_text())["annotations"][0]["bbox"]
    assert box == pytest.approx([260, 70, 120, 40], abs=4)


@pytest.mark.parametrize("suffix", ["gif", "webp"])
def test_an_animation_is_a_clip(detect, tmp_path, suffix):
    first, second = (Image.fromarray(toy_pixels([(x, 20, 20, 60, 40)])) for x in ("Ruby", "Moss"))
    first.save(
        tmp_path / f"ad.{suffix}",
        append_images=[second],
        save_all=True,
        duration=[2000, 3000],
        lossless=True,
    )
    assert spans(detect(tmp_path / f"ad.{suffix}")) == {"Ruby": [(0, 2)], "Moss": [(2, 5)]}


def test_timestamps_that_restart_neither_add_nor_lose_seconds(detect, tmp_path):
    halves = [
        write(tmp_path / "half.ts", lambda t, x=x: view(x), 3).read_bytes() for x in (RUBY, MOSS)
    ]
    (tmp_path / "joined.ts").write_bytes(b"".join(halves))
    summary = detect(tmp_path / "joined.ts")
    assert (spans(summary), summary.skipped) == ({"Ruby": [(0, 3)], "Moss": [(3, 6)]}, [])


def test_a_hole_counts_for_no_brand_and_is_listed(detect, tmp_path):
    clip = write(tmp_path / "clip.mkv", lambda t: view(RUBY, 20 * math.sin(t)), 24)
    data = clip.read_bytes()
    third = len(data) // 3
    clip.write_bytes(data[:third] + bytes(third) + data[2 * third :])
    summary = detect(clip)
    (start, lost), (back, end) = spans(summary)["Ruby"]
    assert (start, end) == (0, 24) and 6 < lost < 10 and 15 < back <= 20
    (skipped,) = summary.skipped
    assert f"{lost:g}"[:3] in skipped.reason
