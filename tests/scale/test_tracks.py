"""Tracks, cuts and exposure, on drawn clips with known answers."""

import json
import math
from dataclasses import replace
from functools import partial

import av
import cv2
import numpy as np
import pytest
from PIL import Image

import logocli
from support import COLOURS, Sided, toy_pixels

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
CHANGED, BLANK = wall(0, ("Moss", 130, 70)), wall(2)


def view(pixels, left=0.0, zoom=1.0):
    matrix = np.array([[zoom, 0, 160 - zoom * (left + 160)], [0, zoom, 90 - zoom * 90]])
    return cv2.warpAffine(pixels, matrix, SIZE)


def passer_by(time):
    pixels, left = view(RUBY), round(70 * time - 100)
    pixels[40:150, max(left, 0) : max(left + 80, 0)] = 20
    return pixels


def blend(first, second, share):
    share = min(max(share, 0), 1)
    return cv2.addWeighted(first, 1 - share, second, share, 0)


def there_and_back(other, time):
    """Ruby, a dissolve to `other` around 2.5 s, and one back around 5 s."""
    return blend(view(RUBY), other, min(time - 2, 5.5 - time))


def animated_board(time):
    pixels = view(RUBY)
    if 2 <= time < 4:
        pixels[70:110, 130:190] = view(BLANK, 150 * time - 300)[:40, :60]
    return pixels


def graphic_over_a_pan(time):
    pixels = view(BLANK, 35 * time)
    if time % 4 < 2:
        pixels[70:110, 130:190] = RUBY[70:110, 130:190]
    return pixels


def between_black_bars(time):
    pixels = view(RUBY if 3.2 <= time < 3.8 else BLANK)
    pixels[:, :110] = pixels[:, 210:] = 0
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
            0.01,
        ),
        (partial(there_and_back, view(BLANK)), {"Ruby": [(0, 2.5), (5, 8)]}, 0.4),
        (partial(there_and_back, 0 * view(BLANK)), {"Ruby": [(0, 2.5), (5, 8)]}, 0.4),
        (animated_board, {"Ruby": [(0, 2), (4, 8)]}, 0.01),
        (graphic_over_a_pan, {"Ruby": [(0, 2), (4, 6)]}, 0.15),
        (between_black_bars, {"Ruby": [(3.2, 3.8)]}, 0.01),
    ],
    ids=[
        *("pan", "zoom", "cuts", "passer-by", "changing board", "dissolve", "fade"),
        *("animated board", "blinking graphic", "black bars"),
    ],
)
def test_appearances(detect, tmp_path, draw, expected, slack):
    found = spans(detect(write(tmp_path / "clip.mp4", draw)))
    assert found.keys() == expected.keys()
    for brand, runs in expected.items():
        assert np.array(found[brand]) == pytest.approx(np.array(runs), abs=slack), brand


@pytest.mark.parametrize(
    ("draw", "expected"),
    [
        (lambda t: view(CHANGED if t >= 2 else RUBY), {"Ruby": "screen", "Moss": "screen"}),
        (
            lambda t: view(wall(1, ("Moss", 130, 70)) if t >= 2 else RUBY),
            {"Ruby": "wall", "Moss": "wall"},
        ),
        (
            lambda t: view(wall(0, ("Moss", 220, 70)) if t >= 2 else RUBY),
            {"Ruby": "wall", "Moss": "door"},
        ),
        (lambda t: view(RUBY, 25 * t), {"Ruby": "door"}),
        (graphic_over_a_pan, {"Ruby": "graphic"}),
    ],
    ids=["changing board", "cut", "another place", "pan", "graphic"],
)
def test_a_tracks_asset_comes_from_its_views_its_motion_and_its_changes(
    detect, toy_model, tmp_path, draw, expected
):
    model = logocli.load_model(toy_model)
    parts = replace(model.parts, features=(*model.parts.features, Sided()))
    summary = detect(write(tmp_path / "clip.mp4", draw, 4), model=replace(model, parts=parts))
    document = json.loads(summary.output.read_text())
    names = {entry["id"]: entry["name"] for entry in document["categories"]}
    for entries in document["tracks"], document["annotations"]:
        assert {(names[x["category_id"]], x["asset"]) for x in entries} == set(expected.items())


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
    (drawn,) = (path for path in (tmp_path / "drawn").rglob("[!.]*") if path.is_file())
    assert drawn.stat().st_size <= clip.stat().st_size
    with av.open(drawn) as video:
        assert video.streams.video[0].codec_context.name == "h264"
        assert video.duration / av.time_base == pytest.approx(4, abs=0.1)
    assert (
        detect(clip, "two.json", brands=["Ruby", "Moss"], jobs=2, fresh=True).output.read_bytes()
        == summary.output.read_bytes()
    )


def test_seconds_do_not_depend_on_the_frames_that_are_written(detect, tmp_path):
    clip = write(tmp_path / "clip.mp4", lambda t: view(CHANGED if t % 1.2 >= 0.599 else RUBY), 6)
    usual, rare, frequent = (spans(detect(clip, fps=fps)) for fps in (1, 0.2, 10))
    assert usual == rare == frequent
    assert np.array(usual["Moss"]) == pytest.approx(np.arange(5)[:, None] * 1.2 + [0.6, 1.2])


@pytest.mark.parametrize("seed", range(3))
def test_skipping_loses_nothing_in_a_random_clip(detect, tmp_path, seed):
    """Each brand keeps to a row. It is large or small, stands or moves, and may fade in."""
    rng = np.random.default_rng(seed)
    starts, lengths = rng.uniform(0.3, 4, 3), rng.uniform(0.7, 2.5, 3)
    speeds, sizes, fades = (
        rng.choice([0, 25, 70], 3),
        rng.choice([12, 36], 3),
        rng.choice([0.01, 0.4], 3),
    )

    def draw(time):
        pixels = view(BLANK)
        for row, brand in enumerate(COLOURS):
            if 0 <= (age := time - starts[row]) < lengths[row]:
                shown, left = pixels.copy(), round(20 + speeds[row] * age)
                shown[10 + 55 * row :][: sizes[row], left : left + 2 * sizes[row]] = COLOURS[brand]
                pixels = blend(pixels, shown, age / fades[row])
        return pixels

    clip = write(tmp_path / "clip.mp4", draw, 7)
    usual, exhaustive = (spans(detect(clip, exhaustive=flag)) for flag in (False, True))
    for brand, start, length, fade in zip(COLOURS, starts, lengths, fades, strict=True):
        for found in usual, exhaustive:
            ((first, last),) = found[brand]
            assert start - 0.15 < first < start + fade + 0.15, brand
            assert last == pytest.approx(start + length, abs=0.15), brand


def test_a_track_is_whole_across_segments_and_a_part_can_be_chosen(cli, toy_model, tmp_path):
    write(tmp_path / "clip.mp4", lambda t: view(RUBY, 30 * math.sin(t / 2)), 40)

    def tracks(*options):
        cli("detect", "clip.mp4", "--model", toy_model, *options)
        document = json.loads((tmp_path / "detections.json").read_text())
        assert {box["track_id"] for box in document["annotations"]} == {1}
        return [(x["start"], x["end"], x["shot"], x["motion"]) for x in document["tracks"]]

    assert tracks() == [(0, 40, 1, "fixed")]
    assert tracks("--from", "0:28", "--to", "33.2") == [(28, 33.2, 1, "fixed")]
    (track,) = logocli.tracks_of(logocli.read_results(tmp_path / "detections.json").photos)
    assert (track.brand, track.start, track.end) == ("Ruby", 28, 33.2)
    for wrong, cause in (("--from", "1:75"), "Cannot read"), (("--to", "0"), "later than"):
        assert cause in cli("detect", "clip.mp4", "--model", toy_model, *wrong, status=2).stderr


def test_what_stays_on_the_screen_is_a_graphic(detect, tmp_path):
    def draw(time):
        pixels = view(MOSS, 10 * time)
        pixels[10:50, 240:300] = RUBY[70:110, 130:190]
        left = round(20 + 50 * time)
        pixels[5:35, left : left + 30] = COLOURS["Navy Blue"]
        return pixels

    results = logocli.read_results(detect(write(tmp_path / "clip.mp4", draw, 3)).output)
    motions = {track.brand: track.motion for track in logocli.tracks_of(results.photos)}
    assert motions == {"Ruby": "graphic", "Moss": "fixed", "Navy Blue": "moving"}


def test_a_second_question_proposes_nothing_and_finds_what_moves(job, cli, toy_model, tmp_path):
    (tmp_path / "photos").mkdir()
    write(tmp_path / "photos/clip.mp4", lambda t: view(RUBY, 40 * t))
    job.run()
    (tmp_path / "work.log").unlink()
    job.run("--brands", "Moss", "--min-score", "0.3", "--fps", "2")
    assert not job.work()
    totals = logocli.totals_by_brand(logocli.read_results(tmp_path / "detections.json").photos)
    assert {brand: round(total.seconds) for brand, total in totals.items()} == {"Moss": 4}
    Image.fromarray(RUBY[20:60, 450:510]).save(tmp_path / "moss.png")
    cli("search", "photos", "--like", "moss.png", "--model", toy_model, "--top", 1)
    (match,) = logocli.read_results(tmp_path / "matches.json").photos
    assert match.timestamp > 4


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
