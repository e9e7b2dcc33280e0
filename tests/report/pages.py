"""Using the review and the reports as a reviewer does, and as a script can."""

import json
from urllib.request import Request, urlopen

import av
import cv2
import numpy as np
from playwright.sync_api import expect

import logocli
from support import COLOURS, detections_in, toy_pixels


def ask(app, path, body=None, tab="script"):
    data = None if body is None else json.dumps(body).encode()
    request = Request(app.url + path, data, {"Content-Type": "application/json", "Tab": tab})
    with urlopen(request) as response:
        return json.load(response)


def decide(app, search, **verdict):
    """Pass a verdict on the first open card that a search finds."""
    card = ask(app, f"cards?search={search}")["cards"][0]
    return ask(app, "decide", {"card": card["key"], **verdict})


def amounts(app):
    return {row["brand"]: row["amount"] for row in ask(app, "summary")["totals"]}


def converted(results, **options):
    output = results.with_name("converted.json")
    output.unlink(missing_ok=True)
    logocli.convert(results, output, to="coco", **options)
    return detections_in(output)


def looking_like(number):
    """Return the keys of a logo that looks like those with the same number, and like no other."""
    return {"appearance_hash": np.random.default_rng(number).bytes(32).hex()}


def write_blank_video(path, seconds):
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 1, {"preset": "ultrafast", "threads": "1"})
        stream.width, stream.height = 160, 120
        for _ in range(seconds):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(toy_pixels([]), "rgb24")))
        container.mux(stream.encode())


def write_match(path):
    """Write 9 s of a pan, with cuts at 2.4 s and 7 s. Return where a grey sign is at each time.

    Ruby and Moss are in the first and last shots. The sign, which no model finds, is between.
    """

    def wall(seed):
        greys = np.random.default_rng(seed).integers(50, 200, (9, 32), np.uint8)
        return np.dstack([cv2.resize(greys, (640, 180), interpolation=cv2.INTER_CUBIC)] * 3)

    boards, other = wall(0), wall(1)
    for brand, y in ("Ruby", 20), ("Moss", 110):
        boards[y : y + 40, 200:260] = COLOURS[brand]
        cv2.putText(
            boards, brand[:3], (206, y + 28), 0, 0.7, np.add(COLOURS[brand], 35).tolist(), 2
        )
    other[60:100, 220:280] = 245
    cv2.putText(other, "ZEL", (228, 88), 0, 0.7, (10, 10, 10), 2)
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 25, {"preset": "ultrafast", "threads": "1"})
        stream.width, stream.height = 320, 180
        for number in range(225):
            pixels = (other if 60 <= number < 175 else boards)[:, number * 4 // 5 :][:, :320]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels.copy(), "rgb24")))
        container.mux(stream.encode())
    return lambda time: (220 - round(20 * time), 60, 60, 40)


def open_picture(page, name):
    page.get_by_role("link", name="Pictures").click()
    page.locator(".photo", has_text=name).click()
    expect(page.locator("#viewer")).to_be_visible()
    expect(page.locator("#confirm")).to_be_enabled()


def said(page, text):
    expect(page.locator(".status-bar .status")).to_contain_text(text)


def press(page, key, then):
    """Press a key, and wait for the page to say `then`."""
    page.keyboard.press(key)
    said(page, then)


def name(page, brand):
    page.wait_for_selector("#naming[open]")
    page.keyboard.type(f"{brand}\n")


def expect_totals(page, *rows):
    expect(page.locator("#totals tr > :not(:last-child)")).to_have_text(
        [cell for row in rows for cell in row.split(": ")]
    )


def drag(page, start, end, width=160):
    """Points are in the pixels of a picture of this width."""
    expect(page.locator("#confirm")).to_be_enabled()
    stage = page.locator("#stage").bounding_box()
    for point, act in (start, page.mouse.down), (end, page.mouse.up):
        x, y = (value * stage["width"] / width for value in point)
        page.mouse.move(stage["x"] + x, stage["y"] + y)
        act()


def draw(page, box, brand, picture_width=160):
    x, y, width, height = box
    drag(page, (x + width, y + height), (x, y), picture_width)
    name(page, brand)


def ranking(page, *titles):
    """Return each row of the table of brands: the name, then the figures under these titles."""
    return [
        " ".join(
            [
                row.locator("th").inner_text().strip(),
                *(row.locator(f"[data-title='{title}']").text_content() for title in titles),
            ]
        )
        for row in page.locator("#ranking tbody tr").all()
    ]
