import json
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

import logocli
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
    """Open a page from disk, or an app. A script error or a request elsewhere fails the test."""
    faults, contexts = [], []

    def open_page(place, tab="", width=1280, height=800, beside=None):
        size, url = {"width": width, "height": height}, getattr(place, "url", None)
        contexts.append(beside.context if beside else browser.new_context(viewport=size))
        page = contexts[-1].new_page()
        page.set_default_timeout(30_000)
        page.on("pageerror", faults.append)
        own = url or "file:", "data:"
        page.on("request", lambda one: one.url.startswith(own) or faults.append(one.url))
        page.goto(f"{url or place.as_uri()}#{tab}")
        if url:
            page.wait_for_selector("#view > *")
        return page

    expect.set_options(timeout=20_000)
    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def serve():
    """Start `logocli.review`, until the test ends."""
    with ExitStack() as stack:
        yield lambda results, **options: stack.enter_context(logocli.review(results, **options))


@pytest.fixture
def write_found(tmp_path):
    """Write results for `photos`, given as {file name: (brand, x, y, width, height, score)}.

    A score under 0.5 makes a candidate. A last value, if any, holds further keys. The photos
    are drawn too, unless they exist.
    """

    def write(photos, name="detections.json", **more):
        root = tmp_path / "photos"
        if not root.exists():
            write_toy_folder(root, {photo: [] for photo in photos})
        brands = list(dict.fromkeys(row[0] for rows in photos.values() for row in rows))
        entries = [
            {"image_id": number, "category_id": brands.index(brand), "bbox": box, "score": score}
            | keys
            for number, rows in enumerate(photos.values())
            for brand, box, score, keys in ((x[0], x[1:5], x[5], dict(*x[6:])) for x in rows)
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
