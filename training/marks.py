"""Invented logos: icons, words, strokes, and the badges and lock-ups made of them."""

import io
import re
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
import resvg_py
from PIL import Image, ImageDraw, ImageFont

from logocli import Array

# No icon whose name starts like one of the brands that we measure on is ever drawn.
TESTED = tuple(
    """
    adidas aircanada aldi altibox apple asics bangolufsen becks bmw bwin carhartt carlsberg casio
    celine chimay citroen cocacola coop corona daihatsu dhl dunlop ellesse emirates erdinger erke
    esso fedex ferrari fila ford fosters google guess guinness hcl head heineken hp hsbc justeat
    kappa lecoq lg marsh mastercard mg milka mitsubishi mizuno napapijri newbalance nike nvidia
    orange oxxford palantir paulaner pepsi perodua peugeot playstation qatar ritter santander seat
    shell singha starbucks stella syunsoku texaco tommy toyota tsingtao uber underarmour ups victor
    volkswagen yonex
    """.split()  # noqa: SIM905
)
SIZE = 128
_SLOGANS = "Fly {}", "{}.com", "Visit {}", "Drink {}", "{} Bank", "Play at {}"
_CHINESE_FONT = "wqy-zenhei.ttc"
_COMMON_HANZI = range(0xB0, 0xD7)  # GB 2312's first level.
_SYMBOL_FONTS = ("D050000L", "StandardSymbols")


@dataclass
class Mark:
    """Masks to paint in turn, each in its own colour, and the boxes of the symbols among them."""

    layers: list[Array]
    symbols: list[list[float]] = field(default_factory=list)
    name: str = ""
    corners: Array | None = None


class Marks:
    def __init__(self, icons: Path, fonts: Path) -> None:
        self._icons = sorted(
            path for path in icons.glob("*.svg") if not path.stem.startswith(TESTED)
        )
        families: dict[Path, list[Path]] = {}
        for path in sorted(fonts.rglob("*.[ot]tf")):
            if not path.name.startswith(_SYMBOL_FONTS) and not _too_thin(path):
                families.setdefault(path.parent, []).append(path)
        self._families = list(families.values())
        self._plain_families = [files for path, files in families.items() if path.name != "aenigma"]
        self._chinese = next(fonts.rglob(_CHINESE_FONT))

    def draw(self, rng: np.random.Generator, bold: bool = False) -> Mark:
        """Return a mark. A `bold` one is more often a few plain strokes, as on clothing."""
        if bold and rng.random() < 0.2 and min((mask := _strokes(rng)).shape) > 12:
            return Mark([mask], [[0, 0, mask.shape[1], mask.shape[0]]])
        kinds = [self._lone_symbol, self._word_mark, self._lockup, self._badge]
        return kinds[rng.choice(4, p=[0.42, 0.17, 0.23, 0.18])](rng)

    def sponsor(self, rng: np.random.Generator, name: str = "") -> Mark:
        """Return a mark as boards show them: wide, and mostly a name, with or without a symbol."""
        symbol = self._symbol(rng)
        if not name and rng.random() < 0.35:
            icon = self._icons[rng.integers(len(self._icons))]
            if re.fullmatch(r"[\w ]{3,16}", title := _title(icon), re.ASCII):
                symbol, name = _icon(icon), title
                if rng.random() < 0.25 and min(symbol.shape) > 12:
                    return Mark([symbol], [[0, 0, *symbol.shape[::-1]]], name)
        name = name or _invent_name(rng)
        shown = name.upper() if rng.random() < 0.6 else name
        lines = shown.split() if " " in name and rng.random() < 0.5 else [shown]
        family = self._plain_families[rng.integers(len(self._plain_families))]
        font = family[rng.integers(len(family))] if name.isascii() else self._chinese
        masks = [self.word(rng, line, font)[0] for line in lines]
        if len(masks) == 1 and rng.random() < 0.25:
            tagline = self.word(rng, f"{_invent_word(rng)} {_invent_word(rng)}".upper())[0]
            masks.append(_fit(tagline, masks[0].shape[1], len(masks[0]) * 0.4))
        words = _stacked(masks, rng)
        if rng.random() < 0.42 or min(symbol.shape) <= 12:
            return Mark([words], [], name)
        return replace(_lockup(symbol, words, rng.random() < 0.8, rng, 1.8), name=name)

    def plain_name(self, rng: np.random.Generator) -> Mark:
        """Return a name in plain type: alone, in a slogan or as a web address."""
        name = _invent_word(rng).title()
        shown = str(rng.choice(["{}"] * 7 + list(_SLOGANS))).format(name)
        family = self._plain_families[rng.integers(len(self._plain_families))]
        font = family[rng.integers(len(family))]
        return Mark(
            [self.word(rng, shown.upper() if rng.random() < 0.6 else shown, font)[0]], [], name
        )

    def word(
        self, rng: np.random.Generator, text: str = "", face: Path | None = None
    ) -> tuple[Array, list[float]]:
        """Return a word's mask and the box of its first letter."""
        family = self._families[rng.integers(len(self._families))]
        font = _font(face or family[rng.integers(len(family))])
        text = text or _invent_word(rng)
        weight, spacing = int(rng.choice([0, 0, 1, 2, 3])), rng.choice([0, 0, 0, 3, 8, 16])
        canvas = Image.new("L", (110 * len(text) + 80, 160))
        pen = ImageDraw.Draw(canvas)
        left = 30.0
        first = None
        for letter in text:
            pen.text((left, 30), letter, 255, font, stroke_width=weight)
            left += font.getlength(letter) + spacing + weight
            first = first or canvas.getbbox()
        whole = canvas.getbbox()
        if not first or not whole or min(whole[2] - whole[0], whole[3] - whole[1]) < 12:
            return self.word(rng)
        return np.asarray(canvas.crop(whole)), list(np.subtract(first, whole[:2] * 2))

    def _symbol(self, rng: np.random.Generator) -> Array:
        choice = rng.random()
        if choice < 0.55:
            mask = _icon(self._icons[rng.integers(len(self._icons))])
        elif choice < 0.72:
            letters = rng.choice(list("ABCDEFGHKMNPRSTUVWXYZaeg"), rng.choice([1, 1, 2]))
            mask = self.word(rng, "".join(letters))[0]
        else:
            mask = _strokes(rng)
        return mask if min(mask.shape) > 12 else self._symbol(rng)

    def _lone_symbol(self, rng: np.random.Generator) -> Mark:
        mask = self._symbol(rng)
        return Mark(_split_layers(mask, rng), [[0, 0, mask.shape[1], mask.shape[0]]])

    def _word_mark(self, rng: np.random.Generator) -> Mark:
        mask, initial = self.word(rng)
        return Mark(_split_layers(mask, rng), [initial])

    def _lockup(self, rng: np.random.Generator) -> Mark:
        return _lockup(self._symbol(rng), self.word(rng)[0], rng.random() < 0.55, rng)

    def _badge(self, rng: np.random.Generator) -> Mark:
        inner = [self._lone_symbol, self._word_mark, self._lockup][rng.integers(3)](rng)
        height, width = inner.layers[0].shape
        room = rng.uniform(1.3, 2.0)
        shape = int(max(height, width * rng.uniform(0.3, 1)) * room), int(max(width, height) * room)
        left, top = (shape[1] - width) // 2, (shape[0] - height) // 2
        plate = _plate(shape, rng)
        rim = np.ones((max(3, int(min(shape) * rng.uniform(0.06, 0.2))),) * 2, np.uint8)
        face = cv2.erode(plate, rim, borderValue=0)
        content = [_paste(layer, shape, left, top) for layer in inner.layers]
        styles = [[plate], [plate, face], [plate - face]]
        symbols = [list(np.add(box, [left, top] * 2)) for box in inner.symbols]
        return Mark(styles[rng.integers(3)] + content, symbols)


def _lockup(
    symbol: Array, word: Array, beside: bool, rng: np.random.Generator, tallest: float = 4.5
) -> Mark:
    tall = len(word) * (rng.uniform(0.95, 1.7) if beside else rng.uniform(1.3, tallest))
    symbol = _fit(symbol, tall * 2, tall)
    high, wide = symbol.shape
    gap = int(len(word) * rng.uniform(0.03, 0.45))
    if beside:
        shape = max(high, len(word)), wide + gap + word.shape[1]
        at = [(0, (shape[0] - high) // 2), (wide + gap, (shape[0] - len(word)) // 2)]
        if rng.random() < 0.1:
            at = [(shape[1] - wide, at[0][1]), (0, at[1][1])]
    else:
        shape = high + gap + len(word), max(wide, word.shape[1])
        at = [((shape[1] - wide) // 2, 0), ((shape[1] - word.shape[1]) // 2, high + gap)]
    layers = [_paste(symbol, shape, *at[0]), _paste(word, shape, *at[1])]
    if rng.random() < 0.65:
        layers = [np.maximum(*layers)]
    return Mark(layers, [[*at[0], at[0][0] + wide, at[0][1] + high]])


def _stacked(lines: list[Array], rng: np.random.Generator) -> Array:
    width = max(line.shape[1] for line in lines)
    gap = int(rng.integers(4, 16))
    indent = rng.choice([0, 0.5])
    rows = [
        _paste(line, (len(line) + gap, width), int((width - line.shape[1]) * indent), 0)
        for line in lines
    ]
    return np.vstack(rows)[:-gap]


def _title(icon: Path) -> str:
    return icon.read_text("utf-8").partition("<title>")[2].partition("</title>")[0]


def _invent_name(rng: np.random.Generator) -> str:
    choice = rng.random()
    if choice < 0.15:
        codes = [[rng.choice(_COMMON_HANZI), rng.integers(0xA1, 0xFF)] for _ in range(6)]
        return bytes(np.ravel(codes[: rng.integers(2, 7)]).tolist()).decode("gb2312")
    if choice < 0.27:
        return "".join(rng.choice(list("ABCDEFGHIKLMNOPRSTUVW"), rng.integers(3, 5)))
    return " ".join(_invent_word(rng).title() for _ in range(1 + (choice < 0.55)))


def _too_thin(font: Path) -> bool:
    return any(weight in font.name for weight in ("Thin", "Hair", "Light"))


@lru_cache(maxsize=200)
def _font(path: Path) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, 64)


@lru_cache(maxsize=4000)
def _icon(path: Path) -> Array:
    png = resvg_py.svg_to_bytes(svg_path=str(path), width=SIZE, skip_system_fonts=True)
    return _trimmed(np.asarray(Image.open(io.BytesIO(png)).getchannel("A")))


def _invent_word(rng: np.random.Generator) -> str:
    sounds = ["bcdfghklmnprstvwxyz", "aeiou"]
    start = int(rng.random() < 0.25)
    word = "".join(rng.choice(list(sounds[(start + i) % 2])) for i in range(rng.integers(3, 9)))
    return [word.upper(), word.upper(), word.title(), word][rng.integers(4)]


def _strokes(rng: np.random.Generator) -> Array:
    """Tapering curves, alone, repeated as stripes, crossed or mirrored."""
    canvas = np.zeros((SIZE * 3, SIZE * 3), np.uint8)
    t = np.linspace(0, 1, 24)[:, None]
    for _ in range(rng.integers(1, 4)):
        start, bend, end = rng.uniform(0.7, 2.3, (3, 2)) * SIZE
        if rng.random() < 0.4:
            bend = (start + end) / 2
        path = (1 - t) ** 2 * start + 2 * t * (1 - t) * bend + t**2 * end
        along = np.gradient(path, axis=0)
        normal = along[:, ::-1] * [1, -1] / (np.linalg.norm(along, axis=1, keepdims=True) + 1e-6)
        half = rng.uniform(6, 20) * [1 + 0 * t, 1 - t, np.sin(np.pi * t)][rng.integers(3)]
        outline = np.vstack([path + normal * half, (path - normal * half)[::-1]])
        step = normal[12] * half.max() * rng.uniform(2.6, 4)
        for copy in range(rng.choice([1, 1, 1, 2, 3])):
            cv2.fillPoly(canvas, [np.asarray(outline + copy * step, np.int32)], 255, cv2.LINE_AA)
    if rng.random() < 0.25:
        canvas = np.maximum(canvas, canvas[:, ::-1])
    return _trimmed(canvas)


def _plate(shape: tuple[int, int], rng: np.random.Generator) -> Array:
    turn = np.linspace(0, 2 * np.pi, 48)
    circle = np.stack([np.cos(turn), np.sin(turn)], axis=1)
    outlines = [
        circle,
        circle,
        np.sign(circle) * np.abs(circle) ** rng.uniform(0.05, 0.5),
        [(-1, -1), (1, -1), (1, 0.3), (0.6, 0.75), (0, 1), (-0.6, 0.75), (-1, 0.3)],
        [(0, -1), (1, 0), (0, 1), (-1, 0)],
        [(0, -1), (1, 1), (-1, 1)],
    ]
    points = (np.array(outlines[rng.integers(len(outlines))]) + 1) / 2 * shape[::-1]
    return cv2.fillPoly(np.zeros(shape, np.uint8), [np.asarray(points, np.int32)], 255, cv2.LINE_AA)


def _split_layers(mask: Array, rng: np.random.Generator) -> list[Array]:
    if rng.random() < 0.8:
        return [mask]
    count, pieces = cv2.connectedComponents((mask > 0).astype(np.uint8))
    second = (rng.random(count) < 0.5)[pieces.astype(int)]
    return [mask * second, mask * ~second]


def _trimmed(mask: Array) -> Array:
    left, top, width, height = cv2.boundingRect(mask)
    return mask[top : top + height, left : left + width]


def _fit(mask: Array, width: float, height: float) -> Array:
    scale = min(width / mask.shape[1], height / mask.shape[0])
    return cv2.resize(mask, [max(2, int(side * scale)) for side in mask.shape[::-1]])


def _paste(mask: Array, shape: tuple[int, int], left: int, top: int) -> Array:
    """Return a blank mask of `shape` with `mask` at this position."""
    return np.pad(
        mask, ((top, shape[0] - top - mask.shape[0]), (left, shape[1] - left - mask.shape[1]))
    )
