"""Long videos to measure on: one cut together from real clips, and one that is drawn."""

from collections.abc import Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path

import av
import cv2
import numpy as np

from logocli import Array

_RATE = 25
_SMALL_RATE, _SMALL_SIZE, _SECONDS_A_LOGO = 2, (160, 96), 4


def length_of(clip: Path) -> float:
    with av.open(clip) as container:
        return (container.duration or 0) / av.time_base


def joined_clips(folder: Path, path: Path, minutes: int) -> Path:
    """Play the folder's clips one after the other at 720p, again and again."""
    if path.exists():
        return path
    once = _write(path.with_name("once.mp4"), _frames_of(folder), _RATE, (1280, 720))
    draft = path.with_name("unfinished.mp4")
    with av.open(once) as source, av.open(draft, "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        packets = [packet for packet in source.demux(video=0) if packet.size]
        base = packets[0].time_base
        for number, packet in enumerate(islice(cycle(packets), minutes * 60 * _RATE)):
            copy = av.Packet(bytes(packet))
            copy.stream, copy.time_base, copy.is_keyframe = stream, base, packet.is_keyframe
            copy.pts = copy.dts = round(number / _RATE / base)
            target.mux(copy)
    return draft.rename(path)


def endless_logos(path: Path, minutes: int) -> Path:
    """A small clip in which a board with a new word comes every few seconds."""

    def frames() -> Iterator[Array]:
        rng = np.random.default_rng(0)
        for _ in range(minutes * 60 // _SECONDS_A_LOGO):
            pixels = np.full((*_SMALL_SIZE[::-1], 3), (70, 120, 60), np.uint8)
            pixels[28:66] = rng.integers(0, 140, 3)
            word = "".join(rng.choice(list("ABDEGHKLMNOPRSTUVZ"), 5))
            cv2.putText(pixels, word, (22, 57), 0, 0.9, (255, 255, 255), 2)
            yield from [pixels] * (_SECONDS_A_LOGO * _SMALL_RATE)

    if not path.exists():
        _write(path.with_name("unfinished.mp4"), frames(), _SMALL_RATE, _SMALL_SIZE).rename(path)
    return path


def _frames_of(folder: Path) -> Iterator[Array]:
    for clip in sorted(folder.glob("*.mp4")):
        with av.open(clip) as container:
            for frame in container.decode(video=0):
                yield frame.to_ndarray(format="rgb24", width=1280, height=720)


def _write(path: Path, frames: Iterable[Array], rate: int, size: tuple[int, int]) -> Path:
    with av.open(path, "w") as container:
        options = {"preset": "veryfast", "g": "50", "bf": "0"}
        stream = container.add_stream("libx264", rate, options)
        stream.width, stream.height = size
        for pixels in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        container.mux(stream.encode())
    return path
