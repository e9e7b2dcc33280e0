"""Seconds on screen in real and drawn clips, and the speed on a long recording. Needs PyAV."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image

import logocli
from checkouts import run_command
from common import cached, print_table
from deep_bench import Bench, run_steps
from logocli import Array, Pixels

sys.path.append(str(Path(__file__).parents[1] / "tests/deep"))
from drawn_frames import Frame

CLIPS = {
    "doubles": ["HSBC", "Yonex", "Perodua", "Daihatsu", "FreeYond", "1xBet"],
    "singles": ["Victor", "Citroën", "南北乐康", "东风雪铁龙"],
    "batting": ["Toyota", "Marsh"],
}
RATE = 25
_EVERY = 27  # Of the long recording's sampled frames, so few are searched as photos.


def write_video(path: Path, frames: Iterable[Array], size: tuple[int, int]) -> Path:
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", RATE, {"preset": "ultrafast", "g": "50"})
        stream.width, stream.height = size
        for pixels in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        container.mux(stream.encode())
    return path


def real_clips(bench: Bench) -> None:
    rows = []
    for clip, brands in CLIPS.items():
        summary = bench.detect(f"clips/{clip}.mp4", "video", brands=brands)
        for brand in brands:
            runs = summary.found[brand].appearances if brand in summary.found else []
            spans = ", ".join(f"{run.start:.2f} to {run.end:.2f}" for run in runs)
            rows.append([clip, brand, f"{sum(run.end - run.start for run in runs):.2f}", spans])
    print_table("Real clips", ["Clip", "Brand", "Seconds", "Appearances"], rows)


def _wall(seed: int, *boards: tuple[str, int, int]) -> Pixels:
    frame = Frame((1920, 540))
    patches = np.random.default_rng(seed).integers(40, 170, (14, 48, 3), np.uint8)
    frame.image = Image.fromarray(patches).resize((1920, 540), Image.Resampling.BICUBIC)
    for board in boards:
        frame.board(*board, 44)
    return np.asarray(frame.image)


def _view(wall: Pixels, left: float = 0, zoom: float = 1) -> Array:
    matrix = np.array([[zoom, 0, 480 - zoom * (left + 480)], [0, zoom, 270 - zoom * 270]], float)
    return cv2.warpAffine(wall, matrix, (960, 540))


def drawn_clips(bench: Bench) -> None:
    """A brand is on screen while at least half of its lettering is."""
    wall = _wall(0, ("Zelmira", 360, 230), ("Korvath", 1300, 120))
    other, changed = _wall(1, ("Korvath", 300, 300)), _wall(0, ("Korvath", 360, 230))

    def passing(time: float) -> Array:
        pixels = _view(wall)
        left = round(time * 130 - 100)
        pixels[100:500, max(left, 0) : max(left + 170, 0)] = 30
        return pixels

    # Each clip's frame at a time, and each brand's true seconds and appearances.
    clips: dict[str, tuple[Callable[[float], Array], dict[str, tuple[float, int]]]] = {
        # The lettering's middles are at 478 and 1,428.
        "pan": (lambda t: _view(wall, 80 * t), {"Zelmira": (5.98, 1), "Korvath": (6.15, 1)}),
        "zoom": (lambda t: _view(wall, 0, 1 + t / 12), {"Zelmira": (12, 1)}),
        "cuts": (
            lambda t: _view(other if 3.4 <= t < 7.72 else wall),
            {"Zelmira": (7.68, 2), "Korvath": (4.32, 1)},
        ),
        "passer-by": (passing, {"Zelmira": (12, 1)}),
        "changing board": (
            lambda t: _view(changed if t >= 5.4 else wall),
            {"Zelmira": (5.4, 1), "Korvath": (6.6, 1)},
        ),
    }
    rows = []
    for title, (draw, truth) in clips.items():
        frames = (draw(number / RATE) for number in range(12 * RATE))
        path = write_video(bench.work / f"{title}.mp4", frames, (960, 540))
        found = bench.detect(path, "video", brands=["Zelmira", "Korvath"]).found
        for brand in sorted(truth.keys() | found.keys() - {logocli.UNKNOWN}):
            measured = (
                (found[brand].seconds, len(found[brand].appearances)) if brand in found else (0, 0)
            )
            rows.append([title, brand, *truth.get(brand, (0, 0)), *measured])
    print_table(
        "Drawn clips",
        ["Clip", "Brand", "True seconds", "True appearances", "Seconds", "Appearances"],
        rows,
    )


def _play(bench: Bench) -> Iterator[Pixels]:
    """Yield shots of 20 s from the two fixed cameras in turn, each played to and fro."""
    shots = []
    for clip in "doubles", "singles":
        with av.open(bench.data / f"clips/{clip}.mp4") as container:
            frames = islice(container.decode(video=0), 240)
            shots.append(
                [frame.to_ndarray(format="rgb24", width=1280, height=720) for frame in frames]
            )
    for number, shot in enumerate(cycle(shots)):
        yield from islice(cycle(shot + shot[::-1]), 17 * number, 17 * number + 20 * RATE)


def long_recording(bench: Bench) -> None:
    minutes = 10
    brands = [*CLIPS["doubles"], *CLIPS["singles"]]

    def measure() -> list[object]:
        frames = islice(_play(bench), minutes * 60 * RATE)
        if not (path := bench.work / "play.mp4").exists():
            write_video(bench.work / "unfinished.mp4", frames, (1280, 720)).rename(path)
        started = time.perf_counter()
        summary = bench.detect(path, "video", brands=brands, fresh=True)
        as_video = time.perf_counter() - started
        results = logocli.read_results(summary.output)
        (folder := bench.work / "play").mkdir(exist_ok=True)
        sampled = results.photos[::_EVERY]
        for number, frame in enumerate(sampled):
            Image.fromarray(results.picture(frame).pixels).save(folder / f"{number:03}.bmp")
        started = time.perf_counter()
        photos = bench.detect(folder, "video", brands=brands, fresh=True).found
        as_photos = (time.perf_counter() - started) * len(results.photos) / len(sampled)
        tracked = sum(len(set(frame.detections.labels) & set(brands)) for frame in sampled)
        alone = sum(photos[brand].photos for brand in brands if brand in photos)
        seconds = sum(summary.found[brand].seconds for brand in brands if brand in summary.found)
        ratios = f"{as_photos / as_video:.1f}", f"{tracked / alone - 1:+.1%}"
        return [
            f"{as_video:.0f} s",
            f"{as_photos:.0f} s",
            *ratios,
            f"{seconds / 30 / minutes / 10:.1%}",
        ]

    headers = ["As video", "As photos", "Ratio", "Seconds, against photos", "Of the true seconds"]
    print_table(f"{minutes} minutes at 720p", headers, [cached(bench.work, "play", measure)])


def length(bench: Bench) -> None:
    """The networks cost the same for each frame, so a small still scene shows what else grows."""
    walls = [cv2.resize(_view(_wall(seed, ("Zelmira", 360, 230))), (256, 144)) for seed in (0, 1)]
    rows = []
    for minutes in 1, 10, 100:  # The first only fills the store, which then serves both others.
        frames = (walls[number // (20 * RATE) % 2] for number in range(minutes * 60 * RATE))
        path = write_video(bench.work / f"still-{minutes}.mp4", frames, (256, 144))
        seconds, gigabytes = run_command("detect", path, "--brands", "Zelmira")
        rows.append([minutes, f"{seconds:.0f}", f"{gigabytes:.2f}"])
    print_table("Length", ["Minutes", "Seconds", "GB"], rows[1:])


if __name__ == "__main__":
    run_steps(__doc__, real_clips, drawn_clips, long_recording, length)
