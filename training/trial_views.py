"""The pictures that the scorer is fitted on, with their regions, features and ground truth."""

import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np

import boards
import english
import logocli
import surfaces
from broadcast_frames import unlabelled_frames
from bundled_brands import bundled_brands
from canvas import Canvas, Kind, Rng, simulate_camera
from logocli import CORNERS, Array, Example, Extraction, Parts, Photo, Regions, at_one_place
from logocli_deep.corners import upright_unless_slanted
from logocli_deep.scoring.table import Cue
from marks import Mark, Marks
from plain_text import TextDrawer
from real_photos import labelled_examples, plain_examples, tightened

_HELD_OUT_A_BRAND, _LEARNED_A_BRAND = 45, 4
_DRAWN = {"stadium": 36, "board": 70, "overlay": 80, "page": 24, "sign": 50, "plain": 40}
_SPONSORS = 80
_WIDTH, _HEIGHT = 640, 360


@dataclass(frozen=True)
class Truth:
    """What is in one picture.

    Attributes:
        ignored: Boxes that are neither right nor wrong: logos that are mostly hidden or cut off.
        graphics: Score bars and captions, whose words are no logos.
        decoys: Names that are written in it as mere words.
    """

    logos: Regions
    ignored: Regions = field(default_factory=Regions.empty)
    graphics: Regions = field(default_factory=Regions.empty)
    decoys: Sequence[str] = ()


@dataclass(frozen=True)
class TrialView:
    """One picture's regions and features.

    Attributes:
        kind: `photo` for a real one, in which only one brand is boxed; `frame` for a real
            broadcast; else how it was drawn.
        examples: In a trial of training, the cue of the other folds' labelled boxes.
    """

    kind: str
    extraction: Extraction
    truth: Truth
    examples: Cue | None = None

    def shows(self, brands: Array) -> Array:
        """Return (regions, brands): whether a true box of the brand is at the region's place."""
        placed = at_one_place(self.extraction.regions.boxes, self.truth.logos.boxes)
        return placed @ (self.truth.logos.labels[:, None] == brands)


@dataclass(frozen=True)
class Sources:
    data: Path
    icons: Path
    fonts: Path


def read_views(sources: Sources, parts: Parts, folder: Path) -> list[TrialView]:
    """Return all the views. Each is kept in `folder`, so that a stopped run goes on."""
    folder.mkdir(parents=True, exist_ok=True)
    if not (done := folder / "done").exists():
        generator = _generator(sources)
        counts = {**_DRAWN, "photo": len(generator.photos), "frame": len(generator.frames)}
        jobs = [(kind, number) for kind, count in counts.items() for number in range(count)]
        workers = logocli.thread_count()
        os.environ.update(LOGOCLI_THREADS="1", OMP_NUM_THREADS="1")
        with get_context("spawn").Pool(workers) as pool:
            pool.starmap(partial(_write_view, sources, parts, folder), jobs, chunksize=16)
        done.touch()
    files = sorted(folder.glob("view-*.pickle"))
    views: list[TrialView] = [pickle.loads(file.read_bytes()) for file in files]
    return [view for view in views if len(view.extraction.regions)]


def _write_view(sources: Sources, parts: Parts, folder: Path, kind: str, number: int) -> None:
    if not (file := folder / f"view-{kind}-{number}.pickle").exists():
        photo, truth = _generator(sources).picture(kind, number)
        (extraction,) = logocli.extract(parts, [photo])
        draft = file.with_suffix(".partial")
        draft.write_bytes(pickle.dumps(TrialView(kind, extraction, truth)))
        draft.replace(file)


class _ViewGenerator:
    """Most real pictures are new to the proposer. A few that it learned from add further brands."""

    def __init__(self, sources: Sources) -> None:
        self._held_out = labelled_examples(sources.data, held_out=True)
        self.photos = [
            *sample_by_brand(self._held_out, _HELD_OUT_A_BRAND),
            *sample_by_brand(labelled_examples(sources.data), _LEARNED_A_BRAND),
        ]
        learned_frames = unlabelled_frames(sources.data, held_out=False)
        self.frames = [*unlabelled_frames(sources.data, held_out=True), *learned_frames[::2]]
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
        everyday = (marks.sponsor(rng, name) for name in rng.choice(self._everyday, 20))
        self._sponsors: list[Mark] = [marks.sponsor(rng) for _ in range(_SPONSORS)]
        self._sponsors += [mark for mark in everyday if mark.symbols]
        self._plain_sponsors = [marks.plain_name(rng) for _ in range(_SPONSORS // 2)]
        self._everyday = rng.choice(self._everyday, 50).tolist()

    def picture(self, kind: str, number: int) -> tuple[Photo, Truth]:
        if kind in ("photo", "plain"):
            example = (self.photos if kind == "photo" else self._plain)[number]
            return example.load(), Truth(tightened(example))
        if kind == "frame":
            frame = self.frames[number]
            others = Regions(frame.doubtful), Regions(frame.graphics)
            return frame.load(), Truth(frame.logos, *others)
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
            "board": lambda: self._lone_boards(canvas, rng),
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
        table = canvas.table
        logos = Regions(table[:, :4], labels=canvas.names)
        logos = upright_unless_slanted(
            logos.with_columns(dict(zip(CORNERS, table[:, 6:].T, strict=True)))
        )
        truth, ignored = logos[table[:, 4] <= Kind.DRAWN], logos[table[:, 4] == Kind.IGNORED]
        photo = Photo(simulate_camera(canvas.pixels, rng))
        return photo, Truth(truth, ignored, decoys=sorted(set(decoys)))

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

    def _lone_boards(self, canvas: Canvas, rng: Rng) -> None:
        """One or two short rows, so that a logo needs no others around it."""
        boards.add_pitch(canvas, rng)
        top, slope = rng.uniform(60, 200), rng.normal(0, rng.choice([0.01, 0.35]))
        for _ in range(rng.integers(1, 3)):
            height = int(rng.uniform(28, 70))
            pool = self._plain_sponsors if rng.random() < 0.6 else self._sponsors
            board = boards.print_board(pool[rng.integers(len(pool))], max(48, height), rng)
            boards.place_row(canvas, [board], top, height, slope, 1, rng)
            top += height * rng.choice([1.1, 2])

    def _overlays(self, canvas: Canvas, captions: TextDrawer, scores: TextDrawer, rng: Rng) -> None:
        if rng.random() < 0.6:
            boards.add_pitch(canvas, rng)
        canvas.pixels *= 1 + 0.03 * surfaces.noise(canvas.pixels.shape, 40, rng)[..., None]
        overlays = scores.add_score_bar, captions.add_caption, scores.add_channel_logo
        overlays[rng.choice(3, p=[0.45, 0.27, 0.28])](canvas, rng)


@cache
def _generator(sources: Sources) -> _ViewGenerator:
    cv2.setNumThreads(1)
    return _ViewGenerator(sources)


def sample_by_brand(examples: Sequence[Example], count: int) -> Iterator[Example]:
    for brand in sorted({example.truth.labels[0] for example in examples}):
        of_brand = [example for example in examples if example.truth.labels[0] == brand]
        # Anta stands alone for all the symbols on goods, so it gets more.
        limit = count * (3 if brand == "Anta" else 1)
        yield from (
            of_brand[index] for index in np.random.default_rng(0).permutation(len(of_brand))[:limit]
        )
