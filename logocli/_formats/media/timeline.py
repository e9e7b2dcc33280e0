"""How long a video is and what is amiss with it, from its packets."""

import hashlib
import os
from dataclasses import dataclass
from typing import BinaryIO

import av
import numpy as np
from av.container import InputContainer

from logocli._base import PhotoError
from logocli._formats.media import signatures
from logocli._formats.media.animation import animation_frames
from logocli._formats.media.clock import Clock, PacketTable, start_offset
from logocli._formats.media.container import (
    has_own_index,
    is_broadcast,
    open_container,
    picture_streams,
)
from logocli._formats.media.photos import check_pixels, reading
from logocli._formats.storage import Location, open_file

_LONGEST_SECONDS = 1e7
_MISSING_SECONDS = 0.6  # Headers overstate a length by less.
_SAMPLES, _SAMPLE_BYTES = 8, 1 << 14


@dataclass(frozen=True)
class Timeline:
    """A video runs from 0 to `end` seconds.

    Attributes:
        fault: What is wrong with any rest of it.
        note: What its user should know, though nothing is wrong.
    """

    clock: Clock
    end: float
    digest: str
    fault: str | None = None
    note: str | None = None


def read_timeline(location: Location, max_megapixels: float) -> Timeline:
    with reading(), open_file(location) as file:
        digest = video_digest(file)
    if _is_animation(location):
        return _of_animation(location, digest, max_megapixels)
    with open_container(location) as container:
        stream, *others = picture_streams(container)
        check_pixels(stream.width, stream.height, max_megapixels)
        note = f"Of its {len(others) + 1} pictures, the largest is searched" if others else None
        packets = PacketTable(container, stream)
        clock, end = packets.clock()
        if not 0 < end < _LONGEST_SECONDS:
            raise PhotoError("the video has no frames with usable times")
        fault = _cut_short(end) if _is_cut_short(container, stream, packets) else None
    return Timeline(clock, round(end, 3), digest, fault, note)


def read_clock(location: Location) -> Clock:
    """Return what `read_timeline` does, as quickly as the container allows."""
    if _is_animation(location):
        return Clock(is_animation=True)
    with open_container(location) as container:
        stream = picture_streams(container)[0]
        if has_own_index(container):
            return Clock(offsets=(start_offset(stream),))
        return PacketTable(container, stream).clock()[0]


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


def _cut_short(end: float) -> str:
    return f"the file is cut short, after {end:.1f} s"


def _is_cut_short(container: InputContainer, stream: av.VideoStream, packets: PacketTable) -> bool:
    """Its header promises more than any stream holds, or its last frame is only a part of one."""
    if is_broadcast(container):  # Every recording of one stops at some odd byte.
        return False
    stated = (container.duration or 0) / av.time_base
    if container.format.name == "avi":  # FFmpeg shortens its duration to fit the file.
        stated = stream.frames * float(stream.time_base or 0)
    if stated > packets.last_end + _MISSING_SECONDS:
        return True
    if container.duration:
        return any(packet.is_corrupt for packet in packets.tail[-1:])
    codec = stream.codec_context
    codec.options, codec.thread_count = {"err_detect": "explode"}, 1
    has_failed = False
    for packet in packets.tail:
        try:
            has_failed = any(frame.is_corrupt for frame in codec.decode(packet))
        except av.FFmpegError:
            has_failed = True
    return has_failed


def _is_animation(location: Location) -> bool:
    with reading(), open_file(location) as file:
        return signatures.is_photo(file.read(signatures.HEAD_BYTES))


def _of_animation(location: Location, digest: str, max_megapixels: float) -> Timeline:
    end, fault = 0.0, None
    try:
        for frame in animation_frames(location, max_megapixels):
            end = frame.end
    except PhotoError:
        if not end:
            raise
        fault = _cut_short(end)
    return Timeline(Clock(is_animation=True), end, digest, fault)
