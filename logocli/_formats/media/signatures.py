"""Telling photos and videos from other files, by their first bytes and by their names."""

import re

HEAD_BYTES = 400

PHOTO_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif"}
    | {".heic", ".heif", ".hif", ".avif"}
)
VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".m2ts"}
    | {".flv", ".wmv", ".ogv", ".mxf"}
)
RAW_SUFFIXES = frozenset(
    {".dng", ".cr2", ".cr3", ".nef", ".nrw", ".arw", ".orf", ".raf", ".rw2", ".pef", ".srw"}
)
"""Most of these begin like a TIFF whose first picture is only a thumbnail."""
COMPANION_SUFFIXES = frozenset(
    {".thm", ".lrv", ".lrf"} | {".m4a", ".m4b", ".mka", ".weba", ".ogg", ".oga", ".opus", ".wma"}
)
"""Cameras' previews and sound, which begin like photos or videos."""

_HEIF = rb"....ftyp(hei[cxms]|hev[cx]|m[is]f1|avi[fs])"
_PHOTO = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF....WEBP|II[*+]\0|MM\0[*+]|BM....\0\0\0\0|" + _HEIF,
    re.DOTALL,
)
_VIDEO = re.compile(
    rb"....ftyp|\0...(moov|mdat|wide|free)|\x1aE\xdf\xa3|RIFF....AVI |\0\0\x01\xba|FLV\x01"
    rb"|0&\xb2u|OggS|\x06\x0e\+4|G[\0-\x1f@].{186}G.{187}G|....G[\0-\x1f@].{190}G.{191}G",
    re.DOTALL,
)


def is_photo(head: bytes) -> bool:
    return _PHOTO.match(head) is not None


def is_heif(head: bytes) -> bool:
    return re.match(_HEIF, head, re.DOTALL) is not None


def is_video(head: bytes) -> bool:
    """Only these containers reach FFmpeg, which would follow a playlist to other files."""
    return not is_photo(head) and _VIDEO.match(head) is not None


def suffix_of(name: str) -> str:
    _, dot, ending = name.rpartition("/")[2].rpartition(".")
    return (dot + ending).lower() if dot else ""
