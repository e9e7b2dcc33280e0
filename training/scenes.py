"""The proposer's drawn pictures: marks, boards and plain text, on real and drawn backgrounds."""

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
from logocli import Array, augmentation, box_bounds
from marks import TESTED, Mark, Marks
from pictures import Picture, paste_crop
from plain_text import TextDrawer

SIDE = 384


class Scenes:
    """Draws on `labelled` photos, `plain` ones without logos, and `frames` of broadcasts."""

    def __init__(
        self,
        labelled: Sequence[Picture],
        plain: Sequence[Picture],
        frames: Sequence[Picture],
        icons: Path,
        fonts: Path,
    ) -> None:
        self._labelled, self._plain, self._frames = labelled, plain, frames
        weights = np.array([photo.weight for photo in labelled])
        self._probabilities = weights / weights.sum()
        self._marks = Marks(icons, fonts)
        self._text = TextDrawer(fonts, english.random_word)

    def draw(self, seed: int) -> Canvas:
        rng = np.random.default_rng(seed)
        scene = Canvas(np.zeros((SIDE, SIDE, 3), np.float32))
        probabilities = {
            self._stadium: 0.38,
            self._marked_photo: 0.28,
            self._products: 0.14,
            self._close_up: 0.13,
            self._page: 0.04,
            self._no_logo: 0.03,
        }
        list(probabilities)[rng.choice(len(probabilities), p=list(probabilities.values()))](
            scene, rng
        )
        scene.pixels = simulate_camera(scene.pixels, rng)
        return scene

    def _stadium(self, scene: Canvas, rng: Rng) -> None:
        def board(height: int) -> boards.Board:
            if rng.random() < 0.2:
                photo = self._random_labelled(rng)
                return boards.cut_out(photo.pixels, photo.logos, height, rng)
            mark = self._sponsor(rng) if rng.random() < 0.85 else self._marks.draw(rng)
            return boards.print_board(mark, height, rng)

        if is_real := rng.random() < 0.6:
            frame = self._frames[int(rng.integers(len(self._frames)))]
            paste_crop(scene, frame, (0, 0, SIDE, SIDE), log_uniform(0.8, 2.5, rng), rng)
        else:
            self._tile(scene, rng.choice([1, 2, 5]), 0, rng)
        scene.pixels *= rng.uniform(0.4, 1.05)
        if not is_real and rng.random() < 0.75:
            boards.add_pitch(scene, rng)
        self._paint_marks(scene, rng.integers(0, 4), rng)
        boards.add_boards(scene, board, 11, rng)
        boards.add_people(scene, rng.integers(0, 6), rng)
        self._add_overlay(scene, 0.45, rng)

    def _marked_photo(self, scene: Canvas, rng: Rng) -> None:
        self._tile(scene, rng.choice([1, 2], p=[0.65, 0.35]), 0.75, rng)
        self._paste_real(scene, rng.integers(0, 5), rng)
        self._paint_marks(scene, rng.integers(3, 12), rng, close=rng.random() < 0.3)
        self._add_overlay(scene, 0.2, rng)

    def _products(self, scene: Canvas, rng: Rng) -> None:
        self._tile(scene, 1, 0.5, rng)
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

    def _sponsor(self, rng: Rng) -> Mark:
        """Some are named with real words, which SigLIP reads otherwise than invented ones."""
        name = " ".join(english.random_word(rng, flatness=1) for _ in range(rng.choice([1, 1, 2])))
        is_usable = len(name) > 2 and not any(x.startswith(TESTED) for x in name.lower().split())
        return self._marks.sponsor(rng, name.title() if is_usable and rng.random() < 0.4 else "")

    def _random_labelled(self, rng: Rng) -> Picture:
        return self._labelled[rng.choice(len(self._labelled), p=self._probabilities)]

    def _tile(self, scene: Canvas, count: Count, labelled_probability: float, rng: Rng) -> None:
        def cuts() -> list[int]:
            inner = (np.arange(1, count) + rng.uniform(-0.25, 0.25, count - 1)) * SIDE / count
            return [0, *map(int, inner), SIDE]

        for top, bottom in pairwise(cuts()):
            for left, right in pairwise(cuts()):
                photo = self._plain[int(rng.integers(len(self._plain)))]
                if rng.random() < labelled_probability:
                    photo = self._random_labelled(rng)
                cover = max(right - left, bottom - top) / min(photo.pixels.shape[:2])
                scale = cover * log_uniform(1, 2.4, rng)
                paste_crop(scene, photo, (left, top, right, bottom), scale, rng)

    def _paste_real(self, scene: Canvas, count: Count, rng: Rng) -> None:
        """Paste small real logos, each with a random margin of its photo."""
        for _ in range(count):
            photo = self._random_labelled(rng)
            pixels, box = photo.pixels, photo.logos[0]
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
            inside = photo.table[photo.table[:, 4] != Kind.PARTLY_LABELLED]
            inside[:, :4] *= shrink
            window = box_bounds(outline[None])[0].clip(0, SIDE)
            scene.add_warped(inside, homography, tuple(window))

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
            drawn = self._sponsor(rng) if wide else self._marks.draw(rng, close)
            mark = painting.warped(drawn, size, rng)
            mask = np.max(mark.layers, axis=0)
            spot = _flat_spot(scene, mask.shape, on, rng)
            if spot is None:
                continue
            if close and len(mark.layers) == 1 and rng.random() < 0.5:
                surfaces.add_patch(scene.pixels, spot, rng)
            placed.append((spot, mark))
            scene.add(
                painting.bounds(mask) + np.tile(spot[:2], 2), Kind.DRAWN, corners=mark.corners
            )
            for symbol in mark.symbols:
                scene.add(symbol + np.tile(spot[:2], 2), Kind.SYMBOL)
        for (left, top, right, bottom), mark in placed:
            painting.paint(scene.pixels[top:bottom, left:right], mark.layers, rng)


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
