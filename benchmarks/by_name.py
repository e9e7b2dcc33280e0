"""How well the default method finds brands by name: new brands, broadcasts, prose, and its time.

Every row has the default options. Each photo passes through the networks once; see --work.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import logocli
from common import cached, make_parser, print_table
from deep_bench import SETS, Bench
from prose_pages import draw_pages

ROOT = Path(__file__).resolve().parents[1]
RELEASE = "95dd7c3"
_TIMED_PHOTOS = 60


def accuracy(bench: Bench, sets: list[str]) -> None:
    rows = []
    for labels in sets:
        scores = bench.score(labels, "by-name", SETS[labels], brands=bench.brands(labels)).overall
        shares = (
            scores.placement_precision,
            scores.placement_recall,
            scores.precision,
            scores.recall,
        )
        rows.append([labels, scores.logos, *(f"{s:.1%}" for s in shares), f"{scores.map50:.3f}"])
    measures = ["Placement precision", "Placement recall", "Precision", "Recall", "mAP@0.5"]
    print_table("By name", ["Set", "Logos", *measures], rows)


def proposals(bench: Bench) -> None:
    photos, output = bench.data / "squash/test", bench.work / "proposals.json"
    logocli.propose(photos, output, proposer="deep", progress=True)
    evaluation = logocli.evaluate(photos, output)
    regions = evaluation.overall.detections / evaluation.photos
    row = ["squash/test", f"{evaluation.overall.coverage:.1%}", f"{regions:.0f}"]
    print_table("Proposals", ["Set", "Labels proposed at IoU 0.5", "Regions a frame"], [row])


def false_alarms(bench: Bench) -> None:
    pages = draw_pages(bench.work / "prose", bench.bundled.brands, 50)
    rows = [
        [title, f"{bench.named_share(photos, 'all'):.0%}"]
        for title, photos in (("no-logo/val", "no-logo/val"), ("50 pages of prose", pages))
    ]
    print_table("All bundled brands", ["Set", "Pictures with a brand"], rows)


def score_bar(bench: Bench) -> None:
    found = bench.detect("clips/batting.mp4", "by-name", brands=["Toyota", "Marsh"]).found
    rows = [[name, found[name].seconds if name in found else 0] for name in ("Toyota", "Marsh")]
    print_table("clips/batting.mp4", ["Brand", "Seconds"], rows)


def speed(bench: Bench) -> None:
    """Time the whole command, without the store, in turns with release 0.1.0 from git."""
    files = sorted((bench.data / "flickr32/val").glob("*.jpg"))
    files = files[:: len(files) // _TIMED_PHOTOS]

    def turns() -> Iterator[list[float]]:
        with tempfile.TemporaryDirectory() as folder:
            archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
            subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
            for photos in files[:1], files[::2], files[1::2]:
                yield [_timed(source, photos, bench) for source in (Path(folder), ROOT)]

    # The first turn only warms the caches.
    _, *timed = cached(bench.work, "by-name-speed", lambda: list(turns()))
    release, now = map(sum, zip(*timed, strict=True))
    row = [f"{release:.0f} s", f"{now:.0f} s", f"{now / release:.2f}"]
    print_table(f"{len(files)} photos of flickr32/val", ["Release 0.1.0", "Now", "Ratio"], [row])


def _timed(source: Path, photos: list[Path], bench: Bench) -> float:
    brands = ",".join(bench.brands("flickr32/val"))
    command = [sys.executable, "-m", "logocli", "detect", *photos, "--brands", brands, "--fresh"]
    environment = os.environ | {"PYTHONPATH": f"{source}{os.pathsep}{source / 'plugins'}"}
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
        return time.perf_counter() - started


def main() -> None:
    steps = {step.__name__: step for step in (proposals, false_alarms, score_bar, speed)}
    parser = make_parser(__doc__)
    parser.add_argument("--only", nargs="*", choices=[*SETS, *steps], default=[*SETS, *steps])
    arguments = parser.parse_args()
    bench = Bench(arguments.data, arguments.work)
    if sets := [name for name in arguments.only if name in SETS]:
        accuracy(bench, sets)
    for name in arguments.only:
        if name in steps:
            steps[name](bench)


if __name__ == "__main__":
    main()
