"""Train the small proposer on the pictures that cache_pictures.py stored. Resumes if stopped."""

import argparse
import time
from pathlib import Path

import cv2
import numpy as np
import torch
from safetensors.numpy import save_file
from torch import Tensor
from torch.nn import functional

import proposer_batches as layout
from logocli_deep.detector.mobilenet import MAP_CHANNELS, PIXEL_MEAN, PIXEL_STD
from proposer_batches import Batches
from torch_proposer import OUTPUT_LAYERS, TorchProposer

_BATCH = 12
_LEARNING_RATE, _BACKBONE_FACTOR = 3e-3, 0.5
_UNLABELLED_SCORE, _UNLABELLED_WEIGHT = 0.3, 0.2
_LOSS_WEIGHTS = 1, 0.8, 0.5, 0.7  # Of the scores, the boxes, the corners and the text.
_UPRIGHT = torch.tensor([[0.0, 0], [1, 0], [1, 1], [0, 1]])


class Optimiser:
    """Muon for the dense convolutions, which it fits in fewer steps, and AdamW for the rest."""

    def __init__(self, network: TorchProposer) -> None:
        dense = {
            name: conv.weight
            for name, conv in network.convs.items()
            if conv.groups == 1 and name not in (*OUTPUT_LAYERS, "conv_stem")
        }
        self._pairs = [(kernel, _as_matrix(kernel.detach())) for kernel in dense.values()]
        groups = [
            {"params": [matrix], "factor": _BACKBONE_FACTOR if name.startswith("blocks") else 1}
            for name, (_, matrix) in zip(dense, self._pairs, strict=True)
        ]
        kernels = set(dense.values())
        rest = [part for part in network.parameters() if part not in kernels]
        self.parts = [
            torch.optim.Muon(groups, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW([{"params": rest, "factor": 0.7}], weight_decay=0, fused=True),
        ]

    def step(self, rate: float) -> None:
        for kernel, matrix in self._pairs:
            assert kernel.grad is not None
            matrix.grad = _as_matrix(kernel.grad.contiguous(memory_format=torch.channels_last))
        for part in self.parts:
            for group in part.param_groups:
                group["lr"] = rate * group["factor"]
            part.step()


def _as_matrix(kernel: Tensor) -> Tensor:
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)


def _detection_losses(output: Tensor, targets: Tensor) -> list[Tensor]:
    """Quality focal loss (Li et al., 2020), generalised IoU, and the corners' mean distance."""
    output = output.unflatten(1, (2, MAP_CHANNELS)).movedim(2, -1)
    targets = targets.movedim(2, -1)
    centerness, weight = targets[..., layout.CENTERNESS], targets[..., layout.WEIGHT]
    central = centerness > 0.05
    positives, truth = output[central], targets[central]
    predicted, distances = positives[:, 1:5].clamp(max=5).exp(), truth[:, layout.DISTANCES]

    def area(edges: Tensor) -> Tensor:
        return (edges[:, :2] + edges[:, 2:]).prod(dim=1)

    intersection = area(torch.minimum(predicted, distances))
    union = area(predicted) + area(distances) - intersection
    iou = intersection / union
    box_weights = (centerness * weight)[central]
    total = box_weights.sum().clamp(min=1)
    box_losses = 2 - iou - union / area(torch.maximum(predicted, distances))

    # A quadrilateral is the same from whichever corner it starts.
    corners = _UPRIGHT + positives[:, 5:].unflatten(1, (4, 2))
    wanted = _UPRIGHT + truth[:, layout.OFFSETS].unflatten(1, (4, 2))
    errors = torch.stack([(corners - wanted.roll(n, 1)).abs().sum((1, 2)) for n in range(4)])
    corner_losses = errors.amin(dim=0) * truth[:, layout.TRUST]

    quality = centerness.clone()
    quality[central] *= (iou.detach() * 1.15).clamp(0.3, 1)
    logits = output[..., 0]
    # What the network takes for a logo in a real photo may well be one (Zhang et al., 2020).
    is_likely = logits.detach().sigmoid() > _UNLABELLED_SCORE
    may_be_logo = (targets[..., layout.MAY_BE_UNLABELLED] > 0) & is_likely
    weight = torch.where(may_be_logo, weight * _UNLABELLED_WEIGHT, weight)
    entropy = functional.binary_cross_entropy_with_logits(logits, quality, reduction="none")
    return [
        (entropy * (logits.sigmoid() - quality) ** 2 * weight).sum() / total,
        (box_weights * box_losses).sum() / total,
        (box_weights * corner_losses).sum() / total,
    ]


def _text_loss(logits: Tensor, teacher: Tensor) -> Tensor:
    """Cross-entropy and Dice loss against the OCR detector's map."""
    probabilities = logits.sigmoid()
    dice = 2 * (probabilities * teacher).sum() / ((probabilities**2 + teacher**2).sum() + 1)
    return 4 * functional.binary_cross_entropy_with_logits(logits, teacher) + 1 - dice


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path)
    parser.add_argument("output", type=Path, help="the weights, a .safetensors file")
    parser.add_argument("--steps", type=int, default=9000)
    args = parser.parse_args()
    torch.manual_seed(0)
    cv2.setNumThreads(1)
    batches = Batches(args.cache)
    network = TorchProposer()
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = Optimiser(network)
    checkpoint = args.output.with_suffix(".checkpoint")
    first = 0
    if checkpoint.exists():
        first, weights, moments = torch.load(checkpoint)
        network.load_state_dict(weights)
        for part, saved in zip(optimiser.parts, moments, strict=True):
            part.load_state_dict(saved)
    started = time.monotonic()
    recent = []
    for step in range(first + 1, args.steps + 1):
        batch = batches.draw(_BATCH, np.random.default_rng(step))
        pixels, targets, text = map(torch.from_numpy, batch)
        pixels = ((pixels.bfloat16() - PIXEL_MEAN) / PIXEL_STD).permute(0, 3, 1, 2)
        with torch.autocast("cpu", torch.bfloat16):
            maps, text_logits = network(pixels)
        losses = torch.stack(
            [*_detection_losses(maps, targets), _text_loss(text_logits, text / 255)]
        )
        network.zero_grad()
        (losses @ torch.tensor(_LOSS_WEIGHTS)).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 3)
        optimiser.step(_LEARNING_RATE * min(step / 60, 1, (1.003 - step / args.steps) / 0.7))
        recent.append(losses.detach().numpy())
        if step % 100 == 0 or step == args.steps:
            means = np.mean(recent[-100:], axis=0).round(3)
            print(f"step {step}: losses {means}, {time.monotonic() - started:.0f} s", flush=True)
            moments = [part.state_dict() for part in optimiser.parts]
            torch.save((step, network.state_dict(), moments), checkpoint)
            longest = {"longest_logo": np.array(layout.MAX_LOGO_LENGTH, np.float32)}
            save_file(network.arrays() | longest, args.output)


if __name__ == "__main__":
    main()
