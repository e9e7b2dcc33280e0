"""Using a report's page as a reviewer does."""

from playwright.sync_api import expect

from support import detections_in


def open_photo(page, name):
    page.get_by_role("link", name="Photos").click()
    page.locator(".photo", has_text=name).click()


def press(page, *keys):
    for key in keys:
        if key == "c":
            expect(page.locator("#confirm")).to_be_enabled()
        page.keyboard.press(key)
        if key == "Escape":
            expect(page.locator("#viewer")).to_be_hidden()


def drag(page, start, end):
    """Points are in the pixels of a photo 160 wide."""
    expect(page.locator("#confirm")).to_be_enabled()
    stage = page.locator("#stage").bounding_box()
    for point, act in (start, page.mouse.down), (end, page.mouse.up):
        x, y = (value * stage["width"] / 160 for value in point)
        page.mouse.move(stage["x"] + x, stage["y"] + y)
        act()


def draw(page, box, brand):
    x, y, width, height = box
    drag(page, (x + width, y + height), (x, y))
    page.keyboard.type(f"{brand}\n")


def download(page, button, path):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    started.value.save_as(path)
    return path


def labels(page, folder):
    return detections_in(download(page, "Download labels", folder / "labels.json"))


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
