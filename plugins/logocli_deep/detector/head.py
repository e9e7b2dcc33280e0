"""A head that turns a frozen DINOv2's tokens into boxes. Models of 0.1.0 and 0.2.0 hold one."""

from collections.abc import Hashable, Mapping
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from logocli import Array, Photo, Pixels
from logocli_deep.backbones import runtime
from logocli_deep.backbones.graph import Graph
from logocli_deep.detector.dino import PATCH, TILE_OVERLAP, DinoNetwork
from logocli_deep.detector.network import Outputs
from logocli_deep.detector.tiles import Tiling

HEAD_INPUT = "tokens.mean"
"""The array by which a head's weights are known."""
_DILATIONS = (1, 2, 4, 8)


class DinoHead(DinoNetwork):
    """Implements `Network`."""

    cell = PATCH // 2

    def __init__(self, arrays: Mapping[str, Array], backbone: str, int8: bool) -> None:
        super().__init__(backbone, int8, len(arrays[HEAD_INPUT]))
        self._arrays = arrays

    def tiling(self, size: int) -> Tiling:
        return Tiling(PATCH, size, TILE_OVERLAP)

    def __call__(self, pixels: Pixels, photo: Photo, key: Hashable | None) -> Outputs:
        grid = self.tokens(pixels, photo, key)[None]
        # The head also sees 4 by 4 pixels for each cell, scaled to -2..2.
        size = [side // self.cell * 4 for side in pixels.shape[1::-1]]
        fine = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA).astype(np.float32) / 64 - 2
        inputs = {"tokens": grid, "pixels": fine[None]}
        maps, hidden, context = (output[0] for output in self._session.run(None, inputs))
        hidden, context = np.moveaxis(hidden, 0, 2), np.moveaxis(context, 0, 2)
        return Outputs(maps.reshape(2, 5, *maps.shape[1:]), hidden, grid[0], context)

    @cached_property
    def _session(self) -> Any:
        return runtime.open_session(_build(self._arrays))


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

    mean, std = arrays[HEAD_INPUT], arrays["tokens.spread"]
    tokens = graph.input("tokens", np.float32, [1, "rows", "columns", len(mean)])
    pixels = graph.input("pixels", np.float32, [1, "height", "width", 3])
    weight = arrays["reduce.weight"][:, :, 0, 0] / std
    x = graph.op("Relu", graph.linear(tokens, weight, arrays["reduce.bias"] - weight @ mean))
    x, fine = (graph.op("Transpose", value, perm=[0, 3, 1, 2]) for value in (x, pixels))
    for dilation in _DILATIONS:
        x = graph.op("Add", x, layer(x, f"context{dilation}", dilation=dilation))
    y = graph.op("DepthToSpace", layer(x, "split"), blocksize=2, mode="CRD")
    y = graph.op("Concat", y, layer(layer(fine, "pixels1", 2), "pixels2", 2), axis=1)
    y = layer(layer(y, "fuse1"), "fuse2")
    return graph.serialise({"maps": convolve(y, "out"), "hidden": y, "context": x})
