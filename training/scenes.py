"""The head's training pictures: real photos, cut up and shrunk, with invented marks on them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import cv2
import numpy as np

import painting
import surfaces
from logocli import Example
from marks import Marks

SIDE = 448
# What a box is: a real logo, an invented one, or the symbol or initial within an invented one.
REAL, DRAWN, SYMBOL, IGNORED = range(4)


@dataclass
class Scene:
    pixels: np.ndarray
    boxes: list[list[float]] = field(default_factory=list)

    def add(self, box: np.ndarray, kind: int, window: tuple[int, ...] = (0, 0, SIDE, SIDE)) -> None:
        """Record a box. One that is mostly cut off, or tiny, is neither logo nor background."""
        seen = np.clip(box, window[:2] * 2, window[2:] * 2)
        sides = seen[2:] - seen[:2]
        if sides.min() > 1:
            clear = sides.prod() > 0.5 * (box[2:] - box[:2]).prod() and sides.min() > 5
            if clear or kind != SYMBOL:
                self.boxes.append([*seen, kind if clear else IGNORED])

    def is_free(self, box: np.ndarray) -> bool:
        return not any(
            (np.minimum(box[2:], other[2:4]) > np.maximum(box[:2], other[:2])).all()
            for other in self.boxes
            if other[4] != IGNORED
        )


class Scenes:
    def __init__(self, labelled: Sequence[Example], plain: Sequence[Example], marks: Marks) -> None:
        self._labelled, self._plain = (
            [(photo.load().pixels, photo.truth.boxes.astype(float)) for photo in photos]
            for photos in (labelled, plain)
        )
        self._marks = marks

    def draw(self, seed: int) -> Scene:
        rng = np.random.default_rng(seed)
        scene = Scene(np.zeros((SIDE, SIDE, 3), np.float32))
        choice = rng.random()
        if choice < 0.36:
            self._tile(scene, rng.choice([1, 2, 3], p=[0.4, 0.35, 0.25]), 0.88, rng)
            self._paste_real(scene, rng.integers(0, 4), rng)
            self._paint_marks(scene, rng.integers(0, 3), rng)
        elif choice < 0.7:
            self._tile(scene, rng.choice([1, 2], p=[0.65, 0.35]), 0.55, rng, avoid_logos=True)
            self._paste_real(scene, rng.integers(0, 5), rng)
            self._paint_marks(scene, rng.integers(4, 16), rng)
        elif choice < 0.94:
            self._tile(scene, 1, 0.5, rng, avoid_logos=True)
            self._add_products(scene, rng)
        else:
            self._tile(scene, rng.choice([1, 2]), 0, rng)
        scene.pixels = _photographed(scene.pixels, rng)
        return scene

    def draw_extreme(self, seed: int) -> Scene:
        """Return what `draw` has too little of: goods seen close, and real logos seen from afar."""
        rng = np.random.default_rng(seed)
        scene = Scene(np.zeros((SIDE, SIDE, 3), np.float32))
        choice = rng.random()
        if choice < 0.27:
            self._tile(scene, rng.choice([3, 4, 5]), 0.85, rng)
        elif choice < 0.5:
            self._tile(scene, rng.choice([1, 2]), 0.8, rng, avoid_logos=True)
            self._paint_marks(scene, rng.integers(6, 14), rng, close=True)
        else:
            scene.pixels[:] = surfaces.material(scene.pixels.shape, rng)
            surfaces.add_seams(scene.pixels, rng)
            self._paint_marks(scene, rng.integers(2, 12), rng, close=True)
        scene.pixels = _photographed(scene.pixels, rng)
        return scene

    def _tile(
        self,
        scene: Scene,
        count: int,
        labelled_share: float,
        rng: np.random.Generator,
        avoid_logos: bool = False,
    ) -> None:
        def cuts() -> list[int]:
            inner = (np.arange(1, count) + rng.uniform(-0.25, 0.25, count - 1)) * SIDE / count
            return [0, *map(int, inner), SIDE]

        rows = cuts()
        for top, bottom in pairwise(rows):
            columns = cuts()
            for left, right in pairwise(columns):
                pool = self._labelled if rng.random() < labelled_share else self._plain
                photo = pool[rng.integers(len(pool))]
                _fill(scene, (left, top, right, bottom), *photo, avoid_logos, rng)

    def _paste_real(self, scene: Scene, count: int, rng: np.random.Generator) -> None:
        """Real logos, small, with a varying amount of what surrounds them."""
        for _ in range(count):
            pixels, boxes = self._labelled[rng.integers(len(self._labelled))]
            box = boxes[0]
            size = _log_uniform(15, 80, rng)
            shrink = min(1, 1.3 * size / np.sqrt((box[2:] - box[:2]).prod()))
            small = cv2.resize(pixels, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
            box = box * shrink
            width, height = box[2:] - box[:2]
            centre = rng.uniform(20, SIDE - 20, 2)
            move = _shift(centre) @ painting.pose(width, height, size, rng) @ _shift(-box[:2])
            around = np.array([-width, -height, width, height]) * rng.uniform(0.15, 0.9, 4)
            reach = np.clip(box + around, 0, small.shape[1::-1] * 2).astype(int)
            outline = painting.moved_corners(list(reach), move)
            if not scene.is_free(np.r_[outline.min(axis=0), outline.max(axis=0)]):
                continue
            mask = cv2.fillPoly(np.zeros((SIDE, SIDE), np.float32), [np.int32(outline)], 1)
            patch = cv2.warpPerspective(small, move, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)
            surfaces.blend(scene.pixels, patch * rng.uniform(0.6, 1.1), cv2.blur(mask, (5, 5)))
            for other in boxes * shrink:
                if (other[:2] >= reach[:2] - 1).all() and (other[2:] <= reach[2:] + 1).all():
                    scene.add(_moved_box(other, move), REAL)

    def _add_products(self, scene: Scene, rng: np.random.Generator) -> None:
        covered = np.zeros((SIDE, SIDE), np.float32)
        for _ in range(rng.integers(1, 4)):
            covered = np.maximum(covered, surfaces.add_product(scene.pixels, rng))
        for box in scene.boxes:
            left, top, right, bottom = map(int, box[:4])
            hidden = covered[top:bottom, left:right].mean()
            box[4] = box[4] if hidden < 0.2 else IGNORED if hidden < 0.8 else -1
        scene.boxes = [box for box in scene.boxes if box[4] >= 0]
        self._paint_marks(scene, rng.integers(5, 14), rng, covered)

    def _paint_marks(
        self,
        scene: Scene,
        count: int,
        rng: np.random.Generator,
        on: np.ndarray | None = None,
        close: bool = False,
    ) -> None:
        least, usual = (24, 110) if close else (15, 80)
        sizes = [
            _log_uniform(least, 200 if rng.random() < 0.3 else usual, rng) for _ in range(count)
        ]
        placed = []
        for size in sorted(sizes, reverse=True):
            mark = painting.warped(self._marks.draw(rng, close), size, rng)
            inked = np.max(mark.layers, axis=0)
            spot = _calm_spot(scene, inked.shape, on, rng)
            if spot is None:
                continue
            if close and len(mark.layers) == 1 and rng.random() < 0.5:
                surfaces.add_patch(scene.pixels, spot, rng)
            placed.append((spot, mark))
            scene.add(painting.bounds(inked) + np.tile(spot[:2], 2), DRAWN)
            for symbol in mark.symbols:
                scene.add(symbol + np.tile(spot[:2], 2), SYMBOL)
        for (left, top, right, bottom), mark in placed:
            painting.paint(scene.pixels[top:bottom, left:right], mark.layers, rng)


def _fill(
    scene: Scene,
    window: tuple[int, int, int, int],
    pixels: np.ndarray,
    boxes: np.ndarray,
    avoid_logos: bool,
    rng: np.random.Generator,
) -> None:
    """Fill the window with part of a photo."""
    left, top, right, bottom = window
    extent, size = np.array([right - left, bottom - top]), np.array(pixels.shape[1::-1])
    stretch = np.exp(rng.normal(0, 0.14) * np.array([1, -1]))
    zoom = _log_uniform(1, 2.4 if avoid_logos or not len(boxes) else 1.3, rng)
    scale = stretch * (extent / size / stretch).max() * zoom
    resized = cv2.resize(
        pixels, np.int32(np.ceil(size * scale)).tolist(), None, 0, 0, cv2.INTER_AREA
    )
    boxes = boxes * np.tile(scale, 2)
    starts = rng.random((4, 2)) * np.maximum(size * scale - extent, 0)
    if avoid_logos and len(boxes):
        away = np.linalg.norm(starts + extent / 2 - (boxes[0, :2] + boxes[0, 2:]) / 2, axis=1)
        starts = starts[np.argsort(-away)]
    angle = rng.choice([0, rng.normal(0, 10), rng.choice([-90, 90])], p=[0.5, 0.45, 0.05])
    turn = np.vstack([cv2.getRotationMatrix2D(extent / 2, angle, 1), [0, 0, 1]])
    move = turn @ _shift(-starts[0])
    tile = cv2.warpAffine(resized, move[:2], extent.tolist(), borderMode=cv2.BORDER_REPLICATE)
    if rng.random() < 0.25:
        tile = tile[..., rng.permutation(3)]
    scene.pixels[top:bottom, left:right] = tile * rng.uniform(0.7, 1.15)
    for box in boxes:
        scene.add(_moved_box(box, _shift(window[:2]) @ move), REAL, window)


def _calm_spot(
    scene: Scene, shape: tuple[int, ...], on: np.ndarray | None, rng: np.random.Generator
) -> np.ndarray | None:
    """Return the plainest of a few free places: marks are put on surfaces, not across edges."""
    extent = np.array(shape[::-1])
    if extent.max() >= SIDE:
        return None
    spots, wanted = [], rng.choice([1, 3, 6])
    for corner in rng.integers(0, SIDE - extent, (25, 2)):
        spot = np.r_[corner, corner + extent]
        inside = np.s_[spot[1] : spot[3] : 2, spot[0] : spot[2] : 2]
        if scene.is_free(spot) and (on is None or on[inside].mean() > 0.85):
            spots.append((scene.pixels[inside].std(axis=(0, 1)).sum(), spot))
            if len(spots) == wanted:
                break
    return min(spots, key=lambda pair: pair[0])[1] if spots else None


def _moved_box(box: np.ndarray, move: np.ndarray) -> np.ndarray:
    """A logo seldom fills its box's corners, so this lies between the box's and an ellipse's."""
    corners = painting.moved_corners(list(box), move)
    centre = corners.mean(axis=0)
    axes = np.abs([corners[1] - corners[0], corners[3] - corners[0]]) / 2
    half = (axes.sum(axis=0) + np.linalg.norm(axes, axis=0)) / 2
    return np.r_[centre - half, centre + half]


def _shift(by: np.ndarray | tuple[int, ...]) -> np.ndarray:
    return np.array([[1, 0, by[0]], [0, 1, by[1]], [0, 0, 1]], float)


def _log_uniform(low: float, high: float, rng: np.random.Generator) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _photographed(pixels: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One camera's light, blur, noise and JPEG over everything, to hide what was added."""
    pixels = pixels * (1 + 0.1 * surfaces.noise(pixels.shape, 150, rng))[..., None]
    pixels = pixels * np.float32(rng.normal(1, 0.05, 3))
    pixels = pixels + (pixels.mean() - pixels) * rng.uniform(-0.1, 0.3)
    pixels = cv2.GaussianBlur(
        pixels, (0, 0), rng.choice([0.3, 0.5, 0.7, 1.2], p=[0.35, 0.35, 0.2, 0.1])
    )
    pixels += rng.standard_normal((SIDE, SIDE, 1), np.float32) * rng.uniform(0, 4)
    quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(55, 98))]
    encoded = cv2.imencode(".jpg", np.uint8(np.clip(pixels, 0, 255)), quality)[1]
    return cv2.imdecode(encoded, cv2.IMREAD_COLOR)
