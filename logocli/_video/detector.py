"""Choosing the frames in which the proposers run, and running them."""

import math
from typing import NamedTuple

import numpy as np

from logocli._base import HINT, Photo, Regions, box_overlaps, box_sides
from logocli._pipeline.extraction import extract, propose_in_rounds
from logocli._pipeline.model import Model
from logocli._plugins import ProposesQuickly, propose_quickly
from logocli._store.store import Store
from logocli._video.frame_buffer import FrameBuffer, Pyramid
from logocli._video.shots import ShotFrame

_INTERVAL = 0.49  # Seconds between searched frames.
_LONGEST_WAIT = 2.5
_MIN_INTERVAL = 0.15  # Before a shot's last frame, which is searched too.
_THOROUGH_INTERVAL = 10.0  # Also the longest that an unchanged picture goes unsearched.
_SHOT_INTERVAL = 0.9  # Each shot begins with a thorough search, unless cuts come faster.
_MAX_REGIONS, _SHORTLIST = 100, 20
_MIN_PROBABILITY = 0.05
_THOROUGH_WEIGHT = 1.6
_MIN_SIDE = 3


class Proposals(NamedTuple):
    """A frame as a `photo`, its `regions`, and the `weight` of their scores for the tracker."""

    photo: Photo
    regions: Regions
    weight: float = 1


class Detector:
    """Runs the quick proposers several times a second, and all of them now and then.

    Attributes:
        used_classifier: Whether a proposer gave too many regions to follow, so that the classifier
            had to pick among them.
    """

    def __init__(self, model: Model, exhaustive: bool) -> None:
        self._model, self._exhaustive = model, exhaustive
        self._is_quick = isinstance(model.parts.proposer, ProposesQuickly)
        self._searched = self._searched_thoroughly = -math.inf
        self._last: tuple[Pyramid, Regions] | None = None
        self.used_classifier = False

    def is_due(self, current: ShotFrame, buffer: FrameBuffer) -> bool:
        """In a dissolve there are only ghosts of logos, which would match both pictures."""
        waited = current.frame.end - self._searched
        if current.begins_shot or waited > _LONGEST_WAIT:
            return True
        interval = 0 if self._exhaustive else _MIN_INTERVAL if current.ends_shot else _INTERVAL
        return waited > interval and not buffer.is_dissolving

    def search(self, current: ShotFrame, pyramid: Pyramid) -> Proposals:
        frame = current.frame
        photo, self._searched = Photo(frame.pixels(frame.size)), frame.time
        interval = _SHOT_INTERVAL if current.begins_shot else _THOROUGH_INTERVAL
        is_thorough = self._exhaustive or frame.time - self._searched_thoroughly > interval
        if self._last and not is_thorough:
            searched, regions = self._last
            if searched.size == pyramid.size and searched.shows_same(pyramid):
                return Proposals(photo, regions)
        if is_thorough:
            self._searched_thoroughly = frame.time
        parts = self._model.parts
        if self._is_quick and not is_thorough:
            regions = propose_quickly(parts.proposers, photo)
        else:
            regions = Regions.merge(x for (x,) in propose_in_rounds(parts.rounds, [photo], Store()))
        regions = regions[box_sides(regions.boxes).min(axis=1) >= _MIN_SIDE]
        if regions.column(HINT, bool).sum() > _MAX_REGIONS:
            regions = self._shortlist(photo, regions)
        self._last = pyramid, regions
        # What only the slow proposers find gets no second chance soon.
        return Proposals(photo, regions, _THOROUGH_WEIGHT if is_thorough else 1)

    def _shortlist(self, photo: Photo, regions: Regions) -> Regions:
        self.used_classifier = True
        ranked = self._model.rank(*extract(self._model.parts, [photo], [regions]))[:_SHORTLIST]
        likely = ranked[self._model.calibration.chances(ranked.scores) >= _MIN_PROBABILITY]
        return regions[np.unique(box_overlaps(likely.boxes, regions.boxes).argmax(axis=1))]
