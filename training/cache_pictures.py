"""Prepare the proposer's training pictures, each with the OCR's text map. Resumes if stopped."""

import argparse
import os
import pickle
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np

from broadcast_frames import Frame, unlabelled_frames
from canvas import Canvas, Kind
from logocli import (
    Array,
    Example,
    Photo,
    Pixels,
    box_areas,
    box_bounds,
    box_intersections,
    box_overlaps,
    thread_count,
)
from logocli_deep.text import ocr
from logocli_deep.text.detection import lines_of
from pictures import Picture, read_pictures
from real_photos import labelled_examples, plain_examples, tightened
from scenes import Scenes

_SHARD = 100
_OCR_STRIDE = 32
_TEXT_SEARCH_SIZE = 448
_UPRIGHT_TRUST = 0.2  # Nobody has marked the corners of real logos, but most are about level.


def _text_map(pixels: Pixels, scale: float) -> tuple[Array, Array]:
    """Return `Picture.text`, and the (lines, 4, 2) corners of the text."""
    size = np.array(pixels.shape[1::-1])
    searched = np.maximum(np.rint(size * scale / _OCR_STRIDE), 1).astype(int) * _OCR_STRIDE
    probabilities = ocr.run("det", Photo(pixels).resized(*searched))[0]
    halved = cv2.resize(probabilities, (size // 2).tolist(), interpolation=cv2.INTER_AREA)
    return (halved * 255).astype(np.uint8), lines_of(probabilities, size)


def _add_real_logos(canvas: Canvas, boxes: Array, lines: Array) -> None:
    """A logo that is mostly one line of text is turned like it. One without text is a symbol."""
    bounds = box_bounds(lines)
    has_text = box_intersections(boxes, bounds).sum(axis=1) > 0.15 * box_areas(boxes)
    for box, has_letters, overlaps in zip(
        boxes, has_text, box_overlaps(boxes, bounds), strict=True
    ):
        if overlaps.max(initial=0) > 0.5:
            canvas.add(box, Kind.REAL, corners=lines[overlaps.argmax()], trust=0.7)
        else:
            canvas.add(box, Kind.REAL, trust=_UPRIGHT_TRUST)
        if not has_letters:
            canvas.add(box, Kind.SYMBOL)


def _photo(item: tuple[Example, float]) -> Picture:
    """Only a photo's own brand is boxed, so its other lettering is neither logo nor background."""
    example, weight = item
    canvas = Canvas(example.load().pixels)
    text, lines = _text_map(canvas.pixels, min(_TEXT_SEARCH_SIZE / canvas.size.prod() ** 0.5, 1))
    _add_real_logos(canvas, tightened(example).boxes, lines)
    for box in box_bounds(lines):
        canvas.add(box, Kind.IGNORED)
    if len(example.truth):
        canvas.add(np.r_[0, 0, canvas.size], Kind.PARTLY_LABELLED)
    return Picture(canvas.pixels, canvas.table, text, weight)


def _frame(frame: Frame) -> Picture:
    canvas = Canvas(frame.load().pixels)
    text, lines = _text_map(canvas.pixels, 1.2)
    _add_real_logos(canvas, frame.logos.boxes, lines)
    lettering = box_bounds(lines)
    is_graphic = box_intersections(lettering, frame.graphics).sum(axis=1) > box_areas(lettering) / 2
    for box in (*lettering[~is_graphic], *frame.doubtful):
        canvas.add(box, Kind.IGNORED)
    return Picture(canvas.pixels, canvas.table, text)


def _scene(folder: Path, icons: Path, fonts: Path, seed: int) -> Picture:
    canvas = _scenes(folder, icons, fonts).draw(seed)
    return Picture(canvas.pixels, canvas.table, _text_map(canvas.pixels, 1)[0])


@cache
def _scenes(folder: Path, icons: Path, fonts: Path) -> Scenes:
    labelled, plain, frames = (read_pictures(folder, name) for name in ("photo", "plain", "frame"))
    return Scenes(labelled, plain, frames, icons, fonts)


def _write_shard(make: Callable[..., Picture], file: Path, items: Sequence[object]) -> None:
    cv2.setNumThreads(1)
    if not file.exists():
        draft = file.with_suffix(".partial")
        draft.write_bytes(pickle.dumps(list(map(make, items))))
        draft.replace(file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of photo sets; see docs/benchmarks.md")
    parser.add_argument("icons", type=Path, help="the icons folder of npm's simple-icons")
    parser.add_argument("fonts", type=Path, help="fonts, one folder a family")
    parser.add_argument("cache", type=Path)
    parser.add_argument("--scenes", type=int, default=10_000)
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    examples = labelled_examples(args.data)
    counts = Counter(example.truth.labels[0] for example in examples)
    sources: dict[str, tuple[Callable[..., Picture], Sequence[object]]] = {
        "photo": (_photo, [(e, counts[e.truth.labels[0]] ** -0.5) for e in examples]),
        "plain": (_photo, [(example, 1) for example in plain_examples(args.data)]),
        "frame": (_frame, unlabelled_frames(args.data, held_out=False)),
        "scene": (partial(_scene, args.cache, args.icons, args.fonts), range(args.scenes)),
    }
    workers = thread_count()
    os.environ.update(LOGOCLI_THREADS="1", OMP_NUM_THREADS="1")
    with get_context("spawn").Pool(workers) as pool:
        for name, (make, items) in sources.items():
            shards = [
                (make, args.cache / f"{name}-{start:05}.pickle", items[start : start + _SHARD])
                for start in range(0, len(items), _SHARD)
            ]
            pool.starmap(_write_shard, shards, chunksize=1)


if __name__ == "__main__":
    main()
