import csv
import json
from dataclasses import replace

import av
import numpy as np
import pytest

import logocli
from clips import steady, write_clip
from logocli._exposure.totals import totals_by_brand, totals_by_file
from logocli._formats.media.reading import read_frames
from logocli._formats.media.timeline import read_timeline
from logocli_toy import Blobs

SHOWN = {"Ruby": [(1.2, 4.4), (8.0, 13.6)], "Moss": [(3.0, 9.0)], "Navy Blue": [(13.0, 16.0)]}
BOXES = {"Ruby": (16, 16, 48, 32), "Moss": (96, 64, 48, 48), "Navy Blue": (96, 8, 32, 32)}
SECOND_RUBY = ("Ruby", 16, 72, 48, 32)

# Quick at first, then frames that are held for seconds, as in a screen recording.
VARYING = sorted({*steady(3, 100), 3.0, 4.4, 8.0, 9.0, 10.0, 12.0, 13.0, 13.6, 15.92, 15.96})
CLIPS = {
    "steady.mp4": {},
    "quarter.mov": {"turn": 90},
    "half.mp4": {"turn": 180},
    "three-quarters.MP4": {"turn": 270},
    "varying.mp4": {"times": VARYING},
    "varying-turned.mov": {"times": VARYING, "turn": 90},
    "varying.mkv": {"times": VARYING},
    "live.webm": {"codec": "libvpx", "live": "1"},
    "broadcast.ts": {},
    "fragments.mp4": {"movflags": "frag_keyframe+empty_moov"},
    "trimmed.mp4": {"times": [time - 1 for time in steady(17)]},
    "varying-trimmed.mp4": {"times": [-0.7, -0.5, -0.11, *VARYING]},
    "fête.mp4": {},
    "old.avi": {"codec": "mpeg4"},
}


def logos_at(time):
    logos = [
        (brand, *BOXES[brand])
        for brand, spans in SHOWN.items()
        if any(start <= time < end for start, end in spans)
    ]
    return logos + [SECOND_RUBY] * (10 <= time < 12)


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    for name, options in CLIPS.items():
        write_clip(folder / name, **{"times": steady(16), **options}, logos_at=logos_at)
    return folder


@pytest.mark.parametrize("fps", [1, 2.5])
def test_each_appearance_is_right_to_one_sample(detect, clips, fps):
    summary = detect(clips, fps=fps, jobs=2)
    assert (summary.videos, summary.skipped) == (CLIPS.keys(), [])
    results = logocli.read_results(summary.output)
    totals = dict(totals_by_file(results.photos))
    assert totals.keys() == CLIPS.keys()
    for name in CLIPS:
        for brand, spans in SHOWN.items():
            runs = totals[name][brand].appearances
            assert len(runs) == len(spans), (name, brand)
            for run, (start, end) in zip(runs, spans, strict=True):
                assert (run.start, run.end) == pytest.approx((start, end), abs=1 / fps), name
                assert run.end - run.start == pytest.approx(end - start, abs=1 / fps), name
    for frame in results.photos:
        assert (frame.width, frame.height) == (160, 120)
        logos = logos_at(frame.timestamp)
        expected = sorted([x, y, x + w, y + h] for _, x, y, w, h in logos)
        found = sorted((frame.detections.boxes / 8).round().astype(int).tolist())
        assert (8 * np.array(found)).tolist() == expected, frame.title


def test_two_logos_at_once_count_once_in_the_table_and_the_summary(cli, tmp_path, clips, toy_model):
    arguments = "--model", toy_model, "--fps", 5, "--summary", "totals.csv", "--draw", "drawn"
    arguments += ("--stills",)
    shown = cli("detect", clips / "steady.mp4", *arguments).stdout
    assert "1 video (16.0 s, 80 frames sampled)" in shown
    ruby = next(x for x in shown.splitlines() if x.startswith("Ruby"))
    assert ruby.split()[1:5] == ["8.8", "s", "2", "54"]
    with (tmp_path / "totals.csv").open(encoding="utf-8-sig") as file:
        rows = {row["brand"]: row for row in csv.DictReader(file)}
    assert {brand: float(row["seconds"]) for brand, row in rows.items()} == {
        "Ruby": 8.8,
        "Moss": 6,
        "Navy Blue": 3,
    }
    assert float(rows["Moss"]["mean_share"]) == pytest.approx(0.12, abs=0.01)
    document = json.loads((tmp_path / "detections.json").read_text())
    assert [image["timestamp"] for image in document["images"]] == [n / 5 for n in range(80)]
    spans = sorted((run["start"], run["end"]) for run in document["appearances"])
    assert spans == sorted(span for spans in SHOWN.values() for span in spans)
    assert (tmp_path / "drawn/steady.mp4/00001.200s.jpg").exists()


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts"])
def test_any_frame_is_found_again_where_the_rate_varies(tmp_path, suffix):
    times = [*steady(2, 100), *np.arange(2, 60, 0.5), *(60 + time for time in steady(2, 100))]
    place = {round(time, 3): number for number, time in enumerate(times)}

    def marked(time):
        number = place[round(time, 3)]
        return [("Ruby", 6 * (number % 25), 4 * (number // 25), 8, 8)]

    path = write_clip(tmp_path / f"clip{suffix}", times, marked)
    wanted = [61.5, 0.0, 30.0, 1.99, 59.5, 60.01, 12.5, 12.5, 61.99]
    for time, frame in zip(wanted, read_frames(path, wanted), strict=True):
        rows, columns = np.nonzero(np.ptp(frame.pixels, axis=2) > 110)
        _, x, y, *_ = marked(time)[0]
        assert (columns.mean(), rows.mean()) == pytest.approx((x + 3.5, y + 3.5), abs=1.5), time


def test_broken_videos_are_listed_and_wrong_suffixes_do_not_matter(detect, tmp_path, clips):
    folder = tmp_path / "videos"
    whole = write_clip(folder / "named.jpg.mp4", steady(16), logos_at, movflags="faststart")
    content = whole.rename(folder / "named.jpg").read_bytes()
    start = content.index(b"mdat")
    (folder / "cut.mp4").write_bytes(content[: start + (len(content) - start) * 6 // 10])
    (folder / "unfinished.mp4").write_bytes((clips / "steady.mp4").read_bytes()[:3000])
    (folder / "list.mp4").write_text("ffconcat version 1.0\nfile named.jpg\n")
    (folder / "code.ts").write_text("Generic TypeScript is no video.\n" * 50)
    summary = detect(folder)
    reasons = {item.name: item.reason for item in summary.skipped}
    assert reasons.keys() == {"cut.mp4", "unfinished.mp4", "list.mp4"}
    assert "unfinished" in reasons["unfinished.mp4"]
    assert "cut short" in reasons["cut.mp4"]
    assert "not a known kind" in reasons["list.mp4"]
    names = [frame.name for frame in logocli.read_results(summary.output).photos]
    assert names.count("named.jpg") == 16
    assert 3 < names.count("cut.mp4") < 16


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", {"movflags": "faststart"}),
        ("fragments.mp4", {"movflags": "frag_keyframe+empty_moov"}),
        ("a.mkv", {}),
        ("a.flv", {}),
        ("a.avi", {"codec": "mpeg4"}),
    ],
)
def test_a_cut_file_is_told_from_a_whole_one(tmp_path, name, options):
    path = write_clip(tmp_path / name, steady(16), logos_at, **options)
    assert read_timeline(path, 200).fault is None
    with av.open(path) as container:
        key_frame = [packet for packet in container.demux() if packet.is_keyframe][-3]
    path.write_bytes(path.read_bytes()[: key_frame.pos + key_frame.size // 2])
    assert "cut short" in read_timeline(path, 200).fault


def test_frames_serve_as_labels_from_a_file_far_away(detect, tmp_path, clips):
    results = detect(clips / "varying-turned.mov").output
    document = json.loads(results.read_text())
    document["info"] = {"root": str(clips)}
    (labels := tmp_path / "Downloads/labels.json").parent.mkdir()
    labels.write_text(json.dumps(document))
    assert logocli.evaluate(labels, results).overall.map == pytest.approx(1)
    assert logocli.train(labels, method="toy", jobs=1).model.brands == sorted(SHOWN)
    logocli.convert(labels, tmp_path / "yolo", to="yolo")
    copied = logocli.read_dataset([tmp_path / "yolo"]).examples
    for frame, original in zip(copied, logocli.read_dataset([labels]).examples, strict=True):
        assert frame.truth == original.truth
        assert np.abs(frame.load().pixels.astype(int) - original.load().pixels).mean() < 2


def test_totals_follow_another_threshold():
    def frame(time, score):
        found = logocli.Regions([[0, 0, 10, 10]], [score], ["a"])
        return logocli.PhotoResult(
            "v", 100, 10, found[found.scores > 0.5], found[found.scores <= 0.5], time, 2
        )

    frames = [frame(0, 0.9), frame(2, 0.3), frame(4, 0.7)]
    usual, lower = (totals_by_brand(frames, score)["a"] for score in (None, 0.2))
    assert (usual.seconds, len(usual.appearances), usual.mean_share) == (4, 2, 0.1)
    assert (lower.seconds, len(lower.appearances)) == (6, 1)


def test_overlapping_logos_cover_their_area_once():
    rng = np.random.default_rng(0)
    for _ in range(30):
        corners = rng.integers(0, 20, (6, 2))
        boxes = np.hstack([corners, corners + rng.integers(1, 12, (6, 2))])
        painted = np.zeros((32, 32), bool)
        for left, top, right, bottom in boxes:
            painted[top:bottom, left:right] = True
        logos = logocli.Regions(boxes, labels=["a"] * 6)
        totals = totals_by_brand([logocli.PhotoResult("a.png", 32, 32, logos, logos[:0])])
        assert totals["a"].mean_share == pytest.approx(painted.mean())


def test_a_plugins_column_follows_a_track_into_the_results(tmp_path, toy_model):
    class Shelved(Blobs):
        def propose(self, photo):
            return super().propose(photo).with_columns({"shelf": 0, "aisle": "north"})

    model = logocli.load_model(toy_model)
    model = replace(model, parts=replace(model.parts, proposer=Shelved()))
    write_clip(tmp_path / "clip.mp4", steady(3), lambda time: [("Moss", 8, 8, 40, 40)])
    logocli.detect(tmp_path / "clip.mp4", tmp_path / "found.json", model=model, jobs=1)
    boxes = json.loads((tmp_path / "found.json").read_text())["annotations"]
    assert [(box["shelf"], box["aisle"], box["track_id"]) for box in boxes] == [(0, "north", 1)] * 3
