"""The small proposer and its teacher in torch. Both start from published weights."""

import tempfile
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_eval
from transformers import Dinov2Model

from logocli_deep.backbones import weights
from logocli_deep.detector import mobilenet
from logocli_deep.detector.dino import PATCH, TUNING
from proposer_batches import MAX_LOGO_LENGTH

_BACKBONE = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
_REVISION = "331fb803779522b685cf942e15f914fb6741c1eb"
_DINO_LAYERS, _RANK = (4, 8, 12), 8
OUTPUT_LAYERS = "out", "text_out"


class TorchProposer(nn.Module):
    """Implements `mobilenet.Layers`. Each layer is made when the first pass meets it."""

    def __init__(self, dino_channels: int = 0) -> None:
        super().__init__()
        self.convs: dict[str, nn.Conv2d] = {}
        self.norms: dict[str, nn.BatchNorm2d] = {}
        self(
            torch.zeros(2, 3, 64, 64),
            torch.zeros(2, dino_channels, 4, 4) if dino_channels else None,
        )
        self.layers = nn.ModuleList([*self.convs.values(), *self.norms.values()])
        self._load_backbone()
        with torch.no_grad():
            biases = {"out": [-4.0, 1, 1, 1, 1, *[0] * 8] * 2, "text_out": [-3.0]}
            for name, bias in biases.items():
                self.convs[name].weight.mul_(0.1)
                self.convs[name].get_parameter("bias").copy_(torch.tensor(bias))

    def forward(self, pixels: Tensor, dino: Tensor | None = None) -> mobilenet.Tensors[Tensor]:
        """Run on (batch, 3, height, width) standardised pixels. `text` is laid out as a map."""
        outputs = mobilenet.forward(self, pixels, dino)
        text = functional.pixel_shuffle(outputs.text, mobilenet.CELL // mobilenet.TEXT_CELL)
        return outputs._replace(text=text[:, 0])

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
        # On a CPU in bfloat16, a large or strided depthwise kernel's gradient is ten times as slow.
        if is_output or (x.is_cpu and not width and (size > 3 or stride > 1)):
            with torch.autocast(x.device.type, enabled=False):
                y = self.convs[name](x.float())
            y = y if is_output else y.to(x.dtype)
        else:
            y = self.convs[name](x)
        x = y if is_output else self.norms[name](y)
        return x.relu_() if relu else x

    def add(self, first: Tensor, second: Tensor) -> Tensor:
        return first + second

    def relu(self, x: Tensor) -> Tensor:
        return x.relu()

    def upsample(self, x: Tensor) -> Tensor:
        return functional.interpolate(x, scale_factor=2)

    def arrays(self) -> dict[str, np.ndarray]:
        """Return the weights, with the batch norms folded in."""
        self.eval()
        arrays = {"longest_logo": np.array(MAX_LOGO_LENGTH, np.float32)}
        for name, conv in self.convs.items():
            folded = fuse_conv_bn_eval(conv, self.norms[name]) if name in self.norms else conv
            arrays[f"{name}.weight"] = folded.weight.detach().half().contiguous().cpu().numpy()
            arrays[f"{name}.bias"] = folded.get_parameter("bias").detach().cpu().numpy()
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


class Teacher(nn.Module):
    """The hybrid network: the same layers, and a DINOv2 that is fine-tuned with them."""

    def __init__(self) -> None:
        super().__init__()
        self.dino = Dinov2Model.from_pretrained(_dino_file().parent)
        self.width = self.dino.config.hidden_size
        self.proposer = TorchProposer(len(_DINO_LAYERS) * self.width)

    def forward(self, pixels: Tensor) -> mobilenet.Tensors[Tensor]:
        """As `TorchProposer`, but its `tokens` are those of DINOv2's last layer."""
        grid = [side // (2 * mobilenet.CELL) for side in pixels.shape[2:]]
        size = [side * PATCH for side in grid]
        resized = functional.interpolate(pixels, size, mode="bilinear")
        states = self.dino(resized, output_hidden_states=True).hidden_states
        taps = [functional.layer_norm(states[index][:, 1:], [self.width]) for index in _DINO_LAYERS]
        tokens = torch.cat(taps, dim=2).unflatten(1, grid).permute(0, 3, 1, 2)
        return self.proposer(pixels, tokens)._replace(tokens=tokens[:, -self.width :])

    def arrays(self) -> dict[str, np.ndarray]:
        """Return the weights. Of DINOv2's changes a low-rank part is kept, which does no worse."""
        with tempfile.TemporaryDirectory() as folder:
            self.dino.save_pretrained(folder)  # This gives the tensors their published names.
            tuned = {k: x.clone() for k, x in load_file(Path(folder, "model.safetensors")).items()}
        changes = {}
        for name, published in load_file(_dino_file()).items():
            if published.ndim == 1:
                changes[name] = tuned[name]
            elif name.startswith("encoder"):
                left, values, right = torch.linalg.svd(tuned[name] - published, full_matrices=False)
                changes[f"{name}.up"] = (left * values)[:, :_RANK].half()
                changes[f"{name}.down"] = right[:_RANK].half()
        tuning = {f"{TUNING}.{name}": x.contiguous().numpy() for name, x in changes.items()}
        return self.proposer.arrays() | tuning


def _dino_file() -> Path:
    weights.fetch(weights.DINO, "config.json")
    return weights.fetch(weights.DINO, "model.safetensors")
