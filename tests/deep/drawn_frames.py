"""Frames of an invented broadcast, whose logos are known."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from logocli import Regions

ARTWORK = Path(__file__).parents[2] / "examples/artwork"


class Frame:
    def __init__(self, size=(960, 540), ground=(40, 110, 60)):
        noise = np.random.default_rng(0).normal(0, 3, (size[1], size[0], 1))
        self.image = Image.fromarray(np.clip(noise + ground, 0, 255).astype(np.uint8))
        self.boxes, self.brands = [], []

    @property
    def truth(self):
        return Regions(self.boxes, labels=self.brands)

    def board(self, brand, left, top, size=30, *, text=None, colour="#b01828", mark=None, turn=0):
        """Paste a board that spells `text`, after any `mark`, and return where it ends."""
        font, text = ImageFont.load_default(size), text or brand.upper()
        style = {"font": font, "stroke_width": size // 25, "spacing": size // 8}
        _, above, width, below = ImageDraw.Draw(self.image).multiline_textbbox(
            (0, 0), text, **style
        )
        height, margin = below - above, size // 2
        start = margin + (height + margin // 2 if mark else 0)
        ink = Image.new("L", (start + width + margin, height + 2 * margin))
        ImageDraw.Draw(ink).multiline_text((start, margin - above), text, 255, **style)
        if mark:
            symbol = Image.open(ARTWORK / f"{mark}.png").getchannel("A")
            ink.paste(symbol.crop(symbol.getbbox()).resize((height, height)), (margin, margin))
        plate, ink = (
            layer.rotate(turn, Image.Resampling.BICUBIC, expand=True)
            for layer in (Image.new("L", ink.size, 255), ink)
        )
        self.image.paste(colour, (left, top), plate)
        self.image.paste("white", (left, top), ink)
        self.boxes.append(np.add(ink.getbbox(), [left, top] * 2))
        self.brands.append(brand)
        return left + ink.width

    def write(self, text, left, top, size=22, ink="white", band=None):
        pen, font = ImageDraw.Draw(self.image), ImageFont.load_default(size)
        if band:
            box = pen.multiline_textbbox((left, top), text, font)
            pen.rectangle(np.add(box, [-12, -8, 12, 8]).tolist(), band)
        pen.multiline_text((left, top), text, ink, font)

    def save(self, path):
        path.parent.mkdir(exist_ok=True)
        self.image.save(path, quality=90)
        return path
