"""The head as torch trains it. The plugin runs the same layers on ONNX Runtime."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_eval

from logocli_deep.detector.head import DILATIONS


def _layer(inputs: int, outputs: int, size: int, stride: int = 1, dilation: int = 1) -> nn.Module:
    padding = dilation * (size - 1) // 2
    convolution = nn.Conv2d(inputs, outputs, size, stride, padding, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class HeadNetwork(nn.Module):
    def __init__(self, token_width: int, width: int = 128) -> None:
        super().__init__()
        self.layers = nn.ModuleDict(
            {
                "reduce": _layer(token_width, width, 1),
                **{f"context{d}": _layer(width, width, 3, dilation=d) for d in DILATIONS},
                "split": _layer(width, 4 * 48, 1),
                "pixels1": _layer(3, 16, 4, stride=2),
                "pixels2": _layer(16, 32, 4, stride=2),
                "fuse1": _layer(48 + 32, 64, 3),
                "fuse2": _layer(64, 64, 3),
            }
        )
        self.out = nn.Conv2d(64, 10, 1)
        with torch.no_grad():
            self.out.weight.mul_(0.2)
            assert self.out.bias is not None
            self.out.bias.copy_(torch.tensor([-4.0, 1, 1, 1, 1] * 2))

    def forward(self, tokens: Tensor, pixels: Tensor) -> Tensor:
        layers = self.layers
        x = layers["reduce"](tokens)
        for dilation in DILATIONS:
            x = x + layers[f"context{dilation}"](x)
        fine = functional.pixel_shuffle(layers["split"](x), 2)
        x = torch.cat([fine, layers["pixels2"](layers["pixels1"](pixels))], dim=1)
        x = layers["fuse2"](layers["fuse1"](x))
        with torch.autocast("cpu", enabled=False):
            return self.out(x.float())

    def convolutions(self) -> dict[str, tuple[Any, ...]]:
        """Return each layer's convolution and batch norm."""
        return {name: tuple(layer.children())[:2] for name, layer in self.layers.items()}

    def arrays(self, token_mean: np.ndarray, token_std: np.ndarray) -> dict[str, np.ndarray]:
        """Return the weights, with the batch norms folded in."""
        self.eval()
        folded = {name: fuse_conv_bn_eval(*parts) for name, parts in self.convolutions().items()}
        arrays = {"tokens.mean": token_mean, "tokens.spread": token_std}
        for name, convolution in (folded | {"out": self.out}).items():
            arrays[f"{name}.weight"] = convolution.weight.detach().half().contiguous().numpy()
            assert convolution.bias is not None
            arrays[f"{name}.bias"] = convolution.bias.detach().numpy()
        return arrays
