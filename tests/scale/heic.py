"""Writes a HEIC file, which the decode-only library cannot: one HEVC frame in a HEIF box tree."""

import io
import struct

import numpy as np
import pytest


def box(kind, *parts, version=None):
    content = (b"" if version is None else bytes([version, 0, 0, 0])) + b"".join(parts)
    return struct.pack(">I", 8 + len(content)) + kind + content


def content_of(kind, data):
    start = data.rindex(kind)
    return data[start + 4 : start - 4 + int.from_bytes(data[start - 4 : start])]


def write_heic(path, pixels, quarter_turns):
    av = pytest.importorskip("av")
    height, width = pixels.shape[:2]
    with av.open(movie := io.BytesIO(), "w", "mp4") as container:
        options = {"x265-params": "log-level=none:pools=none:qp=10"}
        stream = container.add_stream("libx265", options=options, width=width, height=height)
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
        container.mux([*stream.encode(frame), *stream.encode()])
    picture = content_of(b"mdat", movie.getvalue())
    properties = (
        box(b"hvcC", content_of(b"hvcC", movie.getvalue())),
        box(b"ispe", struct.pack(">II", width, height), version=0),
        box(b"colr", b"nclx", struct.pack(">HHHB", 1, 13, 6, 0)),
        box(b"irot", bytes([quarter_turns])),
    )
    start = box(b"ftyp", b"heic\0\0\0\0mif1heic")
    place = struct.pack(">BBHHHHII", 0x44, 0, 1, 1, 0, 1, len(start) + 8, len(picture))
    links = box(b"ipma", struct.pack(">IH5B", 1, 1, 4, 0x81, 2, 3, 0x84), version=0)
    meta = box(
        b"meta",
        box(b"hdlr", bytes(4), b"pict", bytes(13), version=0),
        box(b"pitm", b"\0\1", version=0),
        box(b"iloc", place, version=0),
        box(b"iinf", b"\0\1", box(b"infe", b"\0\1\0\0hvc1\0", version=2), version=0),
        box(b"iprp", box(b"ipco", *properties), links),
        version=0,
    )
    path.write_bytes(start + box(b"mdat", picture) + meta)
