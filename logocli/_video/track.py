"""One picture, followed from frame to frame within a shot."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from logocli._base import Array
from logocli._formats.media.frames import Frame
from logocli._video.frame_buffer import Pyramid, TrackingFrame
from logocli._video.poses import centre_of, shifted
from logocli._video.template import SAME_PICTURE, Match, Template

GRAPHIC, FIXED, MOVING = "graphic", "fixed", "moving"
"""The kinds of motion: fixed on the screen, fixed in the scene, and moving through it."""

_CLOSE_MATCH, _MAX_COLOUR_SHIFT = 0.93, 35
_FADING_SECONDS, _LOOSE_SECONDS, _STRICT_MATCH = 0.15, 1.2, 0.8
_NEAR_REACH, _FAR_REACH = (6, 4), (36, 14)  # In a template's pixels.
_STILL, _TRAVELLED = 0.004, 0.03  # Shares of the frame's width.


class ViewLink(NamedTuple):
    """A described view of a track. `matrix` takes that view's frame to the track's unit square."""

    view: int
    matrix: Array
    time: float
    quality: float


@dataclass(eq=False)
class Track:
    """Its `poses` at the `times` of tracking frames, with the `cameras` of those frames.

    Attributes:
        start: The second at which it comes into view. `end` is when it goes, as far as is known.
        proposed_at: The second at which it was last proposed, and had these `colours`.
        evidence: The sum of the scores of the proposals that it was paired with.
        confirmed_at: The second at which that sum became enough to follow it for good.
        outlasts_cut: Whether it was in the same place before or after a cut.
    """

    template: Template
    times: list[float]
    poses: list[Array]
    cameras: list[Array]
    start: float
    end: float
    proposed_at: float
    colours: Array
    evidence: float = 0
    confirmed_at: float = math.inf
    outlasts_cut: bool = False
    links: list[ViewLink] = field(default_factory=list)

    @classmethod
    def born(cls, frame: TrackingFrame, pose: Array, template: Template | None = None) -> "Track":
        template = template or Template(frame.pyramid, pose)
        steps = [frame.time], [pose], [frame.camera]
        colours = template.colours_at(frame.pyramid, pose)
        return cls(template, *steps, frame.time, frame.end, frame.time, colours)

    @property
    def is_confirmed(self) -> bool:
        return self.confirmed_at < math.inf

    def confirm(self, frame: TrackingFrame, pose: Array) -> None:
        """Begin anew from the proposal that has confirmed it, which is likelier to be whole."""
        self.template = Template(frame.pyramid, pose)
        self.times, self.poses, self.cameras = [frame.time], [pose], [frame.camera]
        self.start = self.confirmed_at = frame.time

    def note_proposal(self, frame: TrackingFrame) -> None:
        self.proposed_at = frame.time
        self.colours = self.template.colours_at(frame.pyramid, self.poses[-1])

    def extend(self, last: TrackingFrame, frame: TrackingFrame) -> bool:
        """Follow it from its `last` frame at either end into the next one. False if it is gone."""
        is_forward = frame.time > last.time
        edge, inner = (-1, -2) if is_forward else (0, 1)
        pose = self.poses[edge]
        expected = last.motion_to(frame) @ pose
        if len(self.poses) > 1:  # Its own motion goes on too.
            carried = self.cameras[edge] @ np.linalg.inv(self.cameras[inner]) @ self.poses[inner]
            ratio = (frame.time - last.time) / (self.times[edge] - self.times[inner])
            expected = shifted(expected, (centre_of(pose) - centre_of(carried)) * min(ratio, 2))
        match = self._find(frame.pyramid, pose, expected)
        if not self._is_seen(match, frame.pyramid, frame.time):
            if self.is_confirmed:
                self._place_edge(last, frame, pose, expected)
            return False
        index = len(self.times) if is_forward else 0
        self.times.insert(index, frame.time)
        self.poses.insert(index, match.pose)
        self.cameras.insert(index, frame.camera)
        self.start, self.end = min(self.start, frame.time), max(self.end, frame.end)
        return True

    def recurring(self, frame: TrackingFrame, pose: Array) -> "Track":
        """Return a new track of the same picture, which needs no views of its own."""
        track = Track.born(frame, pose, self.template)
        track.links, track.confirmed_at = list(self.links), self.confirmed_at
        return track

    def join(self, later: "Track") -> None:
        """Go on as a track that `recurring` gave, as if the logo had been seen all the while."""
        self.times += later.times
        self.poses += later.poses
        self.cameras += later.cameras
        self.end, self.proposed_at, self.colours = later.end, later.proposed_at, later.colours

    def motion(self, width: int) -> str:
        poses = np.array(self.poses)
        on_screen = centre_of(poses) - centre_of(poses[0])
        carried = np.array(self.cameras) @ np.linalg.inv(self.cameras[0]) @ poses[0]
        with_scene = centre_of(carried) - centre_of(poses[0])
        travel, scene_travel, own_travel = (
            np.abs(path).max() / width for path in (on_screen, with_scene, on_screen - with_scene)
        )
        if travel < _STILL + min(scene_travel / 10, 2 * _STILL) and (
            self.outlasts_cut or scene_travel > _TRAVELLED
        ):
            return GRAPHIC
        # The camera's motion is not exact, least of all for what is near or far.
        return MOVING if own_travel > _TRAVELLED + 0.3 * scene_travel else FIXED

    def _is_seen(self, match: Match, pyramid: Pyramid, time: float) -> bool:
        """The further from a proposal, the closer a match must be."""
        unproposed = abs(time - self.proposed_at)
        if match.similarity < (SAME_PICTURE if unproposed < _LOOSE_SECONDS else _STRICT_MATCH):
            return False
        if unproposed < _FADING_SECONDS:
            return True
        # What was proposed while it faded is much like the empty place, but for its colour.
        shifts = self.colours - self.template.colours_at(pyramid, match.pose)
        return bool(np.linalg.norm(shifts, axis=1).min() < _MAX_COLOUR_SHIFT)

    def _find(self, pyramid: Pyramid, pose: Array, expected: Array) -> Match:
        """Try the cheap guesses first. A graphic stays where it is, whatever the camera does."""
        template = self.template
        best = Match(template.similarity(pyramid, expected), expected)
        has_stayed = len(self.poses) < 2 or np.abs(self.poses[-1] - self.poses[0]).max() < 3
        if has_stayed and np.abs(expected - pose).max() > 1e-3:
            best = max(Match(template.similarity(pyramid, pose), pose), best, key=_similarity)
        if best.similarity < _CLOSE_MATCH:
            best = max(best, template.search(pyramid, best.pose, _NEAR_REACH), key=_similarity)
        if best.similarity < SAME_PICTURE:
            best = template.search(pyramid, expected, _FAR_REACH)
        return best

    def _place_edge(
        self, last: TrackingFrame, frame: TrackingFrame, pose: Array, expected: Array
    ) -> None:
        """Find the very frame, between two tracking frames, at which it comes or goes."""
        is_forward = frame.time > last.time
        skipped: list[Frame] = frame.skipped if is_forward else last.skipped[::-1]
        if np.abs(expected - pose).max() > 2 or not skipped:
            # What moves is lost gradually, and half way is as good a guess as any.
            earlier, later = (last, frame) if is_forward else (frame, last)
            middle = round((earlier.end + later.time) / 2, 3)
            self.start, self.end = (self.start, middle) if is_forward else (middle, self.end)
            return
        for between in skipped:
            pyramid = Pyramid(between)
            match = Match(self.template.similarity(pyramid, pose), pose)
            if not self._is_seen(match, pyramid, between.time):
                return
            self.start, self.end = min(self.start, between.time), max(self.end, between.end)


def _similarity(match: Match) -> float:
    return match.similarity
