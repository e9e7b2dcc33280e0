"""Whether a logo that was gone for a while was only hidden by something in front of it."""

from collections.abc import Sequence

import numpy as np

from logocli._base import Array
from logocli._video.frame_buffer import TrackingFrame
from logocli._video.poses import centre_of, shifted
from logocli._video.template import SAME_PICTURE, Template
from logocli._video.track import Track

LONGEST_GAP = 3.0
_MIN_OCCLUDED_SHARE, _UNEVEN, _BRIEF_FRAMES = 0.75, 0.35, 2
_OUTSIDE = 0.55  # In the logo's heights: the gap to the strips above and below that are watched.
_CHANGED_LEVELS, _CHANGED_SHARE = 25, 0.25


def was_occluded(earlier: Track, later: Track, frames: Sequence[TrackingFrame]) -> bool:
    """Occlusion test, for the gap between two tracks of one picture.

    What passes in front covers a logo part by part, and reaches beyond it. A board
    that changes its advert does not reach beyond, and a dissolve changes all parts at once.
    """
    span = [frame for frame in frames if earlier.times[-1] <= frame.time <= later.times[0]]
    if not span or span[0].time > earlier.times[-1] or later.start - earlier.end > LONGEST_GAP:
        return False
    template, poses = earlier.template, _poses_between(earlier.poses[-1], later.poses[0], span)
    is_partly_seen, is_uneven, is_covered = np.zeros((3, len(span[1:-1])), bool)
    for index, (frame, pose) in enumerate(zip(span[1:-1], poses[1:-1], strict=True)):
        if not template.is_in_view(frame.pyramid, pose):
            return False
        parts = template.part_similarities(frame.pyramid, pose)
        is_partly_seen[index] = max(parts) >= SAME_PICTURE
        is_uneven[index] = min(parts) < max(parts) - _UNEVEN
        is_covered[index] = _is_covered(template, frame, pose, span[0], poses[0])
    is_explained = is_partly_seen | is_covered
    if len(is_explained) <= _BRIEF_FRAMES:  # A flash, a jolt, or someone quick.
        return bool(is_explained.all())
    has_passed = (is_partly_seen & is_uneven).any() and is_covered.any()
    return bool(has_passed and is_explained.mean() >= _MIN_OCCLUDED_SHARE)


def _poses_between(first: Array, last: Array, span: Sequence[TrackingFrame]) -> list[Array]:
    """What moves most in a plain picture may be the passer-by, so the camera may be wrong."""
    paths = [span[0].motion_to(frame) @ first for frame in span], [first] * len(span)
    path = min(paths, key=lambda path: np.abs(centre_of(path[-1]) - centre_of(last)).max())
    drifts = np.outer(np.linspace(0, 1, len(span)), centre_of(last) - centre_of(path[-1]))
    return list(map(shifted, path, drifts))


def _is_covered(
    template: Template, frame: TrackingFrame, pose: Array, clear: TrackingFrame, clear_pose: Array
) -> bool:
    """Return whether the strips above and below a logo have changed since the `clear` frame.

    A graphic's surroundings change with the scene, so they are looked up in both ways.
    """
    for top in -_OUTSIDE - 1 / 3, 1 + _OUTSIDE:
        strip = np.array([[1, 0, 0], [0, 1 / 3, top], [0, 0, 1]])
        now = template.sample(frame.pyramid, pose @ strip)
        places = clear_pose, frame.motion_to(clear) @ pose
        changes = (np.abs(now - template.sample(clear.pyramid, x @ strip)) for x in places)
        if min((x.max(axis=2) > _CHANGED_LEVELS).mean() for x in changes) < _CHANGED_SHARE:
            return False
    return True
