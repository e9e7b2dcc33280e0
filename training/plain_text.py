"""Lettering that is no logo: paragraphs, captions, score bars and signs."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import surfaces
from canvas import Canvas, Count, Rng, log_uniform

_TEXT_FAMILIES = ("cabin", "lato", "open-sans", "roboto", "urw-base35", "vollkorn")
_ORNATE = ("D050000L", "StandardSymbols", "Z003", "Thin", "Hair")


class TextDrawer:
    """Writes on a canvas. `word` gives the next word."""

    def __init__(self, fonts: Path, word: Callable[[Rng], str]) -> None:
        self._fonts = [
            path
            for path in sorted(fonts.rglob("*.[ot]tf"))
            if set(path.parts) & set(_TEXT_FAMILIES) and not any(s in path.name for s in _ORNATE)
        ]
        self._word = word

    def add_page(self, canvas: Canvas, rng: Rng) -> None:
        """Cover most of the canvas with a heading and paragraphs."""
        width, height = canvas.size
        left, top = rng.integers(0, 30, 2) * rng.integers(2)
        area = left, top, width - left, height - top
        paper = np.full(3, rng.uniform(215, 255)) if rng.random() < 0.7 else surfaces.colour(rng)
        self._fill(canvas, area, paper)
        size, face = log_uniform(10, 34, rng), self._face(rng)
        leading = rng.uniform(1.15, 2.0)
        y = top + rng.uniform(5, 40)
        margin = left + rng.uniform(5, 50)
        if rng.random() < 0.5:
            heading = self._sentence(rng.integers(3, 7), rng)[:-1].title()
            self._write(canvas, (margin, y), heading, self._face(rng), size * 1.5, paper)
            y += size * 3
        font = ImageFont.truetype(face, size)
        while y < height - top - 2 * size:
            words = " ".join(self._sentence(rng.integers(4, 12), rng) for _ in range(3)).split()
            while words and y < height - top - 2 * size:
                too_long = (
                    count
                    for count in range(1, len(words))
                    if font.getlength(" ".join(words[: count + 1])) > width - 2 * margin
                )
                count = next(too_long, len(words))
                self._write(canvas, (margin, y), " ".join(words[:count]), face, size, paper)
                words = words[count:]
                y += size * leading
            y += size * rng.choice([0, 1])

    def add_caption(self, canvas: Canvas, rng: Rng) -> None:
        """Add subtitles, or a speaker's name and title, on a band."""
        width, height = canvas.size
        size = log_uniform(11, 26, rng)
        face = self._face(rng)
        band = self._band(rng)
        lines = [self._sentence(rng.integers(3, 8), rng) for _ in range(rng.integers(1, 3))]
        if rng.random() < 0.4:
            lines = [self._sentence(2, rng)[:-1].title(), self._sentence(3, rng)[:-1]]
        lines = [line.upper() for line in lines] if rng.random() < 0.3 else lines
        top = int(height - size * (1.4 * len(lines) + rng.uniform(0.5, 3)))
        left = int(rng.uniform(0, 0.15) * width)
        self._fill(canvas, (left, top, width - left, int(top + 1.45 * size * len(lines))), band)
        for row, line in enumerate(lines):
            self._write(canvas, (left + size, top + 1.4 * size * row), line, face, size, band)

    def add_score_bar(self, canvas: Canvas, rng: Rng) -> None:
        """Add names with their scores, in one row or one above the other."""
        width, height = canvas.size
        size, face = log_uniform(9, 22, rng), self._face(rng)
        rows, tall = int(rng.integers(1, 3)), int(size * rng.uniform(1.4, 1.9))
        edge = int(rng.uniform(0.01, 0.1) * height)
        top = edge if rng.random() < 0.45 else height - edge - rows * tall
        left = int(rng.uniform(0, 0.25) * width)
        font = ImageFont.truetype(face, size)
        cells = ["n#", "n###", "n##"] if rows > 1 else ["n#n#", "n##n", "n#n", "#n#n", "n##n##"]
        bands = {"n": self._band(rng), "#": self._band(rng)}
        for cell in rng.choice(cells):
            case = str.upper if rng.random() < 0.8 else str.title
            texts = [case(self._word(rng)) if cell == "n" else _score(rng) for _ in range(rows)]
            slack = rng.uniform(1, 7) if cell == "n" else 1
            right = int(left + max(map(font.getlength, texts)) + size * slack)
            self._fill(canvas, (left, top, right, top + rows * tall), bands[cell])
            for row, text in enumerate(texts):
                place = left + size / 2, top + row * tall + (tall - 1.25 * size) / 2
                self._write(canvas, place, text, face, size, bands[cell])
            left = right

    def add_channel_logo(self, canvas: Canvas, rng: Rng) -> None:
        """Add one small word on a plate in an upper corner, as channels do with "live"."""
        size, face, band = log_uniform(8, 17, rng), self._face(rng), self._band(rng)
        text = self._word(rng).upper()
        width = int(ImageFont.truetype(face, size).getlength(text) + size)
        margin, top = (rng.uniform(0.03, 0.14, 2) * canvas.size).astype(int).tolist()
        left = margin if rng.random() < 0.35 else int(canvas.size[0]) - margin - width
        self._fill(canvas, (left, top, left + width, int(top + 1.4 * size)), band)
        self._write(canvas, (left + size / 2, top + 0.1 * size), text, face, size, band)

    def add_signs(self, canvas: Canvas, rng: Rng) -> None:
        """Add a few words that stand alone, as on notices, buttons and receipts."""
        width, height = canvas.size
        paper, face = self._band(rng), self._face(rng)
        if on_paper := rng.random() < 0.5:
            self._fill(canvas, (0, 0, width, height), paper)
        for top in range(20, height - 80, 110):
            size = log_uniform(16, 60, rng)
            background = paper if on_paper else self._band(rng)
            text = self._word(rng).upper() if rng.random() < 0.5 else self._word(rng).title()
            length = ImageFont.truetype(face, size).getlength(text)
            left = int(rng.uniform(0, max(0, width - length - size)))
            self._fill(
                canvas, (left, top, int(left + length + size), int(top + 1.5 * size)), background
            )
            self._write(canvas, (left + size / 2, top + 0.1 * size), text, face, size, background)

    def _sentence(self, count: Count, rng: Rng) -> str:
        text = " ".join(self._word(rng) for _ in range(count))
        return f"{text[0].upper()}{text[1:]}."

    def _face(self, rng: Rng) -> Path:
        return self._fonts[rng.integers(len(self._fonts))]

    def _band(self, rng: Rng) -> np.ndarray:
        return [surfaces.colour(rng), np.full(3, 240.0), np.full(3, 25.0)][rng.integers(3)]

    def _fill(self, canvas: Canvas, area: tuple[int, ...], colour: np.ndarray) -> None:
        mask = np.zeros(canvas.pixels.shape[:2], np.float32)
        mask[area[1] : area[3], area[0] : area[2]] = 1
        canvas.pixels[mask > 0] = colour
        canvas.occlude(mask)

    def _write(
        self,
        canvas: Canvas,
        place: tuple[float, float],
        text: str,
        face: Path,
        size: float,
        background: np.ndarray,
    ) -> None:
        rows = canvas.pixels[max(0, int(place[1])) : int(place[1] + 1.5 * size)]
        mask = Image.new("L", rows.shape[1::-1])
        ImageDraw.Draw(mask).text((place[0], 0), text, 255, ImageFont.truetype(face, size))
        ink = np.full(3, 20.0 if background.mean() > 120 else 245.0)
        surfaces.blend(rows, ink, np.asarray(mask, np.float32) / 255)


def _score(rng: Rng) -> str:
    first, second = rng.integers(0, rng.choice([5, 22, 90]), 2)
    return str(rng.choice([f"{first}", f"{first}", f"{first}-{second}", f"{first}:{second:02}"]))
