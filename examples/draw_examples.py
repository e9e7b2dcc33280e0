"""Draw the example photos: three invented brands on street signs.

python examples/draw_examples.py
"""

import json
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFilter

Colour = tuple[int, int, int]
Box = tuple[int, int, int, int]

MARK_SIZE = 240
INKS = [(200, 30, 40), (20, 60, 150), (20, 20, 25), (10, 100, 60), (110, 30, 130)]
GROUNDS = [(245, 243, 235), (250, 220, 90), (215, 232, 245), (235, 235, 235), (250, 205, 175)]


def _voltano(pen: ImageDraw.ImageDraw, ink: Colour) -> None:
    """A bolt through a ring."""
    pen.ellipse((20, 20, 220, 220), outline=ink, width=24)
    pen.polygon([(165, 0), (62, 138), (112, 138), (78, 240), (182, 98), (130, 98)], fill=ink)


def _peakline(pen: ImageDraw.ImageDraw, ink: Colour) -> None:
    """Two peaks above a bar."""
    pen.polygon([(0, 165), (88, 35), (135, 108), (170, 68), (240, 165)], fill=ink)
    pen.rectangle((0, 182, 240, 205), fill=ink)


def _quillfin(pen: ImageDraw.ImageDraw, ink: Colour) -> None:
    """A fish."""
    pen.ellipse((0, 62, 180, 178), fill=ink)
    pen.polygon([(150, 120), (240, 55), (215, 120), (240, 185)], fill=ink)
    pen.polygon([(60, 72), (125, 28), (130, 76)], fill=ink)
    pen.ellipse((32, 96, 60, 124), fill=(0, 0, 0, 0))


MARKS: dict[str, Callable[[ImageDraw.ImageDraw, Colour], None]] = {
    "Peakline": _peakline,
    "Quillfin": _quillfin,
    "Voltano": _voltano,
}


def draw_mark(brand: str, ink: Colour = (20, 20, 25)) -> Image.Image:
    """Return a brand's artwork, on a transparent ground."""
    mark = Image.new("RGBA", (MARK_SIZE, MARK_SIZE))
    MARKS[brand](ImageDraw.Draw(mark), ink)
    return mark.crop(mark.getbbox())


def draw_street(rng: np.random.Generator, width: int, height: int) -> Image.Image:
    """Return a street of houses and trees, without a logo."""
    shade = np.linspace(0, 1, height)[:, None, None]
    sky = (1 - shade) * rng.uniform((90, 140, 200), (150, 190, 245)) + shade * 240
    street = Image.fromarray(np.broadcast_to(sky, (height, width, 3)).astype(np.uint8))
    pen, kerb, left = ImageDraw.Draw(street), int(height * 0.86), -20
    while left < width:
        right, top = left + int(rng.integers(70, 150)), int(height * rng.uniform(0.12, 0.5))
        wall = tuple(int(value) for value in rng.integers(95, 175) + rng.integers(-22, 23, 3))
        pen.rectangle((left, top, right, kerb), fill=wall)
        for y in range(top + 14, kerb - 30, int(rng.integers(34, 50))):
            for x in range(left + 12, right - 24, 30):
                glass = (235, 220, 160) if rng.random() < 0.2 else (60, 75, 95)
                pen.rectangle((x, y, x + 15, y + 21), fill=glass)
        left = right + int(rng.integers(0, 25))
    pen.rectangle((0, kerb, width, height), fill=(85, 85, 90))
    for x in rng.integers(0, width, 3).tolist():
        crown = int(rng.integers(22, 40))
        pen.rectangle((x - 4, kerb - 50, x + 4, kerb + 6), fill=(85, 60, 40))
        pen.ellipse((x - crown, kerb - 40 - 2 * crown, x + crown, kerb - 40), fill=(65, 120, 60))
    return street


def draw_photo(
    brands: list[str], seed: int, size: tuple[int, int] = (640, 420)
) -> tuple[Image.Image, list[Box]]:
    """Return a street with one sign for each brand, and each logo's corners."""
    rng = np.random.default_rng(seed)
    width, height = size
    photo, boxes = draw_street(rng, width, height), []
    for slot, brand in enumerate(brands):
        room = min(width / len(brands), height * 0.8)
        mark = draw_mark(brand, INKS[rng.integers(len(INKS))])
        mark = mark.rotate(rng.uniform(-10, 10), Image.Resampling.BICUBIC, expand=True)
        scale = room * rng.uniform(0.28, 0.52) / max(mark.size)
        shape = round(mark.width * scale), round(mark.height * scale * rng.uniform(0.9, 1.1))
        mark = mark.resize(shape, Image.Resampling.LANCZOS)
        mark = mark.crop(mark.getchannel("A").point(lambda alpha: alpha > 60).getbbox())
        x = int(width * (slot + rng.uniform(0.42, 0.58)) / len(brands) - mark.width / 2)
        y = int(height * rng.uniform(0.35, 0.55) - mark.height / 2)
        box = (x, y, x + mark.width, y + mark.height)
        _draw_sign(photo, box, GROUNDS[rng.integers(len(GROUNDS))])
        photo.paste(mark, (x, y), mark)
        boxes.append(box)
    pixels = np.asarray(photo.filter(ImageFilter.GaussianBlur(0.6)), np.float32)
    light = cv2.resize(rng.uniform(0.85, 1.05, (3, 3)), size, interpolation=cv2.INTER_CUBIC)
    pixels = pixels * light[..., None] + rng.normal(0, 1.5, pixels.shape)
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8)), boxes


def _draw_sign(photo: Image.Image, box: Box, ground: Colour) -> None:
    pen, margin = ImageDraw.Draw(photo), 0.28 * (box[2] - box[0])
    middle = (box[0] + box[2]) / 2
    pen.rectangle((middle - 4, box[3], middle + 4, photo.height * 0.93), fill=(50, 50, 55))
    board = (box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin)
    pen.rounded_rectangle(board, 6, fill=ground, outline=(50, 50, 55), width=3)


def write_folder(
    folder: Path, scenes: list[list[str]], seed: int, size: tuple[int, int] = (640, 420)
) -> Path:
    """Draw one photo for each list of brands, and their COCO `annotations.json`."""
    folder.mkdir(parents=True, exist_ok=True)
    numbers = {brand: number for number, brand in enumerate(MARKS, 1)}
    images, annotations = [], []
    for image_id, brands in enumerate(scenes, 1):
        photo, boxes = draw_photo(brands, seed + image_id, size)
        name = f"street-{image_id:02}.jpg"
        photo.save(folder / name, quality=85)
        images.append({"id": image_id, "file_name": name, "width": size[0], "height": size[1]})
        for brand, (left, top, right, bottom) in zip(brands, boxes, strict=True):
            annotations.append(
                {
                    "id": len(annotations) + 1,
                    "image_id": image_id,
                    "category_id": numbers[brand],
                    "bbox": [left, top, right - left, bottom - top],
                    "area": (right - left) * (bottom - top),
                    "iscrowd": 0,
                }
            )
    document = {
        "info": {"description": "Drawn photos of invented brands"},
        "images": images,
        "categories": [{"id": number, "name": brand} for brand, number in numbers.items()],
        "annotations": annotations,
    }
    (folder / "annotations.json").write_text(json.dumps(document, indent=1) + "\n")
    return folder


def main() -> None:
    here = Path(__file__).parent
    peakline, quillfin, voltano = MARKS
    pairs = [[peakline, quillfin], [quillfin, voltano], [voltano, peakline]]
    write_folder(here / "train", [*pairs * 4, [], []], seed=100)
    singles = [[brand] for brand in MARKS]
    write_folder(here / "photos", [[voltano, peakline, quillfin], *pairs, *singles, []], seed=200)
    (here / "artwork").mkdir(exist_ok=True)
    for brand in MARKS:
        draw_mark(brand).save(here / "artwork" / f"{brand.lower()}.png")


if __name__ == "__main__":
    main()
