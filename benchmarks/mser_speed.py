"""The speed of the `mser` method and of the command line, each as a ratio to a peer."""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
from threadpoolctl import threadpool_limits

import logocli
from common import cached, make_parser, print_table, timed
from logocli_mser.stable_regions import make_detector, planes_of, smooth

BARE_TYPER = "import typer\ndef main(name: str): ...\ntyper.run(main)"
LOGOCLI = [sys.executable, "-m", "logocli"]


def run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True, capture_output=True)


def one_photo(folder: Path) -> list[float]:
    """Time a whole photo, decoding included, against the filter and MSER calls that it makes."""
    model = logocli.info("mser")
    options = model.parts.proposer.options

    def bare(pixels: logocli.Pixels, planes: list[logocli.Array]) -> None:
        smooth(pixels, options.smoothing)
        for plane in planes:
            largest = round(options.max_share * plane.size)
            detector = make_detector(
                options.delta, options.min_area, largest, options.max_variation
            )
            detector.detectRegions(plane)

    def pair(path: Path) -> tuple[float, float]:
        pixels, _ = logocli.read_photo(path).shrunk(options.size)
        planes = planes_of(smooth(pixels, options.smoothing), grey=False)
        return timed(lambda: model.find(logocli.read_photo(path))), timed(bare, pixels, planes)

    paths = sorted(folder.rglob("*.jpg"))[::8]
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        pair(paths[0])
        return [statistics.mean(times) for times in zip(*map(pair, paths), strict=True)]


def two_jobs(folder: Path) -> list[float]:
    def detect(jobs: int) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            output = Path(scratch, "detections.json")
            run(*LOGOCLI, "detect", folder, "--proposer", "mser", "--jobs", jobs, "-o", output)

    return [timed(detect, jobs) for jobs in (1, 2)]


def help_text() -> list[float]:
    commands = [*LOGOCLI, "--help"], [sys.executable, "-c", BARE_TYPER, "--help"]
    rounds = [[timed(run, *command) for command in commands] for _ in range(15)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def main() -> None:
    arguments = make_parser(__doc__).parse_args()
    folder, work = arguments.data / "shoes" / "test", arguments.work
    pairs = {
        "A whole photo, to its bare OpenCV calls": ("speed-mser", lambda: one_photo(folder)),
        "`--jobs 1`, to `--jobs 2`": ("speed-jobs", lambda: two_jobs(folder)),
        "`--help`, to a bare Typer program's": ("speed-help", help_text),
    }
    rows = []
    for title, (step, measure) in pairs.items():
        first, second = cached(work, step, measure)
        rows.append([title, f"{first:.3g} s", f"{second:.3g} s", f"{first / second:.2f}"])
    print_table("Speed", ["Measure", "First", "Second", "Ratio"], rows)


if __name__ == "__main__":
    main()
