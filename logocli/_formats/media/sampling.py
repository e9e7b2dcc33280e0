"""Choosing which frames of a video to search."""

from typing import NamedTuple

import numpy as np

from logocli._base.arrays import Array
from logocli._base.errors import PhotoError
from logocli._formats.media.containers import is_cut_short
from logocli._formats.media.photos import check_pixels, reading
from logocli._formats.media.video import TOLERANCE, Video
from logocli._formats.storage import Location, open_file

_LONGEST_SECONDS = 1e7
# Trimming keeps hidden packets only as far as the next key frame on each side.
_MOST_TRIMMED_SECONDS = 30


class Sample(NamedTuple):
    """A frame's own time, and the seconds of video that it stands for."""

    timestamp: float
    duration: float


class Sampling(NamedTuple):
    """The frames to search, and what is wrong with the rest of the video, if anything is."""

    samples: list[Sample]
    fault: str | None


def sample_video(location: Location, fps: float, max_megapixels: float) -> Sampling:
    """Choose the frame that is on screen at each `1 / fps` seconds, decoding only the last few.

    A frame that stays for several of those moments is chosen once.
    """
    with Video(location) as video:
        check_pixels(*video.size, max_megapixels)
        packets = video.packet_times()
    times = np.unique(np.round(packets, 3).clip(min=0))
    if not len(times) or times[-1] > _LONGEST_SECONDS or (len(times) == 1 and len(packets) > 2):
        raise PhotoError("the video has no frames with usable times")
    with Video(location) as video:
        shown = _shown(times, np.array(video.last_times(times[-1]))) if video.can_seek else times
    with reading(), open_file(location) as file:
        is_cut = is_cut_short(file)

    gaps = np.diff(shown)
    end = shown[-1] + (np.median(gaps) if len(gaps) else 1 / video.rate)
    # The header alone knows how long the last frame stays, but it may count sound or an offset.
    is_reliable = len(packets) == video.frame_count or gaps.max(initial=0) > 1.5 / video.rate
    if is_reliable and not is_cut and len(shown) == len(times):
        end = max(end, video.frame_count / video.rate)
    fault = f"the file is cut short, after {end:.1f} s" if is_cut else None
    if not is_cut and times[-1] - shown[-1] > _MOST_TRIMMED_SECONDS:
        fault = f"only {end:.1f} s of {times[-1]:.1f} s can be decoded"
    return Sampling(_on_screen(shown, float(end), fps), fault)


def _shown(times: Array, last_decoded: Array) -> Array:
    """Return the times of the frames that a player shows.

    A trimmed MP4 keeps packets from before its start, and OpenCV counts packets' times from the
    first of those. A cut file has packets at its end that cannot be decoded.
    """
    if not len(last_decoded):
        raise PhotoError("none of the video's frames can be decoded")

    def misfit(shifted: Array) -> float:
        nearest = np.searchsorted(shifted, last_decoded - 2 * TOLERANCE).clip(max=len(shifted) - 1)
        return float((np.abs(shifted[nearest] - last_decoded) > 2 * TOLERANCE).sum())

    best = min(times, (times - times[-1] + last_decoded.max()).round(3), key=misfit)
    kept = best[(best > -TOLERANCE) & (best < last_decoded.max() + TOLERANCE)]
    return np.abs(kept) if len(kept) else last_decoded.round(3)


def _on_screen(times: Array, end: float, fps: float) -> list[Sample]:
    # A frame is chosen if some moment falls between its time and the next frame's.
    moments_before = np.ceil((np.append(times, end) - TOLERANCE / 2) * fps)
    chosen = np.diff(moments_before) > 0
    chosen[0] = True
    starts = times[chosen]
    return list(map(Sample, starts.tolist(), np.diff(starts, append=end).round(3).tolist()))
