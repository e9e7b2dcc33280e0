"""The layers of the small proposer, written once for torch and for ONNX Runtime.

It is MobileNetV4-Conv-Small (Qin et al., 2024) under a feature pyramid (Lin et al., 2017), with an
anchor-free head as in FCOS (Tian et al., 2019). Backbone layers have timm's names. The hybrid
network has the same layers, and also takes DINOv2's tokens into its pyramid.
"""

from typing import Generic, NamedTuple, Protocol, TypeVar

Value = TypeVar("Value")

CELL = 8
"""The pixels of the input to a cell of the output."""
SIDE_MULTIPLE = 32
TEXT_CELL = 2
"""The pixels of the input to a value of the text map."""
MAP_CHANNELS = 13
"""For each cell: a logit, 4 log-distances to the box's edges, and 8 values as in `CORNERS`."""
PIXEL_MEAN, PIXEL_STD = 114.0, 58.0

_PYRAMID_WIDTH, _DINO_WIDTH = 64, 384
# Universal inverted bottlenecks: the sizes of the first and the middle depthwise kernel (0 for
# none), the expanded width, and the output's width. The first of a stage halves the grid.
_STAGES = {
    2: [(5, 5, 192, 96), *[(0, 3, 192, 96)] * 4, (3, 0, 384, 96)],
    3: [(3, 3, 576, 128), (5, 5, 512, 128), (0, 5, 512, 128), (0, 5, 384, 128)]
    + [(0, 3, 512, 128)] * 2,
}


class Layers(Protocol[Value]):
    """The operations on (batch, channels, rows, columns) values that the network is made of."""

    def conv(
        self, x: Value, name: str, width: int, size: int = 1, stride: int = 1, relu: bool = True
    ) -> Value:
        """Convolve to `width` channels. A `width` of 0 makes it depthwise."""

    def add(self, first: Value, second: Value) -> Value: ...

    def relu(self, x: Value) -> Value: ...

    def upsample(self, x: Value) -> Value:
        """Double the rows and the columns, by repeating them."""


class Tensors(NamedTuple, Generic[Value]):
    """The network's outputs.

    Attributes:
        maps: `MAP_CHANNELS` for whole logos, then as many for symbols.
        text: The logits of a DBNet's text map, as a square of them for each cell.
        hidden: The input of the layer that gives `maps`.
        tokens: The backbone's features at twice the cell's size.
        context: The pyramid's features on that grid.
    """

    maps: Value
    text: Value
    hidden: Value
    tokens: Value
    context: Value


def forward(layers: Layers[Value], x: Value, dino: Value | None = None) -> Tensors[Value]:
    """Run the network on standardised pixels, whose sides are multiples of `SIDE_MULTIPLE`.

    Args:
        dino: For the hybrid network, DINOv2's tokens at twice the cell's size.
    """
    x = layers.conv(x, "conv_stem", 32, 3, stride=2)
    for stage, (inner, width) in enumerate([(32, 32), (96, 64)]):
        x = layers.conv(x, f"blocks.{stage}.0", inner, 3, stride=2)
        x = layers.conv(x, f"blocks.{stage}.1", width)
    fine = x
    middle = _stage(layers, fine, 2)
    coarse = _stage(layers, middle, 3)

    top = layers.conv(coarse, "lateral32", _PYRAMID_WIDTH)
    lateral = layers.conv(middle, "lateral16", _PYRAMID_WIDTH, relu=False)
    if dino is not None:
        reduced = layers.conv(dino, "dino_reduce", _DINO_WIDTH)
        added = layers.conv(reduced, "dino_lateral", _PYRAMID_WIDTH, 3, relu=False)
        lateral = layers.add(lateral, added)
    context = layers.add(layers.upsample(top), layers.relu(lateral))
    context = layers.conv(context, "smooth16", _PYRAMID_WIDTH, 3)
    x = layers.add(layers.upsample(context), layers.conv(fine, "lateral8", _PYRAMID_WIDTH))
    x = layers.conv(x, "smooth8", _PYRAMID_WIDTH, 3)
    hidden = layers.conv(x, "head", _PYRAMID_WIDTH, 3)
    maps = layers.conv(hidden, "out", 2 * MAP_CHANNELS, relu=False)
    x = layers.conv(x, "text_head", _PYRAMID_WIDTH // 2, 3)
    text = layers.conv(x, "text_out", (CELL // TEXT_CELL) ** 2, relu=False)
    return Tensors(maps, text, hidden, middle, context)


def _stage(layers: Layers[Value], x: Value, stage: int) -> Value:
    for index, (first_size, middle_size, expanded, width) in enumerate(_STAGES[stage]):
        block = f"blocks.{stage}.{index}"
        y = layers.conv(x, f"{block}.dw_start", 0, first_size, relu=False) if first_size else x
        y = layers.conv(y, f"{block}.pw_exp", expanded)
        if middle_size:
            y = layers.conv(y, f"{block}.dw_mid", 0, middle_size, stride=1 if index else 2)
        y = layers.conv(y, f"{block}.pw_proj", width, relu=False)
        x = layers.add(x, y) if index else y
    return x
