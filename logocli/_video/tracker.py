"""Following the proposed regions through one shot, as BoT-SORT does (Aharon et al., 2022).

Unlike there, a track lives by its pixels and not by proposals: it is followed backwards from where
it was first proposed, and ends as soon as its picture changes.
"""

from collections.abc import Container
from itertools import pairwise

import numpy as np
import scipy

from logocli._base import HINT, Array, Regions, box_bounds, box_overlaps
from logocli._formats.media.frames import Frame
from logocli._video.frame_buffer import BUFFER_SECONDS, FrameBuffer
from logocli._video.occlusion import was_occluded
from logocli._video.poses import corners_of, is_cut_off, pose_of
from logocli._video.track import Track

TRACKING_INTERVAL = 0.135
"""The most seconds between tracking frames."""
_MIN_IOU = 0.45
_MIN_EVIDENCE, _CUT_OFF_EVIDENCE = 0.65, 0.25
_UNCONFIRMED_SECONDS = 1.6
_MAX_TRACKS = 150
_SAME_THROUGH_CUT = 0.85
_RECOVERY_MATCH, _RECOVERY_REACH = 0.75, (12, 6)


class Tracker:
    """`live` has the tracks of the latest frame, and `ended` those that are gone."""

    def __init__(self) -> None:
        self.buffer = FrameBuffer()
        self.live: list[Track] = []
        self.ended: list[Track] = []
        self._lost: list[Track] = []

    @property
    def tracks(self) -> list[Track]:
        return [track for track in (*self.ended, *self.live) if track.is_confirmed]

    def advance(self, frame: Frame, skipped: list[Frame]) -> None:
        """Follow the tracks into the next tracking frame. `skipped` are the frames before it."""
        current, live = self.buffer.add(frame, skipped), []
        for track in self.live:
            last = self.buffer.frames[-2]
            if not track.is_confirmed and last.time - track.start > _UNCONFIRMED_SECONDS:
                continue
            if track.extend(last, current):
                live.append(track)
            elif track.is_confirmed:
                self.ended.append(track)
                self._lost.append(track)
        self.live = live

    def begin_with(self, frame: Frame, pose: Array) -> None:
        """Begin a shot with one track that is vouched for, and that no proposer need find."""
        self.live.append(Track.born(self.buffer.add(frame, []), pose))
        self.live[-1].confirmed_at = frame.time

    def keep_following(self) -> bool:
        """Take the place of `associate` for such a track. False once it is gone for good."""
        frame = self.buffer.frames[-1]
        if self._lost and not self.live:
            self._lost = self._lost[-1:]
            self._recover_lost(box_bounds(corners_of(self._guesses(self._lost[0]))))
        for track in self.live:
            track.note_proposal(frame)
        return bool(self.live or self._lost)

    def after_cut(self, frame: Frame) -> "Tracker":
        """Return a tracker at the next shot's first frame, with the tracks that stay in place."""
        tracker = Tracker()
        first = tracker.buffer.add(frame, [])
        for old in self.live:
            if old.template.similarity(first.pyramid, old.poses[-1]) >= _SAME_THROUGH_CUT:
                new = old.recurring(first, old.poses[-1])
                new.outlasts_cut = old.outlasts_cut = old.end == frame.time
                tracker.live.append(new)
        return tracker

    def associate(self, proposals: Regions, weight: float) -> dict[Track, int]:
        """Pair the latest frame's proposals with tracks, new ones if need be. Return their rows.

        Args:
            weight: How many times each score counts towards confirming its track.
        """
        corners, frame = proposals.corners, self.buffer.frames[-1]
        self._recover_lost(proposals.boxes)
        followed = corners_of(np.array([track.poses[-1] for track in self.live]).reshape(-1, 3, 3))
        in_view = box_bounds(followed).clip(0, frame.pyramid.size * 2)
        # Slanted boards have much the same upright boxes, and a leaving logo has a shorter one.
        overlaps = box_overlaps(followed, corners)
        is_leaving = (in_view != box_bounds(followed)).any(axis=1)
        overlaps[is_leaving] = box_overlaps(in_view[is_leaving], proposals.boxes)
        overlaps[overlaps < _MIN_IOU] = 0
        pairs = zip(*scipy.optimize.linear_sum_assignment(overlaps, maximize=True), strict=True)
        rows = {self.live[index]: int(row) for index, row in pairs if overlaps[index, row]}
        unpaired = np.flatnonzero(~overlaps.any(axis=0)).tolist()
        self._make_room(len(unpaired), rows)
        for row in unpaired:
            self.live.append(Track.born(frame, pose_of(corners[row])))
            rows[self.live[-1]] = row
        evidence = np.where(proposals.column(HINT, bool), 1, weight * proposals.scores)
        # What is cut off must stay a while, or it is only the rest of a logo that comes or goes.
        most = _CUT_OFF_EVIDENCE * max(1, 2 * (frame.end - frame.time))
        evidence = np.where(
            is_cut_off(proposals.boxes, frame.pyramid.size), evidence.clip(max=most), evidence
        )
        for track, row in rows.items():
            track.evidence += evidence[row]
            is_new = not track.is_confirmed and track.evidence >= _MIN_EVIDENCE
            if is_new:
                track.confirm(frame, pose_of(corners[row]))
            track.note_proposal(frame)
            if is_new:
                self._follow_back(track, -np.inf)
        return rows

    def _make_room(self, count: int, paired: Container[Track]) -> None:
        """End the tracks that have gone longest without a proposal, to keep within the limit."""
        idle = sorted((x for x in self.live if x not in paired), key=lambda x: x.proposed_at)
        for track in idle[: max(0, len(self.live) + count - _MAX_TRACKS)]:
            self.live.remove(track)
            self.ended.append(track)

    def _recover_lost(self, proposed: Array) -> None:
        """Look again for the tracks that have just ended, wherever something is proposed."""
        frame = self.buffer.frames[-1]
        self._lost = [track for track in self._lost if frame.time - track.end < BUFFER_SECONDS]
        for old in list(self._lost):
            if (pose := self._found_again(old, proposed)) is None:
                continue
            self._lost.remove(old)
            new = old.recurring(frame, pose)
            self._follow_back(new, old.times[-1])
            if was_occluded(old, new, self.buffer.frames):
                old.join(new)
                self.ended.remove(old)
                new = old
            self.live.append(new)

    def _found_again(self, track: Track, proposed: Array) -> Array | None:
        frame, guesses = self.buffer.frames[-1], self._guesses(track)
        overlaps = box_overlaps(box_bounds(corners_of(guesses)), proposed).max(axis=1, initial=0)
        if overlaps.max() < _MIN_IOU or track.times[-1] >= self.buffer.frames[-2].time:
            return None
        match = track.template.search(frame.pyramid, guesses[overlaps.argmax()], _RECOVERY_REACH)
        return match.pose if match.similarity >= _RECOVERY_MATCH else None

    def _guesses(self, track: Track) -> Array:
        """Return a lost track's pose now, if it has stayed in the scene and if on the screen."""
        last = track.poses[-1]
        return np.array(
            [self.buffer.frames[-1].camera @ np.linalg.inv(track.cameras[-1]) @ last, last]
        )

    def _follow_back(self, track: Track, until: float) -> None:
        """Follow a track back to where it came into view, which is after the second `until`."""
        earlier = (frame for frame in reversed(self.buffer.frames) if frame.time > until)
        for last, frame in pairwise(earlier):
            if not track.extend(last, frame):
                break
