"""The head's training pictures: real photos, cut up and shrunk, and drawn marks and boards."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

import boards
import english
import painting
import surfaces
from canvas import Canvas, Count, Kind, Rng, log_uniform, simulate_camera
from logocli import Array, augmentation, box_areas, box_intersections
from marks import Marks
from plain_text import TextDrawer
from real_photos import RealPhoto

SIDE = 364


class Scenes:
    def __init__(
        self, labelled: Sequence[RealPhoto], plain: Sequence[RealPhoto], icons: Path, fonts: Path
    ) -> None:
        self._labelled, self._plain = labelled, plain
        weights = np.array([photo.weight for photo in labelled])
        self._probabilities = weights / weights.sum()
        self._marks = Marks(icons, fonts)
        self._text = TextDrawer(fonts, english.random_word)

    def draw(self, seed: int) -> Canvas:
        rng = np.random.default_rng(seed)
        scene = Canvas(np.zeros((SIDE, SIDE, 3), np.float32))
        probabilities = {
            self._one_photo: 0.37,
            self._mosaic: 0.15,
            self._stadium: 0.22,
            self._marked_photo: 0.09,
            self._products: 0.06,
            self._close_up: 0.07,
            self._page: 0.025,
            self._no_logo: 0.015,
        }
        list(probabilities)[rng.choice(len(probabilities), p=list(probabilities.values()))](
            scene, rng
        )
        scene.pixels = simulate_camera(scene.pixels, rng)
        return scene

    def _one_photo(self, scene: Canvas, rng: Rng) -> None:
        self._tile(scene, 1, 1, rng)
        if rng.random() < 0.3:
            self._paste_real(scene, rng.integers(1, 4), rng)

    def _mosaic(self, scene: Canvas, rng: Rng) -> None:
        self._tile(scene, rng.choice([2, 3, 4], p=[0.6, 0.3, 0.1]), 0.9, rng)
        self._paint_marks(scene, rng.integers(0, 3), rng)

    def _stadium(self, scene: Canvas, rng: Rng) -> None:
        def board(height: int) -> boards.Board:
            if rng.random() < 0.2:
                photo = self._random_labelled(rng)
                return boards.cut_out(photo.pixels, photo.boxes, height, rng)
            mark = self._marks.sponsor(rng) if rng.random() < 0.85 else self._marks.draw(rng)
            return boards.print_board(mark, height, rng)

        self._tile(scene, rng.choice([1, 2, 5]), 0, rng)
        scene.pixels *= rng.uniform(0.3, 1)
        if rng.random() < 0.75:
            boards.add_pitch(scene, rng)
        self._paint_marks(scene, rng.integers(0, 4), rng)
        boards.add_boards(scene, board, 12, rng)
        boards.add_people(scene, rng.integers(0, 6), rng)
        self._add_overlay(scene, 0.45, rng)

    def _marked_photo(self, scene: Canvas, rng: Rng) -> None:
        self._tile(scene, rng.choice([1, 2], p=[0.65, 0.35]), 0.55, rng, avoid_logos=True)
        self._paste_real(scene, rng.integers(0, 5), rng)
        self._paint_marks(scene, rng.integers(3, 12), rng, close=rng.random() < 0.3)
        self._add_overlay(scene, 0.2, rng)

    def _products(self, scene: Canvas, rng: Rng) -> None:
        self._tile(scene, 1, 0.5, rng, avoid_logos=True)
        products = [surfaces.add_product(scene.pixels, rng) for _ in range(rng.integers(1, 4))]
        scene.occlude(covered := np.max(products, axis=0))
        self._paint_marks(scene, rng.integers(4, 11), rng, covered)

    def _close_up(self, scene: Canvas, rng: Rng) -> None:
        scene.pixels[:] = surfaces.material(scene.pixels.shape, rng)
        surfaces.add_seams(scene.pixels, rng)
        self._paint_marks(scene, rng.integers(2, 9), rng, close=True)

    def _page(self, scene: Canvas, rng: Rng) -> None:
        self._tile(scene, 1, 0, rng)
        self._text.add_page(scene, rng)

    def _no_logo(self, scene: Canvas, rng: Rng) -> None:
        self._tile(scene, rng.choice([1, 2]), 0, rng)
        self._add_overlay(scene, 0.5, rng)

    def _add_overlay(self, scene: Canvas, probability: float, rng: Rng) -> None:
        if rng.random() < probability:
            add = self._text.add_score_bar if rng.random() < 0.65 else self._text.add_caption
            add(scene, rng)

    def _random_labelled(self, rng: Rng) -> RealPhoto:
        return self._labelled[rng.choice(len(self._labelled), p=self._probabilities)]

    def _tile(
        self,
        scene: Canvas,
        count: Count,
        labelled_probability: float,
        rng: Rng,
        avoid_logos: bool = False,
    ) -> None:
        def cuts() -> list[int]:
            inner = (np.arange(1, count) + rng.uniform(-0.25, 0.25, count - 1)) * SIDE / count
            return [0, *map(int, inner), SIDE]

        for top, bottom in pairwise(cuts()):
            for left, right in pairwise(cuts()):
                photo = self._plain[int(rng.integers(len(self._plain)))]
                if rng.random() < labelled_probability:
                    photo = self._random_labelled(rng)
                _fill(scene, (left, top, right, bottom), photo, avoid_logos, rng)

    def _paste_real(self, scene: Canvas, count: Count, rng: Rng) -> None:
        """Paste small real logos, each with a random margin of its photo."""
        for _ in range(count):
            photo = self._random_labelled(rng)
            pixels, boxes = photo.pixels, photo.boxes
            box = boxes[0]
            size = log_uniform(15, 80, rng)
            shrink = min(1, 1.3 * size / np.sqrt((box[2:] - box[:2]).prod()))
            small = cv2.resize(pixels, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
            box = box * shrink
            width, height = box[2:] - box[:2]
            centre = rng.uniform(20, SIDE - 20, 2)
            homography = (
                augmentation.translation(centre)
                @ painting.random_pose(width, height, size, rng)
                @ augmentation.translation(-box[:2])
            )
            margins = np.array([-width, -height, width, height]) * rng.uniform(0.15, 0.9, 4)
            bounds = np.clip(box + margins, 0, small.shape[1::-1] * 2).astype(int)
            outline = painting.warp_corners(list(bounds), homography)
            if not scene.is_free(np.r_[outline.min(axis=0), outline.max(axis=0)]):
                continue
            mask = cv2.fillPoly(
                np.zeros((SIDE, SIDE), np.float32), [np.asarray(outline, np.int32)], 1
            )
            patch = cv2.warpPerspective(
                small, homography, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE
            )
            surfaces.blend(scene.pixels, patch * rng.uniform(0.6, 1.1), cv2.blur(mask, (5, 5)))
            for line in photo.text_boxes * shrink:
                scene.add(
                    _warp_box(np.clip(line, *bounds.reshape(2, 2)[:, [0, 1] * 2]), homography),
                    Kind.IGNORED,
                )
            for other in boxes * shrink:
                if (other[:2] >= bounds[:2] - 1).all() and (other[2:] <= bounds[2:] + 1).all():
                    scene.add(_warp_box(other, homography), Kind.REAL)

    def _paint_marks(
        self,
        scene: Canvas,
        count: Count,
        rng: Rng,
        on: Array | None = None,
        close: bool = False,
    ) -> None:
        min_size, max_size = (24, 110) if close else (15, 80)
        sizes = [
            log_uniform(min_size, 200 if rng.random() < 0.3 else max_size, rng)
            for _ in range(count)
        ]
        placed = []
        for size in sorted(sizes, reverse=True):
            wide = not close and rng.random() < 0.2
            drawn = self._marks.sponsor(rng) if wide else self._marks.draw(rng, close)
            mark = painting.warped(drawn, size, rng)
            mask = np.max(mark.layers, axis=0)
            spot = _flat_spot(scene, mask.shape, on, rng)
            if spot is None:
                continue
            if close and len(mark.layers) == 1 and rng.random() < 0.5:
                surfaces.add_patch(scene.pixels, spot, rng)
            placed.append((spot, mark))
            scene.add(painting.bounds(mask) + np.tile(spot[:2], 2), Kind.DRAWN)
            for symbol in mark.symbols:
                scene.add(symbol + np.tile(spot[:2], 2), Kind.SYMBOL)
        for (left, top, right, bottom), mark in placed:
            painting.paint(scene.pixels[top:bottom, left:right], mark.layers, rng)


def _fill(
    scene: Canvas,
    window: tuple[int, int, int, int],
    photo: RealPhoto,
    avoid_logos: bool,
    rng: Rng,
) -> None:
    """Fill the window with part of a photo."""
    left, top, right, bottom = window
    pixels, boxes = photo.pixels, photo.boxes
    extent, size = np.array([right - left, bottom - top]), np.array(pixels.shape[1::-1])
    stretch = np.exp(rng.normal(0, 0.14) * np.array([1, -1]))
    scale = stretch * (extent / size / stretch).max()
    if avoid_logos or not len(boxes):
        scale *= log_uniform(1, 2.4, rng)
    else:  # Photos are searched larger than a scene is, but their logos should stay whole.
        scale *= log_uniform(0.9, 1.6, rng)
        room = (extent / scale / (boxes[:, 2:] - boxes[:, :2])).min()
        scale *= min(1, room * rng.uniform(0.7, 1.03))
    method = cv2.INTER_AREA if scale.max() < 1 else cv2.INTER_LINEAR
    resized = cv2.resize(
        pixels, np.asarray(np.ceil(size * scale), np.int32).tolist(), None, 0, 0, method
    )
    boxes = boxes * np.tile(scale, 2)
    starts = rng.random((4, 2)) * np.maximum(size * scale - extent, 0)
    starts += np.minimum(size * scale - extent, 0) / 2
    if len(boxes):
        middle = (boxes[0, :2] + boxes[0, 2:] - extent) / 2
        starts[0] = np.where(
            size * scale > extent, middle.clip(0, size * scale - extent), starts[0]
        )
        starts[0] = (3 * starts[0] + starts[1]) / 4
        distances = np.linalg.norm(starts + extent / 2 - (boxes[0, :2] + boxes[0, 2:]) / 2, axis=1)
        starts = starts[np.argsort(-distances if avoid_logos else distances)]
    angle = rng.choice([0, rng.normal(0, 10), rng.choice([-90, 90])], p=[0.6, 0.36, 0.04])
    rotation = np.vstack([cv2.getRotationMatrix2D(extent / 2, angle, 1), [0, 0, 1]])
    homography = rotation @ augmentation.translation(-starts[0])
    tile = cv2.warpAffine(resized, homography[:2], extent.tolist(), borderMode=cv2.BORDER_REPLICATE)
    if rng.random() < 0.25:
        tile = tile[..., rng.permutation(3)]
    scene.pixels[top:bottom, left:right] = tile * rng.uniform(0.7, 1.15)
    homography = augmentation.translation(window[:2]) @ homography
    text_boxes = photo.text_boxes * np.tile(scale, 2)
    has_text = box_intersections(boxes, text_boxes).sum(axis=1) > 0.15 * box_areas(boxes)
    for box, has_letters in zip(boxes, has_text, strict=True):
        for kind in [Kind.REAL] if has_letters else [Kind.REAL, Kind.SYMBOL]:
            scene.add(_warp_box(box, homography), kind, window)
    for line in text_boxes:
        scene.add(_warp_box(line, homography), Kind.IGNORED, window)
    if len(boxes):
        scene.add(np.array(window, float), Kind.PARTLY_LABELLED)


def _flat_spot(scene: Canvas, shape: tuple[int, ...], on: Array | None, rng: Rng) -> Array | None:
    """Return the plainest of a few free places: marks are put on surfaces, not across edges."""
    extent = np.array(shape[::-1])
    if extent.max() >= SIDE:
        return None
    spots = []
    count = rng.choice([1, 3, 6])
    for corner in rng.integers(0, SIDE - extent, (25, 2)):
        spot = np.r_[corner, corner + extent]
        inside = np.s_[spot[1] : spot[3] : 2, spot[0] : spot[2] : 2]
        if scene.is_free(spot) and (on is None or on[inside].mean() > 0.85):
            spots.append((scene.pixels[inside].std(axis=(0, 1)).sum(), spot))
            if len(spots) == count:
                break
    return min(spots, key=lambda pair: pair[0])[1] if spots else None


def _warp_box(box: Array, homography: Array) -> Array:
    """Return the mean of the warped box's bounds and its ellipse's: few logos fill the corners."""
    corners = painting.warp_corners(list(box), homography)
    centre = corners.mean(axis=0)
    axes = np.abs([corners[1] - corners[0], corners[3] - corners[0]]) / 2
    half = (axes.sum(axis=0) + np.linalg.norm(axes, axis=0)) / 2
    return np.r_[centre - half, centre + half]
