"""Time and memory of `detect` and `eval` on 10,000 and 100,000 small drawn photos.

The tests' toy method does almost no work, so this measures everything around a method.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from common import STORE_VARIABLE, cached, print_table

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support import COLOURS, COMMAND, cli_environment, write_toy_folder

_PHOTOS_IN_A_FOLDER = 1000


def draw_photos(folder: Path, count: int) -> int:
    """Draw one folder of photos and copy it; label them all in one COCO file."""
    brands = list(COLOURS)
    photos = {
        f"{n:03}.png": [(brands[n % 3], 5 + n % 100, 5 + n // 15, 44, 36)]
        for n in range(_PHOTOS_IN_A_FOLDER)
    }
    first = write_toy_folder(folder / "000", photos)
    document = json.loads((first / "annotations.json").read_text())
    (first / "annotations.json").unlink()
    images: list[dict[str, Any]] = []
    annotations = []
    for copy in range(count // _PHOTOS_IN_A_FOLDER):
        if copy:
            shutil.copytree(first, folder / f"{copy:03}", dirs_exist_ok=True)
        for image, box in zip(document["images"], document["annotations"], strict=True):
            number = len(images) + 1
            images.append(image | {"id": number, "file_name": f"{copy:03}/{image['file_name']}"})
            annotations.append(box | {"id": number, "image_id": number})
    labels = document | {"images": images, "annotations": annotations}
    (folder / "annotations.json").write_text(json.dumps(labels))
    return len(images)


def measure(work: Path, *arguments: object) -> dict[str, float]:
    """Run a command; return its seconds, and the most memory that its own process held."""
    start = time.perf_counter()
    peak = 0
    command = [*COMMAND, *map(str, arguments)]
    process = psutil.Popen(command, cwd=work, env=cli_environment(), stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    if process.returncode:
        raise SystemExit(f"{command} failed")
    return {"seconds": time.perf_counter() - start, "megabytes": peak / 1e6}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=Path("build/benchmarks"))
    parser.add_argument("--counts", type=int, nargs="+", default=[10_000, 100_000])
    arguments = parser.parse_args()
    work = arguments.work.absolute() / "scale"
    os.environ[STORE_VARIABLE] = str(work / "store")
    if not (work / "toy.model").exists():
        photos = {
            f"{n}.png": [(brand, 20, 15 + n, 44, 36)] for n, brand in enumerate([*COLOURS] * 4)
        }
        write_toy_folder(work / "train", photos)
        measure(work, "train", "train", "--method", "toy", "-o", "toy.model")

    rows = []
    for count in arguments.counts:
        folder, results, scores = f"photos-{count}", f"found-{count}.json", f"scores-{count}.json"
        cached(work, f"draw-{count}", partial(draw_photos, work / folder, count))
        detect = "detect", folder, "--model", "toy.model", "--jobs", 2, "-o", results
        commands = {
            "`detect`": (*detect, "--fresh"),
            "`detect` again": detect,
            "`eval`": ("eval", "--gt", folder, "--pred", results, "--json", scores),
        }
        for number, (title, command) in enumerate(commands.items()):
            used = cached(work, f"step-{number}-{count}", partial(measure, work, *command))
            seconds, each = f"{used['seconds']:.1f}", f"{1000 * used['seconds'] / count:.2f}"
            rows.append((title, f"{count:,}", seconds, each, f"{used['megabytes']:.0f}"))
        if (score := json.loads((work / scores).read_text())["map"]) < 0.9999:
            raise SystemExit(f"The mAP on {count} photos is {score}, not 1.")
    headers = ["Command", "Photos", "Seconds", "ms a photo", "Main process, MB"]
    print_table("Large folders", headers, sorted(rows, key=lambda row: row[0].strip("`")))


if __name__ == "__main__":
    main()
