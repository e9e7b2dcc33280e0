"""A video's frames as a player shows them, on one clock that only runs forwards."""

from bisect import bisect
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, dropwhile

import av
from av.container import InputContainer

from logocli._base import PhotoError
from logocli._formats.media.animation import animation_frames
from logocli._formats.media.clock import MIN_LOST_SECONDS, Clock, KeyFrame
from logocli._formats.media.container import (
    Packet,
    demux,
    frame_rate,
    has_own_index,
    is_broadcast,
    open_container,
    picture_streams,
)
from logocli._formats.media.frames import Converter, Frame
from logocli._formats.storage import Location

TOLERANCE = 0.001
"""Timestamps are written to the millisecond."""

_LONGEST_RECOVERY = 10  # Some streams have no key frames, and mend themselves bit by bit.


def decode(
    location: Location, clock: Clock, start: float = 0, end: float = 0
) -> Generator[Frame, None, None]:
    """Yield the frames from the one that is on screen at `start`. Faults raise `PhotoError`.

    Args:
        end: When the video ends, if that is known. Its last frame stays until then.
    """
    frames = _until_fault(location) if clock.is_animation else _from(location, clock, start, end)
    yield from dropwhile(lambda frame: frame.following <= start, frames)


def _until_fault(location: Location) -> Iterator[Frame]:
    with suppress(PhotoError):  # The timeline has reported it.
        yield from animation_frames(location)


def _from(location: Location, clock: Clock, start: float, end: float) -> Iterator[Frame]:
    """A seek can overshoot, as in an open group of pictures. It is then tried further back."""
    for margin in 0, 4, 30, start:
        with open_container(location) as container:
            stream = picture_streams(container)[0]
            frames = _decoded(container, stream, clock, start - margin, end)
            first = next(frames, None)
            if margin >= start or (first and first.time <= start + TOLERANCE):
                yield from chain([first] if first else [], frames)
                return


def _packets_from(
    container: InputContainer, stream: av.VideoStream, clock: Clock, start: float
) -> Iterator[Packet]:
    """Return the packets from a key frame at or before `start`, if seeking works."""
    index = bisect(clock.key_frames, start, key=lambda key: key.time) - 1
    try:
        if has_own_index(container) and start > 0:
            container.seek(int((start - clock.offsets[0]) / (stream.time_base or 1)), stream=stream)
        elif index > 0:
            return _packets_from_key(container, stream, clock, clock.key_frames[index])
    except av.FFmpegError:
        return iter(())
    return demux(container, stream)


def _packets_from_key(
    container: InputContainer, stream: av.VideoStream, clock: Clock, key: KeyFrame
) -> Iterator[Packet]:
    if is_broadcast(container):
        container.seek(key.position, unsupported_byte_offset=True)
    elif not clock.joins:
        container.seek(key.timestamp, stream=stream)
    return dropwhile(lambda packet: (packet.pos or 0) < key.position, demux(container, stream))


def _decoded(
    container: InputContainer, stream: av.VideoStream, clock: Clock, start: float, end: float
) -> Iterator[Frame]:
    """Hold each frame back until the next one tells how long it stays."""
    converter, interval = Converter(stream), 1 / frame_rate(stream)
    held: Frame | None = None
    previous: av.VideoFrame | None = None
    has_failed, resumed = False, None
    for decoded in _decode_packets(stream, _packets_from(container, stream, clock, start), clock):
        if decoded is None:
            has_failed = True
            continue
        # AVI has no times of display, and those that FFmpeg guesses are out of order.
        stamp = decoded.dts if container.format.name == "avi" else decoded.pts
        if stamp is not None:
            time = round(float(stamp * (stream.time_base or 0)) + clock.offsets[0], 3)
        else:
            time = round(held.time + interval, 3) if held else 0.0
        if time < 0 or (held and time <= held.time):
            continue
        if held and (has_failed or clock.has_holes) and time - held.end > MIN_LOST_SECONDS:
            # Until the next key frame, the decoder shows what was there before the gap.
            resumed = resumed or time
            if not decoded.key_frame and time < resumed + _LONGEST_RECOVERY:
                continue
            yield replace(held, following=time)
        elif held:
            yield replace(held, end=time, following=time)
        until = round(time + interval, 3)
        pixels = partial(converter.pixels, previous or decoded, decoded)
        held = Frame(time, until, until, *converter.sizes(decoded), pixels)
        previous, has_failed, resumed = decoded, False, None
    if held:
        end = max(end or held.end, round(held.time + TOLERANCE, 3))
        is_lost = has_failed and end - held.end > MIN_LOST_SECONDS
        yield replace(held, end=held.end if is_lost else end, following=end)


def _decode_packets(
    stream: av.VideoStream, packets: Iterator[Packet], clock: Clock
) -> Iterator[av.VideoFrame | None]:
    """Yield the frames, with the times of the first piece continued, and None for each failure."""
    stream.codec_context.thread_count = 1
    position = 0
    for packet in chain((packet for packet in packets if packet.size), [None]):
        if packet is not None and packet.pts is not None and clock.joins:
            position = packet.pos or position
            packet.pts += round((clock.offset_at(position) - clock.offsets[0]) / packet.time_base)
        try:
            yield from stream.codec_context.decode(packet)
        except av.FFmpegError:
            yield None
