"""The deep method's speed beside the same networks under torch in fp32. Needs transformers."""

import resource
import sys
import time
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import cv2
import loky

import logocli
from common import make_parser, print_table
from deep_peer import with_torch
from logocli import Model, Photo, Regions
from logocli_deep.detector import tiles


@cache
def bundled() -> Model:
    return logocli.info("deep")


def timed(use_torch: bool, job: tuple[Path, Regions | None]) -> tuple[Regions, float]:
    model = bundled()
    photo = logocli.read_photo(job[0])
    if use_torch:
        with_torch(model, photo, job[1])
        return job[1], peak_memory()
    (extraction,) = logocli.extract(model.parts, [photo])
    model.decide(model.rank(extraction))
    return extraction.regions, peak_memory()


def peak_memory() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e9 if sys.platform == "darwin" else 1e6)


def run(use_torch: bool, jobs: list) -> tuple[float, float, list[Regions]]:
    """Return photos a second over all cores once the workers are warm, GB a worker, and regions."""
    task, workers = partial(timed, use_torch), logocli.thread_count()
    one_thread = dict.fromkeys(["LOGOCLI_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    with loky.ProcessPoolExecutor(workers, env=one_thread) as pool:
        list(pool.map(task, jobs[: 2 * workers]))
        started = time.perf_counter()
        regions, memory = zip(*pool.map(task, jobs), strict=True)
        return len(jobs) / (time.perf_counter() - started), max(memory), regions


def brand_counts(model: Model, photo: Photo) -> list[list[object]]:
    (extraction,) = logocli.extract(model.parts, [photo])
    rows = []
    for count in (5, 500):
        looking = model.looking_for(model.brands[:count])
        looking.rank(extraction)
        started = time.perf_counter()
        for _ in range(10):
            looking.rank(extraction)
        rows.append([count, f"{(time.perf_counter() - started) * 100:.0f}"])
    return rows


def large_photo(model: Model, photo: Photo) -> list[list[object]]:
    large, proposer = Photo(cv2.resize(photo.pixels, (4000, 3000))), model.parts.proposer
    rows = []
    for smallest in (0, 80, 40):
        options = proposer.options.model_copy(update={"smallest": smallest})
        parts = replace(model.parts, proposer=proposer.rebuilt(options, proposer.state()))
        views = sum(len(level.windows) for level in tiles.plan(4000, 3000, options.size, smallest))
        started = time.perf_counter()
        replace(model, parts=parts).find(Photo(large.pixels))
        rows.append([smallest, views, f"{time.perf_counter() - started:.1f}"])
    return rows


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--photos", type=int, default=24)
    arguments = parser.parse_args()
    files = sorted((arguments.data / "flickr32/val").rglob("*.jpg"))
    files = files[:: len(files) // arguments.photos][: arguments.photos]
    model = bundled()
    model.prepare()
    rate, memory, regions = run(False, [(file, None) for file in files])
    peer_rate, peer_memory, _ = run(True, list(zip(files, regions, strict=True)))
    rows = [
        ["`deep`, whole pipeline", f"{rate:.2f}", f"{rate / peer_rate:.2f}", f"{memory:.2f}"],
        ["torch fp32, DINOv2 and SigLIP alone", f"{peer_rate:.2f}", "1", f"{peer_memory:.2f}"],
    ]
    print_table(f"{len(files)} photos", ["", "Photos a second", "Ratio", "GB a worker"], rows)
    photo = logocli.read_photo(files[0])
    print_table("Naming one photo's regions", ["Brands", "ms"], brand_counts(model, photo))
    print_table("12 megapixels", ["`deep.smallest`", "Views", "Seconds"], large_photo(model, photo))


if __name__ == "__main__":
    import deep_speed  # Workers find the functions by this name.

    deep_speed.main()
