"""What a video's container says of it. FFmpeg passes over damage and stops early in silence."""

import os
import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import BinaryIO

_SEGMENT, _CLUSTER = b"\x18S\x80g", b"\x1fC\xb6u"
_SOUND_TRACK = re.compile(rb"\x86[\x83-\xa0]A_[A-Z]")
_TS_PACKETS = {188: 0, 192: 4}  # Their lengths, and where the sync byte is.
_HEADER_BYTES = 1 << 16


class Container(Enum):
    MP4 = auto()
    AVI = auto()
    MATROSKA = auto()
    OGG = auto()
    TRANSPORT_STREAM = auto()
    OTHER_STREAM = auto()
    OTHER = auto()


def container_of(head: bytes) -> Container:
    starts = {
        b"RIFF": Container.AVI,
        b"\x1aE\xdf\xa3": Container.MATROSKA,
        b"OggS": Container.OGG,
        b"\0\0\x01\xba": Container.OTHER_STREAM,
        b"FLV\x01": Container.OTHER_STREAM,
    }
    if head[:4] in starts:
        return starts[head[:4]]
    if _packet_length(head):
        return Container.TRANSPORT_STREAM
    return Container.MP4 if head[4:8].isalpha() else Container.OTHER


def is_cut_short(file: BinaryIO) -> bool:
    """Return whether an MP4, MOV, Matroska, WebM or AVI file ends early. Others do not tell."""
    size, head = file.seek(0, os.SEEK_END), _head(file)
    match container_of(head):
        case Container.AVI:
            return size < 8 + int.from_bytes(head[4:8], "little") < 2**32
        case Container.MATROSKA:
            return size < _segment_end(head)
        case Container.MP4:
            return size < next((end for kind, end in _boxes(file) if kind == b"mdat"), 0)
    return False


def times_its_picture(file: BinaryIO) -> bool:
    """Return whether the length in the header is the picture's own, and not the sound's."""
    match container_of(head := _head(file)):
        case Container.MATROSKA:
            return not _SOUND_TRACK.search(head)
        case Container.MP4:
            return all(kind != b"moof" for kind, _ in _boxes(file))
    return container_of(head) is Container.AVI


def is_damaged(file: BinaryIO) -> bool:
    """Return whether a Matroska file or a transport stream has lost its structure somewhere."""
    head = _head(file)
    file.seek(0)
    if length := _packet_length(head):
        blocks = iter(lambda: file.read(length << 14), b"")
        return any(block[_TS_PACKETS[length] :: length].strip(b"G") for block in blocks)
    return container_of(head) is Container.MATROSKA and not _elements_join_up(file)


def _head(file: BinaryIO) -> bytes:
    file.seek(0)
    return file.read(_HEADER_BYTES)


def _packet_length(head: bytes) -> int:
    return next((n for n, at in _TS_PACKETS.items() if head[at::n][:3] == b"GGG"), 0)


def _boxes(file: BinaryIO) -> Iterator[tuple[bytes, int]]:
    """Yield the kind of each of an MP4's outer boxes, and where it ends."""
    position = 0
    while file.seek(position) >= 0 and len(header := file.read(16)) >= 8:
        length = int.from_bytes(header[:4])
        length = int.from_bytes(header[8:]) if length == 1 else length
        if length < 8 or (position := position + length) >= 2**62:
            return
        yield header[4:8], position


def _segment_end(head: bytes) -> int:
    start = head.find(_SEGMENT) + len(_SEGMENT)
    if not len(_SEGMENT) <= start < len(head):
        return 0
    width, length = _number(head[start : start + 9])
    return 0 if length is None else start + width + length


def _number(start: bytes) -> tuple[int, int | None]:
    """Return the width of an EBML number, and its value unless it stands for "unknown"."""
    width = 9 - start[0].bit_length()
    unknown = (1 << 7 * width) - 1
    value = int.from_bytes(start[:width]) & unknown
    return width, None if value == unknown else value


def _elements_join_up(file: BinaryIO) -> bool:
    size, position = file.seek(0, os.SEEK_END), 0
    while position < size - 16:
        file.seek(position)
        header = file.read(16)
        name = header[: 9 - header[0].bit_length()]
        if len(name) > 4 or not header[len(name)]:
            return False
        width, length = _number(header[len(name) :])
        position += len(name) + width + (0 if name in (_SEGMENT, _CLUSTER) else length or 0)
    return position <= size
