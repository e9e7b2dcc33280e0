"""Telling photos and videos from other files, by their first bytes and by their names."""

import re

HEAD_BYTES = 1024

PHOTO_SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".tif", ".tiff", ".bmp", ".gif"}
    | {".heic", ".heif", ".hif", ".avif", ".jp2", ".j2k", ".jpf", ".jpx", ".psd", ".ppm", ".pgm"}
    | {".pdf"}
)
VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".m2ts"}
    | {".flv", ".wmv", ".ogv", ".mxf", ".mts", ".vob"}
)
RAW_SUFFIXES = frozenset(
    {".dng", ".cr2", ".cr3", ".nef", ".nrw", ".arw", ".orf", ".raf", ".rw2", ".pef", ".srw"}
)
"""Most of these begin like a TIFF whose first picture is only a thumbnail."""
UNSUPPORTED_SUFFIXES = {
    suffix: reason
    for reason, suffixes in {
        "a JPEG XL picture; export it as JPEG or PNG": ".jxl",
        "a drawing; export it as PNG or PDF": ".svg .svgz .eps .ps .ai .emf .wmf .cdr .indd",
        "a kind of picture that is not read; export it as JPEG or PNG": (
            ".exr .hdr .tga .ico .pcx .qoi .xcf .jxr .wdp .dds .dcm .pbm .pam .bpg .psb .fits"
        ),
        "a document; export it as PDF": (
            ".doc .docx .ppt .pptx .pps .ppsx .odt .odp .odg .rtf .pages .xps .djvu .epub"
        ),
        "a bare video stream, which has no times; put it in an MP4 file": (
            ".h264 .264 .avc .h265 .265 .hevc .m2v .m1v .mjpeg .mjpg .obu .yuv"
        ),
        "a kind of video that is not read; convert it to MP4": (
            ".rm .rmvb .dv .y4m .ivf .swf .r3d .braw"
        ),
    }.items()
    for suffix in suffixes.split()
}
SIDECAR_SUFFIXES = frozenset(
    {".thm", ".lrv", ".lrf"} | {".m4a", ".m4b", ".mka", ".weba", ".ogg", ".oga", ".opus", ".wma"}
)
"""Camera previews and audio files, which have the signatures of photos or videos."""

_HEIF = rb"....ftyp(hei[cxms]|hev[cx]|m[is]f1|avi[fs])"
_TIFF = rb"II[*+]\0|MM\0[*+]"
_PHOTO = re.compile(
    rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF....WEBP|BM....\0\0\0\0|"
    rb"\0\0\0\x0cjP  |\xffO\xffQ|8BPS\0\x01|P[56]\s+(#|\d+\s+\d+\s)|\s*%PDF-|"
    + _HEIF
    + b"|"
    + _TIFF,
    re.DOTALL,
)
_VIDEO = re.compile(
    rb"....ftyp|\0...(moov|mdat|wide|free)|\x1aE\xdf\xa3|RIFF....AVI |\0\0\x01\xba|FLV\x01"
    rb"|0&\xb2u|OggS|\x06\x0e\+4",
    re.DOTALL,
)
# A transport stream's packets each begin with G, and a recording may begin within one. Unlike
# text, it has zero bytes.
_PACKETS = re.compile(rb"(?=.*\0)(.{0,187}?(G.{187}){3}G|.{0,191}?(G.{191}){3}G)", re.DOTALL)
_UNSUPPORTED = {
    ".jxl": re.compile(rb"\xff\x0a|\0\0\0\x0cJXL "),
    ".h264": re.compile(rb"\0?\0\0\x01[\x09\x27\x40\x46\x47\x67\xb3]"),
}


def unsupported_reason(name: str, head: bytes) -> str | None:
    """Return the message for a picture, video or document in an unsupported format, else None."""
    matches = (suffix for suffix, signature in _UNSUPPORTED.items() if signature.match(head))
    return UNSUPPORTED_SUFFIXES.get(next(matches, suffix_of(name)))


def is_photo(head: bytes) -> bool:
    return _PHOTO.match(head) is not None


def is_pdf(head: bytes) -> bool:
    """Servers and mailers put a few bytes or lines before the header, and viewers allow that."""
    is_other = _PHOTO.match(head) or _VIDEO.match(head)
    return head.lstrip().startswith(b"%PDF-") or (b"%PDF-" in head and not is_other)


def is_tiff(head: bytes) -> bool:
    return re.match(_TIFF, head) is not None


def is_heif(head: bytes) -> bool:
    return re.match(_HEIF, head, re.DOTALL) is not None


def is_video(head: bytes) -> bool:
    """Only these containers reach FFmpeg, which would follow a playlist to other files."""
    return not is_photo(head) and bool(_VIDEO.match(head) or _PACKETS.match(head))


def suffix_of(name: str) -> str:
    _, dot, ending = name.rpartition("/")[2].rpartition(".")
    return (dot + ending).lower() if dot else ""
