"""Seconds on screen in real broadcasts, beside an earlier release and a script that runs an OCR.

Everything is by name and at default options. A step's docstring holds the headings of its table.
"""

import csv
import json
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

import logocli
import long_videos
from beside_release import Rows, Side
from checkouts import PROJECT, Checkout
from common import cached, make_parser, print_table
from deep_bench import Bench
from logocli import UNKNOWN, Array, brand_key

CLIPS = {
    "doubles": ["HSBC", "Yonex", "Perodua", "Daihatsu", "FreeYond", "1xBet"],
    "singles": ["Victor", "Citroën", "南北乐康", "东风雪铁龙"],
    "batting": ["Toyota", "Marsh"],
}
# They are there, but are no sponsors, and so have no times.
_UNTIMED = {("ferrari-launch.mp4", "Ferrari"), ("tennis-rome.mp4", "BNP Paribas")}
_MOMENTS = np.arange(0.005, 20, 0.01)
_LEAST_TOTAL, _CLOSE = 2, 0.1

Span = tuple[str, str, float, float]
"""A clip, a brand, a start and an end."""
Timelines = defaultdict[tuple[str, str], Array]
"""Whether a brand is on screen at each of the `_MOMENTS`, by clip and `brand_key`."""


def timelines(spans: Iterable[Span]) -> Timelines:
    shown: Timelines = defaultdict(lambda: np.zeros(len(_MOMENTS), bool))
    for clip, brand, start, end in spans:
        shown[clip, brand_key(brand)] |= (start <= _MOMENTS) & (end > _MOMENTS)
    return shown


def true_times(folder: Path) -> tuple[Timelines, Timelines]:
    """Return when each brand is labelled clear, and when doubtful."""
    with (folder / "exposure.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    clear, doubtful = (
        timelines(
            (row["clip"], row["brand"], float(row["start"]), float(row["end"]))
            for row in rows
            if row["status"] == status
        )
        for status in ("clear", "doubtful")
    )
    return clear, doubtful


def appearances_in(results: Path) -> Iterator[Span]:
    document = json.loads(results.read_bytes())
    names = {category["id"]: category["name"] for category in document["categories"]}
    for span in document["appearances"]:
        yield span["file_name"], names[span["category_id"]], span["start"], span["end"]


def count_seconds(folder: Path, spans: Iterable[Span]) -> Array:
    """Return the clear, the found clear and the false seconds, for each pair of clip and brand.

    Time that is labelled doubtful counts for nothing.
    """
    found = timelines(span for span in spans if span[1] != UNKNOWN and span[:2] not in _UNTIMED)
    clear, doubtful = true_times(folder)
    masks = [
        (clear[key], clear[key] & found[key], found[key] & ~clear[key] & ~doubtful[key])
        for key in {*clear, *found}
    ]
    return np.sum(masks, axis=2) / 100


def _figures(folder: Path, results: Path, cpu_seconds: float) -> list[object]:
    clear, found, false = count_seconds(folder, appearances_in(results)).T
    is_close = (np.abs(found + false - clear) <= _CLOSE * clear)[clear >= _LEAST_TOTAL]
    shares = found.sum() / (found + false).sum(), found.sum() / clear.sum(), is_close.mean()
    length = sum(map(long_videos.length_of, folder.glob("*.mp4")))
    return [*(f"{share:.1%}" for share in shares), f"{cpu_seconds / length:.2f}"]


def _detect(side: Side, title: str, video: Path, brands: object) -> tuple[Path, float]:
    # Converting the networks and embedding the names are no part of a pass.
    example = PROJECT / "examples/photos/street-01.jpg"
    side.run(f"warm-{title}.json", "detect", example, "--brands", brands)
    file, cost = side.run(f"{title}.json", "detect", video, "--brands", brands)
    return file, cost.cpu_seconds


def detect_broadcasts(side: Side) -> tuple[Path, float]:
    folder = side.bench.data / "broadcasts"
    return _detect(side, "broadcasts", folder, folder / "sponsors.txt")


def seconds(side: Side) -> Rows:
    """Precision | Recall | Close totals | CPU seconds for each second"""
    yield _figures(side.bench.data / "broadcasts", *detect_broadcasts(side))


def script_seconds(bench: Bench, script: Path) -> list[object]:
    folder, results = bench.data / "broadcasts", bench.work / "script.json"

    def measure() -> float:
        before = os.times()
        subprocess.run([sys.executable, script, folder, results], check=True, capture_output=True)
        return sum(os.times()[2:4]) - sum(before[2:4])

    return _figures(folder, results, cached(bench.work, "script.cost", measure))


def no_list(side: Side) -> Rows:
    """True seconds | False seconds | Share that is false"""
    folder = side.bench.data / "broadcasts"
    results, _ = side.run("no-list.json", "detect", folder)
    _, found, false = count_seconds(folder, appearances_in(results)).sum(axis=0)
    yield [f"{found:.1f}", f"{false:.1f}", f"{false / (found + false):.1%}"]


def older_clips(side: Side) -> Rows:
    """Clip | CPU seconds | Appearances"""
    for clip, brands in CLIPS.items():
        video = side.bench.data / f"clips/{clip}.mp4"
        file, cpu_seconds = _detect(side, clip, video, ",".join(brands))
        totals = logocli.totals_by_brand(logocli.read_results(file).photos)
        spans = (
            f"{brand} {span.start:.2f} to {span.end:.2f}"
            for brand in brands
            for span in totals.get(brand, logocli.Totals()).appearances
        )
        yield [clip, f"{cpu_seconds:.0f}", ", ".join(spans)]


def second_question(side: Side) -> Rows:
    """Minutes | First question, CPU seconds | Second question, seconds | Its CPU seconds"""
    folder = side.bench.data / "broadcasts"
    match = long_videos.joined_clips(folder, side.bench.work / "match.mp4", 90)
    _, first = _detect(side, "match", match, folder / "sponsors.txt")
    fewer = [brand.name for brand in logocli.read_brands(folder / "sponsors.txt")][5:]
    _, cost = side.run("match-again.json", "detect", match, "--brands", ",".join([*fewer, "Nike"]))
    yield [90, f"{first:.0f}", f"{cost.seconds:.0f}", f"{cost.cpu_seconds:.0f}"]


def length(side: Side) -> Rows:
    """Minutes | CPU seconds | GB of the largest process | GB of the command and its worker"""
    side.run("warm-endless.json", "detect", PROJECT / "examples/photos/street-01.jpg")
    for minutes in 9, 90:
        clip = long_videos.endless_logos(side.bench.work / f"endless-{minutes}.mp4", minutes)
        _, cost = side.run(f"endless-{minutes}.json", "detect", clip, "--jobs", 1)
        sizes = f"{cost.largest_gigabytes:.2f}", f"{cost.peak_gigabytes:.2f}"
        yield [minutes, f"{cost.cpu_seconds:.0f}", *sizes]


def main() -> None:
    steps: list[Callable[[Side], Rows]] = [seconds, no_list, older_clips, second_question, length]
    names = [step.__name__ for step in steps]
    parser = make_parser(__doc__)
    parser.add_argument("--script", type=Path, help="a peer that writes appearances as we do")
    parser.add_argument("--releases", nargs="*", default=["402d9b1"], help="commits, or none")
    parser.add_argument("--only", nargs="*", choices=names, default=names)
    arguments = parser.parse_args()
    bench = Bench(arguments.data, arguments.work)
    sides = [Side(bench, Checkout(bench.work, commit)) for commit in (None, *arguments.releases)]
    for step in (step for step in steps if step.__name__ in arguments.only):
        # A release would need half a day for each long video.
        measured = sides[:1] if step in (second_question, length) else sides
        rows = [[side.title, *row] for side in measured for row in step(side)]
        if step is seconds and arguments.script:
            rows.append([arguments.script.name, *script_seconds(bench, arguments.script)])
        print_table(step.__name__, ["Code", *str(step.__doc__).split(" | ")], rows)


if __name__ == "__main__":
    main()
