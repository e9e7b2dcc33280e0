"""From the tracks that a labelling tool gives for a video to frames with their boxes."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

from logocli._base import LogocliError
from logocli._formats.labels.annotation_file import (
    LabelledBox,
    LabelledPhoto,
    LabelledTrack,
    TrackBox,
)
from logocli._formats.media.reading import frame_times
from logocli._formats.media.video import TOLERANCE
from logocli._formats.storage import Location


def labelled_frames(video: LabelledPhoto, location: Location) -> Iterator[LabelledPhoto]:
    """Yield the keyframes and the first frame of each second, where they show a logo.

    Those are the frames that somebody drew on, and those that `detect` samples by default.
    """
    times = frame_times(location)
    tracks = [_by_frame(track, times, video) for track in video.tracks if track.boxes]
    keyframes = {int(box.position) for track in tracks for box in track if box.is_keyframe}
    seconds = {bisect_left(times, second - TOLERANCE) for second in range(int(times[-1]) + 1)}
    for frame in sorted(keyframes | seconds):
        if boxes := [box for track in tracks if (box := _box_at(track, frame))]:
            yield replace(video, boxes=boxes, timestamp=times[frame], tracks=())


def _by_frame(track: LabelledTrack, times: Sequence[float], video: LabelledPhoto) -> list[TrackBox]:
    """Return a non-empty track's boxes, with their positions as frame indices."""
    end = times[-1] + 1 if track.is_in_seconds else len(times) - 1
    if track.boxes[0].position < 0 or track.boxes[-1].position > end:
        raise LogocliError(
            f"{video.place} has a track that runs beyond {video.name}, which has {len(times)} "
            "frames. Use the video that was labelled."
        )
    if not track.is_in_seconds:
        return track.boxes
    frames = (max(bisect_right(times, box.position + TOLERANCE) - 1, 0) for box in track.boxes)
    return [box._replace(position=frame) for box, frame in zip(track.boxes, frames, strict=True)]


def _box_at(track: Sequence[TrackBox], frame: int) -> LabelledBox | None:
    index = bisect_right(track, float(frame), key=lambda box: box.position) - 1
    if index < 0:
        return None
    before = track[index]
    if before.position < frame and not before.continues:
        return None
    if before.position == frame or index + 1 == len(track):
        return before.box
    after = track[index + 1]
    fraction = (frame - before.position) / (after.position - before.position)
    left, top, right, bottom = (
        start + fraction * (end - start)
        for start, end in zip(before.box.corners, after.box.corners, strict=True)
    )
    return before.box._replace(corners=(left, top, right, bottom))
