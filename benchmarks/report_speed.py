"""Measure `logocli report` on 50,000 detections: writing the page, and using it in Chromium.

The results are made up, over links to real photos. Writing is set against decoding those photos.
"""

import json
import shutil
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

import logocli
from common import make_parser, print_table

BRANDS = 200
# Each action runs in the page, and is timed until the next frame has been drawn.
ACTIONS = {
    "Move the slider, on the overview": ("overview", "input('score', 0.4 + 0.01 * round)"),
    "Move the slider, on the crops": ("logos", "input('score', 0.4 + 0.01 * round)"),
    "Search": ("logos", "input('brand-search', 'brand ' + round)"),
    "Mark a crop wrong": ("logos", "press('.tile', 'x')"),
    "Open a photo": ("logos", "document.querySelector('.tile').click()"),
}
TIMER = """async (round) => {
    const input = (id, value) => Object.assign(document.getElementById(id), {value})
        .dispatchEvent(new Event('input'));
    const press = (where, key) => document.querySelector(where)
        .dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true}));
    const start = performance.now();
    ACTION;
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - start;
}"""


def write_results(folder: Path, sources: list[Path], photos: int, detections: int) -> Path:
    """Write `detections` and as many candidates, spread over links to the 640 by 640 sources."""
    rng = np.random.default_rng(0)
    names = [f"{number:06}.jpg" for number in range(photos)]
    for number, name in enumerate(names):
        (folder / name).symlink_to(sources[number % len(sources)].resolve())

    def entries(low: float, high: float) -> list[dict[str, object]]:
        return [
            {
                "image_id": number % photos,
                "category_id": int(BRANDS * rng.random() ** 3),
                "bbox": rng.uniform((0, 0, 20, 20), (440, 440, 200, 200)).round(2).tolist(),
                "score": round(rng.uniform(low, high), 4),
            }
            for number in range(detections)
        ]

    size = {"width": 640, "height": 640}
    document = {
        "info": {"root": str(folder)},
        "images": [{"id": n, "file_name": name, **size} for n, name in enumerate(names)],
        "categories": [{"id": number, "name": f"Brand {number}"} for number in range(BRANDS)],
        "annotations": entries(0.5, 1),
        "candidates": entries(0.05, 0.5),
    }
    (folder / "detections.json").write_text(json.dumps(document))
    return folder / "detections.json"


def seconds_to_open(page: Page, address: str) -> float:
    page.goto("about:blank")
    start = time.perf_counter()
    page.goto(address)
    page.wait_for_selector("#view .card")
    return time.perf_counter() - start


def use_page(path: Path) -> list[tuple[str, str]]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        opening = statistics.median(seconds_to_open(page, path.as_uri()) for _ in range(3))
        rows = [("Open the page", f"{opening:.2f} s")]
        for title, (tab, action) in ACTIONS.items():
            seconds_to_open(page, f"{path.as_uri()}#{tab}")
            times = []
            for turn in range(7):
                times.append(page.evaluate(TIMER.replace("ACTION", action), turn))
                page.keyboard.press("Escape")
            rows.append((title, f"{statistics.median(times):.0f} ms"))
    return rows


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--photos", type=int, default=5000)
    parser.add_argument("--detections", type=int, default=50_000)
    arguments = parser.parse_args()
    sources = list(map(Path, logocli.read_dataset([arguments.data / "flickr32" / "val"]).paths))
    with tempfile.TemporaryDirectory() as folder:
        results = write_results(Path(folder), sources, arguments.photos, arguments.detections)
        start = time.perf_counter()
        for source in sources:
            logocli.read_photo(source)
        decoding = (time.perf_counter() - start) * arguments.photos / len(sources)
        start = time.perf_counter()
        written = logocli.report(results, Path(folder, "report.html"), jobs=2, inside_megabytes=0)
        writing = time.perf_counter() - start
        assert written.pictures
        pictures = sum(file.stat().st_size for file in written.pictures.iterdir())
        rows = [
            ("Write, with two workers", f"{writing:.0f} s"),
            (
                "The same, over decoding each photo in one process",
                f"{writing / decoding:.1f} times",
            ),
            ("The page", f"{written.output.stat().st_size / 1e6:.1f} MB"),
            ("Its folder of pictures", f"{pictures / 1e6:.0f} MB"),
            *use_page(written.output),
        ]
    title = f"{arguments.detections:,} detections in {arguments.photos:,} photos"
    print_table(title, ["Step", "Measured"], rows)


if __name__ == "__main__":
    main()
