"""The small proposer as torch trains it, starting from MobileNetV4's weights for ImageNet."""

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_eval

from logocli_deep.detector import mobilenet

_BACKBONE = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
_REVISION = "331fb803779522b685cf942e15f914fb6741c1eb"
OUTPUT_LAYERS = "out", "text_out"


class TorchProposer(nn.Module):
    """Implements `mobilenet.Layers`. Each layer is made when the first pass meets it."""

    def __init__(self) -> None:
        super().__init__()
        self.convs: dict[str, nn.Conv2d] = {}
        self.norms: dict[str, nn.BatchNorm2d] = {}
        self(torch.zeros(2, 3, 64, 64))
        self.layers = nn.ModuleList([*self.convs.values(), *self.norms.values()])
        self._load_backbone()
        with torch.no_grad():
            biases = {"out": [-4.0, 1, 1, 1, 1, *[0] * 8] * 2, "text_out": [-3.0]}
            for name, bias in biases.items():
                self.convs[name].weight.mul_(0.1)
                self.convs[name].get_parameter("bias").copy_(torch.tensor(bias))

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """Return the maps and the text logits of (batch, 3, height, width) standardised pixels."""
        outputs = mobilenet.forward(self, pixels)
        text = functional.pixel_shuffle(outputs.text, mobilenet.CELL // mobilenet.TEXT_CELL)
        return outputs.maps, text[:, 0]

    def conv(
        self, x: Tensor, name: str, width: int, size: int = 1, stride: int = 1, relu: bool = True
    ) -> Tensor:
        is_output = name in OUTPUT_LAYERS
        if name not in self.convs:
            inputs = x.shape[1]
            shape = inputs, width or inputs, size, stride, size // 2
            self.convs[name] = nn.Conv2d(*shape, groups=1 if width else inputs, bias=is_output)
            if not is_output:
                self.norms[name] = nn.BatchNorm2d(width or inputs, momentum=0.03)
        # In bfloat16, the gradient of a large or strided depthwise kernel is ten times as slow.
        if is_output or (not width and (size > 3 or stride > 1)):
            with torch.autocast("cpu", enabled=False):
                y = self.convs[name](x.float())
            y = y if is_output else y.to(x.dtype)
        else:
            y = self.convs[name](x)
        x = y if is_output else self.norms[name](y)
        return x.relu_() if relu else x

    def add(self, first: Tensor, second: Tensor) -> Tensor:
        return first + second

    def upsample(self, x: Tensor) -> Tensor:
        return functional.interpolate(x, scale_factor=2)

    def arrays(self) -> dict[str, np.ndarray]:
        """Return the weights, with the batch norms folded in."""
        self.eval()
        arrays = {}
        for name, conv in self.convs.items():
            folded = fuse_conv_bn_eval(conv, self.norms[name]) if name in self.norms else conv
            arrays[f"{name}.weight"] = folded.weight.detach().half().contiguous().numpy()
            arrays[f"{name}.bias"] = folded.get_parameter("bias").detach().numpy()
        self.train()
        return arrays

    def _load_backbone(self) -> None:
        published = load_file(hf_hub_download(_BACKBONE, "model.safetensors", revision=_REVISION))
        for name, norm in self.norms.items():
            if name == "conv_stem":
                conv_key, norm_key = name, "bn1"
            elif name.startswith("blocks"):
                conv_key = f"{name}.conv"
                norm_key = f"{name}.bn1" if name[-1].isdigit() else f"{name}.bn"
            else:
                continue
            self.convs[name].load_state_dict({"weight": published[f"{conv_key}.weight"]})
            norm.load_state_dict({key: published[f"{norm_key}.{key}"] for key in norm.state_dict()})
