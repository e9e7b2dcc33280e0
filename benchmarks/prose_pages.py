"""Pages of prose that use brands' names as words, and show no logo."""

import textwrap
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

_EVERYDAY = [
    "Mind the gap between the train and the platform.",
    "She held the shell to her ear and heard the tide come in.",
    "An apple fell from the tree, and a dove rose from the hedge.",
    "His visa came on the day before the subway strike.",
    "The archer missed the target, and the crowd said that he was past his best.",
    "A jaguar and a puma are seldom seen on the same bank of the Amazon.",
    "We could ford the river only where the canon had left his mark.",
    "The supreme court heard the oracle with some impatience.",
    "A caterpillar crossed the virgin snow of the continental shelf.",
    "During the eclipse the corona was a marvel to all who saw it.",
    "Two vans tried to dodge the queue, and the drivers began to converse.",
    "From alpha to omega, the total came to less than the budget.",
    "The sprite gave a twitch, and the android on the screen began to twitter.",
]
_MENTIONS = [
    "Shares in {} rose on Monday, while {} lost ground.",
    "Before she joined {}, she had spent six years at {}.",
    "{} declined to comment on the talks with {}.",
    "The report compares the prices of {} with those of {} over ten years.",
    "Nobody at the meeting had expected {} to side with {}.",
    "My uncle always preferred {}, though my aunt swore by {}.",
]
_HEADINGS = ["Notes from a long week", "Why {} matters to the town", "Chapter four", ""]
_FONTS = ["DejaVuSans.ttf", "DejaVuSerif.ttf", "DejaVuSansMono.ttf", "DejaVuSans-Bold.ttf"]
_SIZES = [(850, 1100), (1280, 720), (800, 600), (640, 900)]
_COLOURS = [("black", "white"), ("#222", "#f4ecd8"), ("#eee", "#1d2430"), ("#123", "#e8eef5")]


def draw_pages(folder: Path, brands: list[str], count: int) -> Path:
    """Draw the pages into `folder`. They need the DejaVu fonts."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        if not (file := folder / f"{number:02}.png").exists():
            _page(brands, np.random.default_rng(number)).save(file)
    return folder


def _page(brands: list[str], rng: np.random.Generator) -> Image.Image:
    def sentence(forms: list[str]) -> str:
        return str(rng.choice(forms)).format(*rng.choice(brands, 2))

    width, height = _SIZES[rng.integers(4)]
    ink, paper = _COLOURS[rng.integers(4)]
    face, size = str(rng.choice(_FONTS)), int(rng.integers(14, 36))
    page = Image.new("RGB", (width, height), paper)
    font = ImageFont.truetype(face, size)
    pen = ImageDraw.Draw(page)
    top: float = 40 + 3 * size
    pen.text((50, 40), sentence(_HEADINGS), ink, ImageFont.truetype(face, 1.3 * size))
    letters = int((width - 100) / font.getlength("the quick brown fox") * 18)
    while top < height - 3 * size:
        paragraph = " ".join(sentence(_EVERYDAY + 3 * _MENTIONS) for _ in range(rng.integers(1, 5)))
        for line in textwrap.wrap(paragraph, letters):
            pen.text((50, top), line, ink, font)
            top += 1.45 * size
        top += size
    return page
