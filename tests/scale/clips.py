"""Drawn video clips whose seconds on screen are known."""

from fractions import Fraction

import numpy as np
import pytest

from support import toy_pixels

SIZE = (160, 120)


def write_clip(path, times, logos_at, *, codec="libx264", turn=0, size=SIZE, **options):
    """Write a frame at each time, with the logos that `logos_at(time)` gives.

    With `turn`, the frames are stored sideways, and the file says how to turn them back.
    """
    av = pytest.importorskip("av")
    path.parent.mkdir(parents=True, exist_ok=True)
    base = Fraction(1, 25 if path.suffix == ".avi" else 1000)
    with av.open(path, "w", options=options) as container:
        stream = container.add_stream(codec, rate=25, options={"g": "40", "threads": "1"})
        stream.width, stream.height = size[::-1] if turn % 180 else size
        stream.codec_context.time_base = base
        if turn:
            stream.set_display_rotation(turn)
        for time in times:
            pixels = np.ascontiguousarray(np.rot90(toy_pixels(logos_at(time), size), -turn // 90))
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts, frame.time_base = round(time / base), base
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def steady(seconds, rate=25):
    return [frame / rate for frame in range(round(seconds * rate))]
