"""The pictures that the scores are fitted on. The head has seen none of their real brands."""

import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np

import boards
import english
import logocli
import surfaces
from bundled_brands import bundled_brands
from canvas import Canvas, Kind, Rng, simulate_camera
from logocli import Array, Example, Extraction, Parts, Photo, Regions, at_one_place
from marks import Mark, Marks
from plain_text import TextDrawer
from real_photos import labelled_examples, plain_examples, tightened

_PHOTOS_A_BRAND = 36
_SPONSORS = 150
_WIDTH, _HEIGHT = 640, 360


@dataclass(frozen=True)
class TrialView:
    """One picture's regions and features, with its ground truth.

    Attributes:
        kind: `photo` for a real one, in which only one brand is boxed; else how it was drawn.
        ignored: Boxes of logos that are mostly hidden or cut off, and so neither right nor wrong.
        decoys: Names that are written in it as mere words.
    """

    kind: str
    extraction: Extraction
    truth: Regions
    ignored: Regions
    decoys: list[str]

    def shows(self, brands: Array, logos: Regions | None = None) -> Array:
        """Return (regions, brands): whether a true box of the brand is at the region's place."""
        logos = self.truth if logos is None else logos
        keys = [
            np.array([logocli.brand_key(name) for name in names], np.str_)
            for names in (logos.labels, brands)
        ]
        placed = at_one_place(self.extraction.regions.boxes, logos.boxes)
        return placed @ (keys[0][:, None] == keys[1])


@dataclass(frozen=True)
class Sources:
    data: Path
    icons: Path
    fonts: Path


def read_views(sources: Sources, parts: Parts, folder: Path) -> list[TrialView]:
    """Return all the views. Each is kept in `folder`, so that a stopped run goes on."""
    folder /= parts.key.hex()  # Another head, or other options, propose other regions.
    folder.mkdir(parents=True, exist_ok=True)
    counts = {"stadium": 90, "overlay": 70, "page": 30, "sign": 70, "plain": 40}
    jobs = [(kind, number) for kind, count in counts.items() for number in range(count)]
    files = [folder / f"{kind}-{number}.pickle" for kind, number in jobs]
    if not (done := folder / "done").exists():
        jobs += [("photo", number) for number in range(len(_generator(sources).photos))]
        workers = logocli.thread_count()
        os.environ.update(LOGOCLI_THREADS="1", OMP_NUM_THREADS="1")
        with get_context("spawn").Pool(workers) as pool:
            pool.starmap(partial(_write_view, sources, parts, folder), jobs, chunksize=8)
        done.touch()
    files += sorted(folder.glob("photo-*.pickle"))
    views: list[TrialView] = [pickle.loads(file.read_bytes()) for file in files]
    return [view for view in views if len(view.extraction.regions)]


def _write_view(sources: Sources, parts: Parts, folder: Path, kind: str, number: int) -> None:
    if not (file := folder / f"{kind}-{number}.pickle").exists():
        photo, truth, ignored, decoys = _generator(sources).picture(kind, number)
        (extraction,) = logocli.extract(parts, [photo])
        draft = file.with_suffix(".partial")
        draft.write_bytes(pickle.dumps(TrialView(kind, extraction, truth, ignored, decoys)))
        draft.replace(file)


class _ViewGenerator:
    def __init__(self, sources: Sources) -> None:
        self._held_out = labelled_examples(sources.data, held_out=True)
        self.photos = list(_sample_by_brand(self._held_out))
        self._plain = plain_examples(sources.data)
        self._fonts = sources.fonts
        marks = Marks(sources.icons, sources.fonts)
        rng = np.random.default_rng(1)
        self._brands = bundled_brands()
        frequent = [
            word for word, share in zip(*english.vocabulary(), strict=True) if share > -11.5
        ]
        self._everyday = [word.title() for word in frequent if word.islower() and 2 < len(word) < 8]
        self._everyday_brands = sorted(set(self._everyday) & set(self._brands))
        # Some sponsors have everyday names too, and then a symbol beside them.
        everyday = (marks.sponsor(rng, name) for name in rng.choice(self._everyday, 25))
        self._sponsors: list[Mark] = [marks.sponsor(rng) for _ in range(_SPONSORS)]
        self._sponsors += [mark for mark in everyday if mark.symbols]
        self._everyday = rng.choice(self._everyday, 50).tolist()

    def picture(self, kind: str, number: int) -> tuple[Photo, Regions, Regions, list[str]]:
        if kind in ("photo", "plain"):
            example = (self.photos if kind == "photo" else self._plain)[number]
            return example.load(), tightened(example), Regions.empty(), []
        rng = np.random.default_rng([number, *kind.encode()])
        decoys: list[str] = []
        backdrop = self._plain[rng.integers(len(self._plain))].load().resized(_WIDTH, _HEIGHT)
        canvas = Canvas(backdrop.astype(np.float32))

        def text_drawer(probability: float, pool: Sequence[str]) -> TextDrawer:
            def word(rng: Rng) -> str:
                if rng.random() > probability:
                    return english.random_word(rng).lower()
                decoys.append(str(rng.choice(pool)))
                return decoys[-1] if rng.random() < 0.6 else decoys[-1].lower()

            return TextDrawer(self._fonts, word)

        drawings: dict[str, Callable[[], None]] = {
            "stadium": lambda: self._stadium(canvas, rng),
            "overlay": lambda: self._overlays(
                canvas, text_drawer(0.25, self._brands), text_drawer(1, self._brands), rng
            ),
            "page": lambda: text_drawer(0.12, self._brands + 20 * self._everyday_brands).add_page(
                canvas, rng
            ),
            "sign": lambda: text_drawer(1, self._everyday + 2 * self._everyday_brands).add_signs(
                canvas, rng
            ),
        }
        drawings[kind]()
        table = np.array(canvas.boxes).reshape(-1, 5)
        logos = Regions(table[:, :4], labels=canvas.names)
        truth, ignored = logos[table[:, 4] <= Kind.DRAWN], logos[table[:, 4] == Kind.IGNORED]
        return Photo(simulate_camera(canvas.pixels, rng)), truth, ignored, sorted(set(decoys))

    def _stadium(self, canvas: Canvas, rng: Rng) -> None:
        def board(height: int) -> boards.Board:
            if rng.random() < 0.35:
                example = self._held_out[rng.integers(len(self._held_out))]
                cut = boards.cut_out(example.load().pixels, tightened(example).boxes, height, rng)
                return cut._replace(name=str(example.truth.labels[0]))
            return boards.print_board(
                self._sponsors[rng.integers(len(self._sponsors))], height, rng
            )

        boards.add_pitch(canvas, rng)
        # Rows over the whole picture would cost far more crops than a broadcast does.
        band = replace(canvas, pixels=canvas.pixels[: _HEIGHT // 2])
        boards.add_boards(band, board, 16, rng)
        canvas.boxes, canvas.names = band.boxes, band.names
        boards.add_people(canvas, int(rng.integers(2, 9)), rng)

    def _overlays(self, canvas: Canvas, captions: TextDrawer, scores: TextDrawer, rng: Rng) -> None:
        if rng.random() < 0.6:
            boards.add_pitch(canvas, rng)
        canvas.pixels *= 1 + 0.03 * surfaces.noise(canvas.pixels.shape, 40, rng)[..., None]
        (scores.add_score_bar if rng.random() < 0.6 else captions.add_caption)(canvas, rng)


@cache
def _generator(sources: Sources) -> _ViewGenerator:
    cv2.setNumThreads(1)
    return _ViewGenerator(sources)


def _sample_by_brand(examples: Sequence[Example]) -> Iterator[Example]:
    for brand in sorted({example.truth.labels[0] for example in examples}):
        of_brand = [example for example in examples if example.truth.labels[0] == brand]
        # Anta stands alone for all the symbols on goods, so it gets more.
        limit = _PHOTOS_A_BRAND * (3 if brand == "Anta" else 1)
        yield from (
            of_brand[index] for index in np.random.default_rng(0).permutation(len(of_brand))[:limit]
        )
