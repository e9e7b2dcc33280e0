"""A decoded frame of a video, whose pixels are converted only if someone asks."""

import gc
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import av
import numpy as np

from logocli._base import Pixels

Size = tuple[int, int]

_WIDEST_PIXEL = 4
_HDR_TRANSFERS = 16, 18  # PQ and HLG, as ITU-T H.273 numbers them.
_MAPS_TONES = av.library_versions["libswscale"] >= (9,)
_TIME_BASE = Fraction(1, 25)


@dataclass(frozen=True)
class Frame:
    """One picture, which is on screen from `time` until `end`, in seconds.

    Attributes:
        following: The next frame's time. It is past `end` if a stretch cannot be decoded.
        size: Its upright width and height, with the pixels stretched to squares.
        stored_size: The same without stretching.
        pixels: Takes a size, and returns the upright RGB picture at that size.
    """

    time: float
    end: float
    following: float
    size: Size
    stored_size: Size
    pixels: Callable[[Size], Pixels]


class Converter:
    """Turns one stream's decoded frames into pixels, as a player would show them."""

    def __init__(self, stream: av.VideoStream) -> None:
        # A filter graph is a reference cycle that holds many frames, and Python sees it as small.
        gc.collect()
        self._codec = stream.codec_context
        # A container may overrule the shape of the pixels that the codec states.
        stated = stream.sample_aspect_ratio
        self._aspect = stated if stated != self._codec.sample_aspect_ratio else None
        self._matrix = np.eye(2)
        self._scalers: dict[object, av.filter.Graph] = {}

    def sizes(self, frame: av.VideoFrame) -> tuple[Size, Size]:
        """Return `Frame.size` and `Frame.stored_size` of the frame that was decoded last."""
        if (display := frame.side_data.get("DISPLAYMATRIX")) is not None:
            self._matrix = np.frombuffer(bytes(display), np.int32).reshape(3, 3)[:2, :2] / 65536
        aspect = float(self._aspect or self._codec.sample_aspect_ratio or 1)
        aspect = aspect if 1 / _WIDEST_PIXEL <= aspect <= _WIDEST_PIXEL else 1
        shown, stored = (round(frame.width * aspect), frame.height), (frame.width, frame.height)
        return (shown[::-1], stored[::-1]) if self._is_sideways else (shown, stored)

    def pixels(self, before: av.VideoFrame, frame: av.VideoFrame, size: Size) -> Pixels:
        """Return `Frame.pixels`. Deinterlacing also needs the frame `before`."""
        width, height = size[::-1] if self._is_sideways else size
        # At half the height, scaling blends the two fields anyway.
        if frame.interlaced_frame and 2 * height > frame.height:
            frame = _deinterlaced(before, frame)
        key = *_layout(frame), width, height
        if key not in self._scalers:
            scale = f"{width}:{height}:flags=area:threads=1"
            if _MAPS_TONES and self._codec.color_trc in _HDR_TRANSFERS:
                scale += ":out_transfer=bt709:out_primaries=bt709"
            self._scalers[key] = _graph(frame, [("scale", scale), ("format", "rgb24")])
        self._scalers[key].push(frame)
        return self._upright(self._scalers[key].vpull().to_ndarray())

    @property
    def _is_sideways(self) -> bool:
        return bool(abs(self._matrix[0, 1]) > abs(self._matrix[0, 0]))

    def _upright(self, pixels: np.ndarray) -> Pixels:
        """Apply the display matrix, which takes a stored (x, y) row vector to the screen's."""
        matrix = self._matrix
        if self._is_sideways:
            pixels, matrix = pixels.swapaxes(0, 1), matrix[::-1]
        across, down = np.where(matrix.diagonal() < 0, -1, 1).tolist()
        return np.ascontiguousarray(pixels[::down, ::across])


def _layout(frame: av.VideoFrame) -> tuple[int, int, str]:
    return frame.width, frame.height, frame.format.name


def _deinterlaced(before: av.VideoFrame, frame: av.VideoFrame) -> av.VideoFrame:
    """Return the moment of the frame's first field. What stands still keeps all its lines."""
    gc.collect(0)  # Frees the graph of the frame before.
    graph = _graph(frame, [("bwdif", "mode=send_frame")])
    for pushed in before if _layout(before) == _layout(frame) else frame, frame, None:
        graph.push(pushed)
    graph.vpull()
    return graph.vpull()


def _graph(like: av.VideoFrame, filters: Sequence[tuple[str, str]]) -> av.filter.Graph:
    graph = av.filter.Graph()
    source = graph.add_buffer(None, like.width, like.height, like.format, time_base=_TIME_BASE)
    nodes = [graph.add(name, arguments) for name, arguments in filters]
    graph.link_nodes(source, *nodes, graph.add("buffersink")).configure()
    return graph
