"""Take the screenshots of the manual, from drawn photos and the example plugin's real output.

PYTHONPATH=examples:examples/plugin/src python benchmarks/report_screenshots.py
"""

import shutil
from pathlib import Path

import cv2
import numpy as np
from playwright.sync_api import sync_playwright

import logocli
import logocli_outlines
from common import temporary_store
from draw_examples import MARKS, draw_photo, write_folder

REPOSITORY = Path(__file__).parents[1]
WORK = REPOSITORY / "build" / "screenshots"
SIZE = 640, 420


def scenes(count: int, seed: int) -> list[list[str]]:
    rng = np.random.default_rng(seed)
    shown = rng.random((count, len(MARKS))) < (0.5, 0.3, 0.7)
    return [rng.permutation(np.array(list(MARKS))[row]).tolist() for row in shown]


def write_video(path: Path) -> None:
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), 1, SIZE)
    for number, brands in enumerate(scenes(16, seed=5)):
        frame = np.asarray(draw_photo(brands, number, SIZE)[0])[..., ::-1].copy()
        for _ in range(2 + number * 3 % 5):
            video.write(frame)
    video.release()


def write_pages() -> None:
    registry = logocli.Registry()
    registry.add(logocli_outlines, "logocli-outlines")
    model = logocli.train(REPOSITORY / "examples/train", method="outlines", registry=registry).model
    streets = write_folder(WORK / "streets", scenes(30, seed=1), seed=300)
    write_video(streets / "parade.mp4")
    logocli.detect(streets, WORK / "found.json", model=model, fps=1, registry=registry)
    logocli.report(WORK / "found.json", WORK / "report.html", title="Spring parade")

    # Logos this small are hard enough for an option to matter.
    small = write_folder(WORK / "distant-streets", scenes(60, seed=2), seed=400, size=(200, 130))
    files = {WORK / "before.json": 20, WORK / "after.json": 10}
    for path, smallest in files.items():
        settings = {"outlines": {"smallest": smallest}}
        logocli.detect(small, path, model=model, settings=settings, registry=registry)
    logocli.evaluate_each(small, files, report=WORK / "eval.html")


@temporary_store()
def main() -> None:
    write_pages()
    with sync_playwright() as playwright, logocli.review(WORK / "found.json") as app:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name, address, height in (
            ("report-overview.png", f"{WORK.as_uri()}/report.html", 1000),
            ("report-accuracy.png", f"{WORK.as_uri()}/eval.html", 900),
            ("review-cards.png", app.url, 620),
            ("review-picture.jpg", f"{app.url}#pictures", 620),
        ):
            page = browser.new_page(viewport={"width": 1180, "height": height})
            page.goto(address)
            if name == "review-picture.jpg":
                page.locator(".photo", has=page.locator(".box").nth(2)).first.click()
            page.wait_for_timeout(3000)  # Pictures are decoded on demand.
            page.screenshot(path=REPOSITORY / "docs/images" / name)


if __name__ == "__main__":
    main()
