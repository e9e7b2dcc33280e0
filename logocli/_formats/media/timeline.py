"""How long a video is, and what is amiss with its times, mostly without decoding it."""

import hashlib
import os
from contextlib import closing
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np

from logocli._base import Array, PhotoError
from logocli._formats.media import containers, signatures
from logocli._formats.media.animation import Animation
from logocli._formats.media.capture import Capture
from logocli._formats.media.containers import Container
from logocli._formats.media.photos import check_pixels, reading
from logocli._formats.media.video import TOLERANCE, Clock, Video
from logocli._formats.storage import Location, open_file

_LONGEST_SECONDS = 1e7
# Trimming keeps hidden packets only as far as the next key frame on each side.
_MOST_TRIMMED_SECONDS = 30
_REORDERED = 16  # No codec holds back more frames.
_LONGEST_HOLD, _LONGEST_STREAMED_HOLD = 600.0, 10.0
_STREAMS = Container.TRANSPORT_STREAM, Container.OTHER_STREAM
_SAMPLES, _SAMPLE_BYTES = 8, 1 << 14


@dataclass(frozen=True)
class Timeline:
    """A video runs from 0 to `end` seconds. `fault` says what is wrong with any rest."""

    clock: Clock
    end: float
    digest: str
    fault: str | None = None


def read_timeline(location: Location, max_megapixels: float) -> Timeline:
    with reading(), open_file(location) as file:
        digest = video_digest(file)
        if signatures.is_photo(_head(file)):
            return _of_animation(location, digest, max_megapixels)
        with closing(Capture(location)) as capture:
            check_pixels(*capture.size, max_megapixels)
            packets = np.array(capture.packet_times())
        times = np.unique(packets.round(3).clip(min=0))
        if not len(times) or (len(times) == 1 and len(packets) > 2):
            raise PhotoError("the video has no frames with usable times")
        clock = _clock(file, packets, capture.frame_count / capture.rate)
        is_cut, is_timed = containers.is_cut_short(file), containers.times_its_picture(file)
        is_damaged = clock.is_damaged or (
            is_timed and len(packets) < capture.frame_count and _is_steady(times)
        )

    with Video(location, clock) as video:
        if not clock.is_regular:
            times = shown = np.array(list(video.times_from(0)))
        elif video.can_seek:
            shown = _shown(times, np.array(list(video.times_from(times[-1] - 0.5))))
        else:
            shown = times
    if not len(shown) or shown[-1] > _LONGEST_SECONDS:
        raise PhotoError("the video has no frames with usable times")
    gaps, stated = np.diff(shown), capture.frame_count / capture.rate
    end = float(shown[-1] + (np.median(gaps) if len(gaps) else 1 / capture.rate))
    # The header alone knows how long the last frame stays, but it may count an offset.
    is_exact = len(packets) == capture.frame_count or gaps.max(initial=0) > 1.5 / capture.rate
    if (
        is_timed
        and is_exact
        and clock.is_regular
        and len(shown) == len(times)
        and not (is_cut or is_damaged)
    ):
        end = max(end, stated)
    whole = max(times[-1], stated * is_timed)
    fault = None
    if is_cut:
        fault = f"the file is cut short, after {end:.1f} s"
    elif whole - end > (0.5 if is_damaged else _MOST_TRIMMED_SECONDS):
        fault = lost_stretch(end, whole)
    return Timeline(clock, round(end, 3), digest, fault)


def read_clock(location: Location) -> Clock:
    """Return what `read_timeline` does, as quickly as the container allows."""
    with reading(), open_file(location) as file:
        if signatures.is_photo(head := _head(file)):
            return Clock(is_animation=True)
        if containers.container_of(head) in (Container.MP4, Container.AVI):
            return Clock()
        with closing(Capture(location)) as capture:
            return _clock(
                file, np.array(capture.packet_times()), capture.frame_count / capture.rate
            )


def video_digest(file: BinaryIO) -> str:
    """Return a hash of a file's length and of a few stretches, since all of it may be gigabytes."""
    size = file.seek(0, os.SEEK_END)
    hashed = hashlib.sha256(str(size).encode())
    length = size if size < 1 << 22 else _SAMPLE_BYTES
    for start in np.unique(np.linspace(0, size - length, _SAMPLES).astype(np.int64)).tolist():
        file.seek(start)
        hashed.update(file.read(length))
    return hashed.hexdigest()[:16]


def lost_stretch(start: float, end: float) -> str:
    return f"from {start:.1f} s to {end:.1f} s it cannot be decoded"


def _head(file: BinaryIO) -> bytes:
    file.seek(0)
    return file.read(signatures.HEAD_BYTES)


def _of_animation(location: Location, digest: str, max_megapixels: float) -> Timeline:
    with closing(Animation(location)) as animation:
        check_pixels(*animation.size, max_megapixels)
        if not list(iter(animation.advance, None)):
            raise PhotoError("the file is cut short")
    fault = (
        f"the file is cut short, after {animation.end:.1f} s" if animation.is_cut_short else None
    )
    return Timeline(Clock(is_animation=True), animation.end, digest, fault)


def _clock(file: BinaryIO, packets: Array, stated: float) -> Clock:
    container = containers.container_of(_head(file))
    if container in (Container.MP4, Container.AVI) or not len(packets):
        return Clock()
    times = np.unique(packets)
    longest = np.diff(times).max(initial=0)
    restarts = (np.maximum.accumulate(packets)[:-_REORDERED] >= packets[_REORDERED:]).any()
    is_damaged = (longest > 0.3 or stated > times[-1] + 0.6) and containers.is_damaged(file)
    hold = _LONGEST_HOLD
    if container in _STREAMS:  # A broadcast never holds a frame, so there a gap is a join.
        hold = 1.0 if _is_steady(times) else _LONGEST_STREAMED_HOLD
    is_regular = not restarts and (is_damaged or longest <= hold)
    return Clock(bool(is_regular), hold, bool(is_damaged), container is Container.OGG)


def _is_steady(times: Array) -> bool:
    gaps = np.diff(times)
    return len(gaps) > 0 and np.median(gaps) < 0.21 and np.mean(gaps > 1.6 * np.median(gaps)) < 0.04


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
