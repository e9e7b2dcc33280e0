"""The review app: what its first 60 cards mend in real broadcasts, and its speed on a match."""

import json
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

import numpy as np
import openpyxl
from playwright.sync_api import sync_playwright

import logocli
import long_videos
from beside_release import Side
from broadcasts import count_seconds, detect_broadcasts, timelines, true_times
from checkouts import Checkout
from common import make_parser, print_table
from deep_bench import Bench
from synthetic_match import write_match

_CARDS, _ROUNDS = 60, 9
# From the key to the frame in which the new totals and cards are drawn, in milliseconds.
_TIMER = """async (key) => {
    const acted = new Promise((done) => document.addEventListener("acted", done, {once: true}));
    const start = performance.now();
    document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
    await acted;
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - start;
}"""


@contextmanager
def running(results: Path) -> Iterator[str]:
    """Yield the address of the real command."""
    command = [sys.executable, "-m", "logocli", "review", str(results), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.terminate()


def ask(url: str, body: object = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    with urlopen(Request(url, data, {"Content-Type": "application/json"})) as response:
        return json.load(response)


def correct(url: str, folder: Path) -> None:
    """Go through the first cards as a script that knows only when each sponsor is on screen.

    It cannot see, so it names an unknown logo only as the card itself suggests.
    """
    clear, doubtful = true_times(folder)
    for _ in range(_CARDS):
        (card,) = ask(f"{url}cards?limit=1")["cards"]
        tiles = ask(f"{url}cards/{card['key']}?limit=10000")["tiles"]
        is_unknown = card["brand"] == logocli.UNKNOWN
        brand = card["suggestion"] if is_unknown else card["brand"]
        shown = timelines((tile["file"], brand, *tile["span"]) for tile in tiles)
        true = sum((moments & (clear[key] | doubtful[key])).sum() for key, moments in shown.items())
        is_right = bool(2 * true > sum(moments.sum() for moments in shown.values()))
        verdict = ({"brand": brand} if is_right else {}) if is_unknown else {"wrong": not is_right}
        ask(f"{url}decide", {"card": card["key"]} | verdict)


def mending(side: Side) -> Iterator[list[object]]:
    folder, results = side.bench.data / "broadcasts", side.bench.work / "reviewed.json"
    shutil.copy(detect_broadcasts(side)[0], results)
    results.with_suffix(".marks.jsonl").unlink(missing_ok=True)
    for title in "Before", f"After {_CARDS} cards":
        if title != "Before":
            with running(results) as url:
                correct(url, folder)
        book = logocli.report(results, side.bench.work / f"{time.time_ns()}.xlsx").output
        _, *rows = openpyxl.load_workbook(book)["Appearances"].values
        book.unlink()
        spans = (
            (clip, brand, a.total_seconds(), b.total_seconds()) for brand, clip, a, b, *_ in rows
        )
        clear, found, false = count_seconds(folder, spans).sum(axis=0)
        yield [title, f"{clear - found:.1f}", f"{false:.1f}"]


def speed(results: Path) -> Iterator[list[object]]:
    marks = results.with_suffix(".marks.jsonl")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        openings, actions = [], list[float]()
        for _ in range(3):
            marks.unlink(missing_ok=True)
            page.goto("about:blank")
            start = time.perf_counter()
            with running(results) as url:
                page.goto(url)
                page.wait_for_selector(".review-card")
                openings.append(time.perf_counter() - start)
                actions += [page.evaluate(_TIMER, "ax"[turn % 2]) for turn in range(_ROUNDS)]
    yield ["From the command to the first cards", f"{statistics.median(openings):.2f} s"]
    yield ["A key and its new totals, while pictures load", f"{statistics.median(actions):.0f} ms"]
    yield ["The same, nine times in ten", f"{np.percentile(actions, 90):.0f} ms"]
    start = time.perf_counter()
    page_file = logocli.report(results, results.with_suffix(".html")).output
    yield ["Writing the report", f"{time.perf_counter() - start:.0f} s"]
    yield ["The report", f"{page_file.stat().st_size / 1e6:.1f} MB"]


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--only", choices=["mending", "speed"])
    parser.add_argument("--results", type=Path, help="time a copy of these, and no made-up match")
    arguments = parser.parse_args()
    bench = Bench(arguments.data, arguments.work)
    side = Side(bench, Checkout(bench.work))
    if arguments.only != "speed":
        print_table("broadcasts", ["", "Missed seconds", "False seconds"], list(mending(side)))
    if arguments.only != "mending":
        results = bench.work / "timed.json"
        if arguments.results:
            shutil.copy(arguments.results, results)
        else:
            video = long_videos.joined_clips(
                bench.data / "broadcasts", bench.work / "match.mp4", 90
            )
            write_match(results, video, 90)
        boxes = sum(len(photo.detections) for photo in logocli.read_results(results).photos)
        print_table(f"{boxes:,} detections", ["Step", "Measured"], list(speed(results)))


if __name__ == "__main__":
    main()
