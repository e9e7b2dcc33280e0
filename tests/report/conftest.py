import json
import shutil

import pytest
from playwright.sync_api import sync_playwright

from support import write_toy_folder

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


# Playwright runs an event loop while it lives, so it must not outlast these tests.
@pytest.fixture(scope="module")
def browser():
    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    if not (program := next(found, None)):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET)


@pytest.fixture
def visit(browser):
    """Open a page from disk, offline. A script error or a request to a network fails the test."""
    faults, contexts = [], []

    def open_page(path, tab="", width=1280, beside=None):
        size = {"width": width, "height": 800}
        contexts.append(beside.context if beside else browser.new_context(viewport=size))
        contexts[-1].set_offline(True)
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        page.on("pageerror", faults.append)
        page.on("request", lambda one: one.url.startswith("http") and faults.append(one.url))
        page.goto(f"{path.as_uri()}#{tab}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def write_found(tmp_path):
    """Write results for `photos`, given as {file name: (brand, x, y, width, height, score)}.

    A score under 0.5 makes a candidate. The photos are drawn too, unless they exist.
    """

    def write(photos, name="detections.json", **more):
        root = tmp_path / "photos"
        if not root.exists():
            write_toy_folder(root, {photo: [] for photo in photos})
        brands = list(dict.fromkeys(row[0] for rows in photos.values() for row in rows))
        entries = [
            {"image_id": number, "category_id": brands.index(brand), "bbox": box, "score": score}
            for number, rows in enumerate(photos.values())
            for brand, *box, score in rows
        ]
        document = {
            "info": {"root": str(root), "kind": "detections"},
            "images": [
                {"id": number, "file_name": photo, "width": 160, "height": 120}
                for number, photo in enumerate(photos)
            ],
            "categories": [{"id": number, "name": brand} for number, brand in enumerate(brands)],
            "annotations": [entry for entry in entries if entry["score"] >= 0.5],
            "candidates": [entry for entry in entries if entry["score"] < 0.5],
        }
        (tmp_path / name).write_text(json.dumps(document | more))
        return tmp_path / name

    return write
