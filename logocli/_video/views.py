"""Describing a few good views of each track, and none of a picture that is known already."""

import math
from collections import deque
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from logocli._base import Array, Features, Photo, Regions, box_areas, box_overlaps, box_sides
from logocli._plugins import Parts
from logocli._video.frame_buffer import Pyramid
from logocli._video.poses import corners_of, is_cut_off, pose_of
from logocli._video.template import Template
from logocli._video.track import Track, ViewLink

_LOOKAHEAD = 3  # Searched frames: a view is described only if none of so many later ones is better.
_MAX_VIEWS = 4
_BETTER = 1.4
_FIRST_WAIT, _WAIT_GROWTH = 1.5, 3  # Seconds to a second view that is no better, and to later ones.
_LEGIBLE_SIZE = 120  # The root of an area, in pixels, past which a logo is no easier to name.
_CUT_OFF_FACTOR = 0.4
_SIGNATURE_SIZE = 16, 6
_MIN_SIGNATURE_COSINE, _CANDIDATES = 0.5, 2
_SAME_VIEW, _SAME_IOU, _REACH = 0.88, 0.6, (6, 4)
_SAME_GUESS_IOU = 0.9
_THUMBNAIL_SIDE = 160
_BATCH_VIEWS, _BATCH_FRAMES = 64, 6  # Enough to keep a GPU busy; the frames wait in memory.


@dataclass(frozen=True)
class SearchedFrame:
    """A frame's `proposals`, and for each of its tracks the row among them and the tracked pose."""

    time: float
    photo: Photo
    pyramid: Pyramid
    proposals: Regions
    rows: dict[Track, int]
    poses: dict[Track, Array]


class _Candidate(NamedTuple):
    """A view that could be described."""

    template: Template
    pose: Array
    sharpness: float
    quality: float


class Chosen(NamedTuple):
    """The views of one frame. `thumbnails` are JPEG files that show their surroundings too."""

    time: float
    regions: Regions
    sharpness: list[float]
    thumbnails: list[bytes]


class ViewChooser:
    """Takes a segment's searched frames in order, and gives their tracks `links` to views.

    Attributes:
        features: Those of each of the `chosen` frames, complete after `describe_batch`.
    """

    def __init__(self, parts: Parts, exhaustive: bool) -> None:
        self._parts, self._exhaustive = parts, exhaustive
        # A proposer that only guesses frames each copy of a logo anew, and few boxes can be named.
        self._min_place_iou = 0 if parts.proposer.gives_probabilities else _SAME_GUESS_IOU
        self._waiting = deque[tuple[SearchedFrame, dict[Track, _Candidate]]]()
        self._known: list[_Candidate] = []
        self._signatures = np.empty((0, 3 * math.prod(_SIGNATURE_SIZE)), np.float32)
        self._undescribed: list[tuple[Photo, Regions]] = []
        self.chosen: list[Chosen] = []
        self.features: list[Features] = []

    def add(self, frame: SearchedFrame) -> None:
        regions, size = frame.proposals, frame.pyramid.size
        corners = regions.corners
        weights = np.minimum(np.sqrt(box_areas(corners)), _LEGIBLE_SIZE)
        weights *= np.where(is_cut_off(regions.boxes, size), _CUT_OFF_FACTOR, 1)
        if self._parts.proposer.gives_probabilities:
            weights *= np.sqrt(regions.scores.clip(0.1, 1))
        candidates = {}
        for track, row in frame.rows.items():
            pose = pose_of(corners[row])
            # What lies beyond the followed picture may have changed, and must not name it.
            if _iou(pose, frame.poses[track]) < _SAME_IOU:
                continue
            template = Template(frame.pyramid, pose)
            sharpness = _sharpness(template.pixels)
            candidates[track] = _Candidate(template, pose, sharpness, weights[row] * sharpness)
        self._waiting.append((frame, candidates))
        if len(self._waiting) > _LOOKAHEAD:
            self._choose_in_oldest()

    def finish_shot(self) -> None:
        while self._waiting:
            self._choose_in_oldest()

    def describe_batch(self) -> None:
        """Describe the views that have been chosen since the last batch."""
        if self._undescribed:
            photos, regions = zip(*self._undescribed, strict=True)
            self.features += self._parts.blocks(photos, regions, quickly=True)
            self._undescribed.clear()

    def _choose_in_oldest(self) -> None:
        frame, candidates = self._waiting.popleft()
        rows, first = [], len(self._known)
        for track, candidate in sorted(candidates.items(), key=lambda pair: -pair[1].quality):
            if not self._is_wanted(track, candidate, frame.time):
                continue
            view, to_frame = self._recognised(candidate, frame.pyramid, first)
            if view == len(self._known):
                self._known.append(candidate)
                self._signatures = np.vstack([self._signatures, _signature(candidate.template)])
                rows.append(frame.rows[track])
            matrix = np.linalg.inv(frame.poses[track]) @ to_frame
            track.links.append(ViewLink(view, matrix, frame.time, candidate.quality))
        if rows:
            regions = frame.proposals[rows]
            sharpness = [candidate.sharpness for candidate in self._known[first:]]
            thumbnails = [_thumbnail(frame.photo, box) for box in regions.boxes]
            self.chosen.append(Chosen(frame.time, regions, sharpness, thumbnails))
            self._undescribed.append((frame.photo, regions))
            counts = [len(views) for _, views in self._undescribed]
            if sum(counts) >= _BATCH_VIEWS or len(counts) >= _BATCH_FRAMES:
                self.describe_batch()

    def _is_wanted(self, track: Track, candidate: _Candidate, time: float) -> bool:
        if self._exhaustive or time < track.confirmed_at:
            return time >= track.confirmed_at
        later = (others[track].quality for _, others in self._waiting if track in others)
        if max(later, default=0) > candidate.quality:
            return False
        if not track.links:
            return True
        count, waited = len(track.links), time - max(link.time for link in track.links)
        is_better = candidate.quality > _BETTER * max(link.quality for link in track.links)
        return count < _MAX_VIEWS and (
            is_better or waited > _FIRST_WAIT * _WAIT_GROWTH ** (count - 1)
        )

    def _recognised(self, new: _Candidate, pyramid: Pyramid, first: int) -> tuple[int, Array]:
        """Return this picture's view, a new one unless known, and the matrix from its frame.

        Views from the number `first` on are of this very frame.
        """
        cosines = self._signatures @ _signature(new.template)
        for view in np.argsort(-cosines)[: 0 if self._exhaustive else _CANDIDATES].tolist():
            known = self._known[view]
            if cosines[view] < _MIN_SIGNATURE_COSINE or _BETTER * known.quality < new.quality:
                continue
            place_iou = _iou(known.pose, new.pose)
            if place_iou < self._min_place_iou:
                continue
            if view >= first and place_iou:  # The classifier chooses among those.
                continue
            match = known.template.search(pyramid, new.pose, _REACH)
            if match.similarity >= _SAME_VIEW and _iou(match.pose, new.pose) >= _SAME_IOU:
                return view, match.pose @ np.linalg.inv(known.pose)
        return len(self._known), np.eye(3)


def _iou(first: Array, second: Array) -> float:
    return float(box_overlaps(corners_of(first)[None], corners_of(second)[None])[0, 0])


def _sharpness(pixels: Array) -> float:
    """The mean step between neighbouring pixels along the logo, in levels. Blur lowers it."""
    return float(np.abs(np.diff(pixels, axis=1)).mean())


def _signature(template: Template) -> Array:
    """A coarse unit vector, by which the few known views worth comparing are picked."""
    coarse = cv2.resize(template.pixels, _SIGNATURE_SIZE, interpolation=cv2.INTER_AREA)
    values = (coarse - coarse.mean(axis=1, keepdims=True)).ravel()
    return values / (np.linalg.norm(values) + 1e-6)


def _thumbnail(photo: Photo, box: Array) -> bytes:
    margin = box_sides(box[None]).min()
    left, top, right, bottom = (box + margin * np.array([-1, -1, 1, 1])).clip(0).astype(int)
    pixels = Photo(photo.pixels[top : bottom + 1, left : right + 1]).shrunk(_THUMBNAIL_SIDE)[0]
    return cv2.imencode(".jpg", pixels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 75])[1].tobytes()
