"""Opening a video file with PyAV, and choosing its picture."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

import av
from av.container import InputContainer

from logocli._base import PhotoError
from logocli._formats.media import signatures
from logocli._formats.media.photos import reading
from logocli._formats.storage import Location, open_file

Packet: TypeAlias = "av.Packet[Any]"

_USUAL_RATE = 25.0
# Any other demuxer might follow a playlist to other files.
_DEMUXERS = "mov,matroska,avi,mpeg,mpegts,flv,asf,ogg,mxf"


@contextmanager
def open_container(location: Location) -> Iterator[InputContainer]:
    """Yield an open video. Faults of opening it raise `PhotoError`."""
    with reading():
        file = open_file(location)
    with file:
        with reading():
            if not signatures.is_video(file.read(signatures.HEAD_BYTES)):
                raise PhotoError("not a known kind of video")
            file.seek(0)
            try:
                options = {"format_whitelist": _DEMUXERS}
                container = av.open(file, "r", container_options=options, metadata_errors="ignore")
            except av.FFmpegError:
                raise PhotoError("the video is damaged or unfinished") from None
        with container:
            yield container


def picture_streams(container: InputContainer) -> list[av.VideoStream]:
    """Return the moving pictures, largest first. Cover art is none."""
    streams = [
        stream
        for stream in container.streams.video
        if stream.codec_context and stream.width
        if not stream.disposition & av.stream.Disposition.attached_pic
    ]
    if not streams:
        raise PhotoError("the video has no picture that can be decoded")
    return sorted(streams, key=lambda stream: -stream.width * stream.height)


def demux(container: InputContainer, *streams: av.VideoStream) -> Iterator[Packet]:
    """Yield the packets of these streams, or of all, until the file ends or makes no more sense."""
    with reading():
        try:
            for packet in container.demux(*streams):
                if packet.size or packet.pts is not None:
                    yield packet
        # PyAV raises IndexError for a stream that begins in the middle of a file.
        except (av.InvalidDataError, av.EOFError, IndexError):
            return


def frame_rate(stream: av.VideoStream) -> float:
    return float(stream.guessed_rate or stream.average_rate or _USUAL_RATE)


def is_broadcast(container: InputContainer) -> bool:
    """Return whether its times may jump, and it may begin and end at any byte."""
    return container.format.name in ("mpegts", "mpeg")


def has_own_index(container: InputContainer) -> bool:
    """Return whether the file has a table of its frames, whose times cannot restart."""
    return container.format.name.startswith(("mov", "avi"))
