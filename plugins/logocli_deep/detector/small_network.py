"""The small proposer on ONNX Runtime. `mobilenet.py` has its layers."""

from collections.abc import Hashable, Mapping
from functools import cached_property, partial
from typing import Any

import cv2
import numpy as np

from logocli import Array, Floats, Photo, Pixels
from logocli_deep.backbones import runtime
from logocli_deep.backbones.graph import Graph
from logocli_deep.detector import mobilenet
from logocli_deep.detector.network import Outputs
from logocli_deep.detector.tiles import Tiling

DINO_INPUT = "dino_reduce.weight"
"""The array by which hybrid weights are known."""
_TILE_SIZE, _TILE_OVERLAP = 1536, 192
_STANDARDISED = (np.arange(256, dtype=np.float32) - mobilenet.PIXEL_MEAN) / mobilenet.PIXEL_STD


class SmallNetwork:
    """Implements `Network`."""

    cell = mobilenet.CELL
    is_cheap = True

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._arrays = arrays
        self.identity = arrays["head.bias"].tobytes()  # Any two trainings differ in their biases.

    def prepare(self) -> None:
        pass

    def fingerprint(self) -> str:
        return runtime.version()

    def tiling(self, size: int) -> Tiling:
        return Tiling(mobilenet.SIDE_MULTIPLE, _TILE_SIZE, _TILE_OVERLAP)

    def __call__(self, pixels: Pixels, photo: Photo, key: Hashable | None) -> Outputs:
        run = partial(self.run, pixels)
        return photo.shared((self.identity, key), run) if key else run()

    def run(self, pixels: Pixels, dino: Floats | None = None) -> Outputs:
        """Run on one window and, for hybrid weights, its (rows, columns, channels) tokens."""
        planes = np.concatenate(cv2.split(pixels))
        inputs = {"pixels": cv2.LUT(planes, _STANDARDISED).reshape(1, 3, *pixels.shape[:2])}
        if dino is not None:
            inputs["dino"] = dino.transpose(2, 0, 1)[None].astype(np.float32, order="C")
        outputs = self._session.run(Outputs._fields, inputs)
        maps, hidden, tokens, context, text = (output[0] for output in outputs)
        by_kind = maps.reshape(2, mobilenet.MAP_CHANNELS, *maps.shape[1:])
        hidden, tokens, context = (np.moveaxis(x, 0, 2) for x in (hidden, tokens, context))
        return Outputs(by_kind, hidden, tokens, context, text)

    @cached_property
    def _session(self) -> Any:
        layers = _OnnxLayers(self._arrays)
        graph, dino = layers.graph, None
        pixels = graph.input("pixels", np.float32, [1, 3, "height", "width"])
        if DINO_INPUT in self._arrays:
            channels = self._arrays[DINO_INPUT].shape[1]
            dino = graph.input("dino", np.float32, [1, channels, "rows", "columns"])
        tensors = mobilenet.forward(layers, pixels, dino)
        return runtime.open_session(graph.serialise(tensors._asdict()))


class _OnnxLayers:
    """Implements `mobilenet.Layers`, with the batch norms already folded into the `arrays`."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.graph = Graph()
        self._arrays = arrays

    def conv(
        self, x: str, name: str, width: int, size: int = 1, stride: int = 1, relu: bool = True
    ) -> str:
        weight, bias = self._arrays[f"{name}.weight"], self._arrays[f"{name}.bias"]
        shape: dict[str, Any] = {"pads": [size // 2] * 4, "strides": [stride] * 2}
        y = self.graph.op("Conv", x, weight, bias, group=1 if width else len(bias), **shape)
        return self.relu(y) if relu else y

    def relu(self, x: str) -> str:
        return self.graph.op("Relu", x)

    def add(self, first: str, second: str) -> str:
        return self.graph.op("Add", first, second)

    def upsample(self, x: str) -> str:
        placing = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
        return self.graph.op("Resize", x, "", [1.0, 1.0, 2.0, 2.0], mode="nearest", **placing)
