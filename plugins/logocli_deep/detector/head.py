"""The small network that turns DINOv2's tokens into boxes. See MODEL_CARD.md."""

from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np
import scipy

from logocli import Array, Floats, Pixels
from logocli_deep.backbones import runtime
from logocli_deep.backbones.graph import Graph

PATCH = 14
CELL = PATCH // 2
DILATIONS = (1, 2, 4, 8)


def pixel_input(pixels: Pixels) -> Array:
    """Return the head's pixel input: resized to 4 by 4 pixels a cell, and scaled to -2..2."""
    size = [side // CELL * 4 for side in pixels.shape[1::-1]]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA).astype(np.float32) / 64 - 2


class Outputs(NamedTuple):
    """The head's outputs for one picture.

    Attributes:
        maps: (2, 5, rows, columns): for logos and for symbols, a logit and 4 log-distances.
        hidden: (rows, columns, channels): the input of the last layer.
        tokens: (rows / 2, columns / 2, channels): DINOv2's patch tokens.
        context: The output of the dilated convolutions, on the same grid as `tokens`.
    """

    maps: Floats
    hidden: Floats
    tokens: Floats
    context: Floats


class Head:
    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._session = runtime.open_session(_build(arrays))

    def __call__(self, tokens: Floats, pixels: Pixels) -> Outputs:
        grid = tokens.reshape(1, len(pixels) // PATCH, -1, tokens.shape[-1])
        inputs = {"tokens": grid, "pixels": pixel_input(pixels)[None]}
        maps, hidden, context = (output[0] for output in self._session.run(None, inputs))
        hidden, context = np.moveaxis(hidden, 0, 2), np.moveaxis(context, 0, 2)
        return Outputs(maps.reshape(2, 5, *maps.shape[1:]), hidden, grid[0], context)


def decode(maps: Floats, min_score: float) -> tuple[Floats, Floats]:
    """Turn (5, rows, columns) maps into (N, 4) boxes in pixels and (N,) scores, one a cell."""
    scores = scipy.special.expit(maps[0])
    rows, columns = np.nonzero(scores >= min_score)
    centres = np.stack([columns, rows], axis=1) + 0.5
    distances = np.exp(np.clip(maps[1:, rows, columns].T, -2, 5))
    boxes = np.hstack([centres - distances[:, :2], centres + distances[:, 2:]]) * CELL
    return boxes.astype(np.float32), scores[rows, columns]


def _build(arrays: Mapping[str, Array]) -> bytes:
    graph = Graph()

    def convolve(x: str, name: str, stride: int = 1, dilation: int = 1) -> str:
        weight, bias = arrays[f"{name}.weight"], arrays[f"{name}.bias"]
        pads = [dilation * (weight.shape[-1] - 1) // 2] * 4
        return graph.op(
            "Conv", x, weight, bias, pads=pads, strides=[stride] * 2, dilations=[dilation] * 2
        )

    def layer(x: str, name: str, stride: int = 1, dilation: int = 1) -> str:
        return graph.op("Relu", convolve(x, name, stride, dilation))

    mean, std = arrays["tokens.mean"], arrays["tokens.spread"]
    tokens = graph.input("tokens", np.float32, [1, "rows", "columns", len(mean)])
    pixels = graph.input("pixels", np.float32, [1, "height", "width", 3])
    weight = arrays["reduce.weight"][:, :, 0, 0] / std
    x = graph.op("Relu", graph.linear(tokens, weight, arrays["reduce.bias"] - weight @ mean))
    x, fine = (graph.op("Transpose", value, perm=[0, 3, 1, 2]) for value in (x, pixels))
    for dilation in DILATIONS:
        x = graph.op("Add", x, layer(x, f"context{dilation}", dilation=dilation))
    y = graph.op("DepthToSpace", layer(x, "split"), blocksize=2, mode="CRD")
    y = graph.op("Concat", y, layer(layer(fine, "pixels1", 2), "pixels2", 2), axis=1)
    y = layer(layer(y, "fuse1"), "fuse2")
    return graph.serialise({"maps": convolve(y, "out"), "hidden": y, "context": x})
