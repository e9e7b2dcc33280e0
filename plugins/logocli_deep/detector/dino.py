"""The networks that read DINOv2's tokens: what they share, and the hybrid one."""

from collections.abc import Hashable, Mapping

import cv2
import numpy as np

from logocli import Array, Floats, Photo, Pixels, UsageError
from logocli_deep.backbones import networks
from logocli_deep.backbones.tuning import UNTUNED, Tuning
from logocli_deep.detector import mobilenet
from logocli_deep.detector.network import Outputs
from logocli_deep.detector.small_network import DINO_INPUT, SmallNetwork
from logocli_deep.detector.tiles import Tiling
from logocli_deep.record import substate

PATCH = 14
TILE_OVERLAP = 5 * PATCH
TUNING = "tuning"
"""The prefix of the changes to DINOv2, among a hybrid network's weights."""


class DinoNetwork:
    """A `Network`'s part that runs the `backbone`. It expects tokens of so many `channels`."""

    is_cheap = False

    def __init__(self, backbone: str, int8: bool, channels: int, tuning: Tuning = UNTUNED) -> None:
        self._backbone, self._int8, self._channels, self._tuning = backbone, int8, channels, tuning

    def prepare(self) -> None:
        if self._channels != 3 * networks.width(self._backbone):
            raise UsageError(
                f"The head was not trained on {self._backbone}. "
                "Give one that was with --set deep.head=FILE."
            )
        networks.prepare_image_encoder(self._backbone, "tokens", self._int8, self._tuning)

    def fingerprint(self) -> str:
        return networks.fingerprint(self._backbone, self._int8)

    def tokens(self, pixels: Pixels, photo: Photo, key: Hashable | None) -> Floats:
        """Return (rows, columns, channels): one for each patch of the `pixels`."""
        encoder = networks.image_encoder(self._backbone, "tokens", self._int8, self._tuning)

        def encode() -> Array:
            return encoder(pixels[None])[0].reshape(len(pixels) // PATCH, -1, self._channels)

        return photo.shared((encoder, key), encode) if key else encode()


class HybridNetwork(DinoNetwork):
    """Implements `Network`: the small network's layers, helped by a fine-tuned DINOv2."""

    cell = mobilenet.CELL

    def __init__(self, arrays: Mapping[str, Array], backbone: str, int8: bool) -> None:
        tuning = Tuning.of(substate(dict(arrays), TUNING))
        super().__init__(backbone, int8, arrays[DINO_INPUT].shape[1], tuning)
        self._layers = SmallNetwork(arrays)

    def tiling(self, size: int) -> Tiling:
        return Tiling(mobilenet.SIDE_MULTIPLE, size, TILE_OVERLAP)

    def __call__(self, pixels: Pixels, photo: Photo, key: Hashable | None) -> Outputs:
        size = [side // (2 * self.cell) * PATCH for side in pixels.shape[1::-1]]
        tokens = self.tokens(np.asarray(cv2.resize(pixels, size), np.uint8), photo, key)
        return self._layers.run(pixels, tokens)._replace(tokens=tokens)
