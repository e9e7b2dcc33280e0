"""Whether a video file is as long as its container says. FFmpeg stops early without a word."""

import os
from typing import BinaryIO

_MATROSKA, _SEGMENT = b"\x1aE\xdf\xa3", b"\x18S\x80g"


def is_cut_short(file: BinaryIO) -> bool:
    """Return whether an MP4, MOV, Matroska, WebM or AVI file ends early. Others do not tell."""
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    head = file.read(128)
    if head.startswith(b"RIFF"):
        return size < 8 + int.from_bytes(head[4:8], "little") < 2**32
    if head.startswith(_MATROSKA):
        return size < _segment_end(head)
    return head[4:8].isalpha() and size < _media_end(file, size)


def _segment_end(head: bytes) -> int:
    start = head.find(_SEGMENT) + len(_SEGMENT)
    if not len(_SEGMENT) <= start < len(head):
        return 0
    width = 9 - head[start].bit_length()
    unknown = (1 << 7 * width) - 1
    length = int.from_bytes(head[start : start + width]) & unknown
    return 0 if length == unknown else start + width + length


def _media_end(file: BinaryIO, size: int) -> int:
    """Return where the first `mdat` box ends."""
    position = 0
    while position < size:
        file.seek(position)
        header = file.read(16)
        length = int.from_bytes(header[:4])
        length = int.from_bytes(header[8:]) if length == 1 else length
        if length < 8:
            break
        position += length
        if header[4:8] == b"mdat":
            return position
    return 0
