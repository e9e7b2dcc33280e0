"""What a proposer's network gives for a window of a photo, and how that becomes regions."""

from collections.abc import Hashable
from typing import NamedTuple, Protocol

import numpy as np
import scipy

from logocli import CORNERS, Floats, Photo, Pixels, Regions
from logocli_deep.detector.tiles import Tiling


class Outputs(NamedTuple):
    """A network's outputs for one window.

    Attributes:
        maps: (2, channels, rows, columns) for whole logos and for symbols: a logit, 4
            log-distances and, if the network turns its boxes, the 8 values of `CORNERS`.
        hidden: (rows, columns, channels): the input of the last layer.
        tokens: (rows / 2, columns / 2, channels): the backbone's features.
        context: The neck's features, on the same grid as `tokens`.
        text: (channels, rows, columns) logits of text, if the network finds it.
    """

    maps: Floats
    hidden: Floats
    tokens: Floats
    context: Floats
    text: Floats | None = None


class Network(Protocol):
    """A dense detector.

    Attributes:
        cell: The pixels of a window to a cell of its `Outputs`.
        is_cheap: Whether a small copy of every photo is worth searching for large logos.
    """

    cell: int
    is_cheap: bool

    def prepare(self) -> None:
        """Fetch what it needs, or raise `UsageError`."""

    def fingerprint(self) -> str: ...

    def tiling(self, size: int) -> Tiling:
        """Return how to divide photos that are searched whole at `size` squared."""

    def __call__(self, pixels: Pixels, photo: Photo, key: Hashable | None) -> Outputs:
        """Run on a window of a photo. With a `key`, other proposers may share the work."""


def decode(maps: Floats, min_score: float, cell: int) -> Regions:
    """Return the regions of the cells of (channels, rows, columns) maps, in pixels, row by row."""
    scores = scipy.special.expit(maps[0])
    rows, columns = np.nonzero(scores >= min_score)
    centres = np.stack([columns, rows], axis=1) + 0.5
    distances = np.exp(np.clip(maps[1:5, rows, columns].T, -2, 5))
    boxes = np.hstack([centres - distances[:, :2], centres + distances[:, 2:]]) * cell
    offsets = dict(zip(CORNERS, maps[5:, rows, columns], strict=False))
    return Regions(boxes, scores[rows, columns], data=offsets)
