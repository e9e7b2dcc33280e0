"""Train the hybrid network, and then the small one from it and the labels. Resumes if stopped."""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch
from safetensors.numpy import save_file
from torch import Tensor, nn

from logocli_deep.detector.mobilenet import PIXEL_MEAN, PIXEL_STD, Tensors
from logocli_deep.detector.windows import SECOND_NETWORK
from proposer_batches import Batches
from proposer_losses import feature_loss, label_losses, teacher_losses, text_loss
from torch_batches import DEVICE, load_batches
from torch_proposer import OUTPUT_LAYERS, Teacher, TorchProposer

_BATCH = 128
_LEARNING_RATE = 3e-3
_BACKBONE_FACTOR, _DINO_FACTOR, _OTHER_FACTOR = 0.5, 0.007, 0.7  # Of the learning rate.
_LABEL_WEIGHTS = 1, 0.8, 0.5, 0.7  # Of the scores, the boxes, the corners and the text.
_TEACHER_WEIGHTS = 4, 0.8, 0.5  # Of its scores, its boxes and its tokens.
_STEPS_A_CHECKPOINT = 200

Losses = Callable[[Tensor, Tensor, Tensor], list[Tensor]]
"""Takes a batch's pixels, targets and text maps, and returns weighted losses."""


class Optimiser:
    """Muon for the dense convolutions, which it fits in fewer steps, and AdamW for the rest."""

    def __init__(self, model: nn.Module) -> None:
        network = next(part for part in model.modules() if isinstance(part, TorchProposer))
        dense = {
            name: conv.weight
            for name, conv in network.convs.items()
            if conv.groups == 1 and not name.startswith((*OUTPUT_LAYERS, "conv_stem", "dino"))
        }
        self._pairs = [(kernel, _as_matrix(kernel.detach())) for kernel in dense.values()]
        groups = [
            {"params": [matrix], "factor": _BACKBONE_FACTOR if name.startswith("blocks") else 1}
            for name, (_, matrix) in zip(dense, self._pairs, strict=True)
        ]
        kernels = set(dense.values())
        rest = {name: part for name, part in model.named_parameters() if part not in kernels}
        dino = [rest.pop(name) for name in list(rest) if name.startswith("dino.")]
        others = [
            {"params": list(rest.values()), "factor": _OTHER_FACTOR},
            {"params": dino, "factor": _DINO_FACTOR},
        ]
        self.parts = [
            torch.optim.Muon(groups, weight_decay=0.05, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(others, weight_decay=0, fused=True),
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


def _autocast(function: Callable[[Tensor], Tensors[Tensor]], pixels: Tensor) -> Tensors[Tensor]:
    with torch.autocast(DEVICE.type, torch.bfloat16):
        return function(pixels)


def _against_labels(outputs: Tensors[Tensor], targets: Tensor, text: Tensor) -> list[Tensor]:
    losses = *label_losses(outputs.maps, targets), text_loss(outputs.text, text)
    return [weight * loss for weight, loss in zip(_LABEL_WEIGHTS, losses, strict=True)]


def train(model: nn.Module, losses_of: Losses, batches: Batches, seeds: range, file: Path) -> None:
    """Take one step for each seed, going on from the checkpoint in `file` if there is one."""
    model.to(DEVICE, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimiser, first = Optimiser(model), 0
    if file.exists():
        first, weights, moments = torch.load(file, DEVICE)
        model.load_state_dict(weights)
        for part, saved in zip(optimiser.parts, moments, strict=True):
            part.load_state_dict(saved)
    started, recent = time.monotonic(), []
    loaded = load_batches(partial(batches.draw, _BATCH), seeds[first:])
    for step, (pixels, targets, text) in enumerate(loaded, first + 1):
        pixels = ((pixels.bfloat16() - PIXEL_MEAN) / PIXEL_STD).permute(0, 3, 1, 2)
        losses = torch.stack(losses_of(pixels, targets.float(), text / 255))
        model.zero_grad()
        losses.sum().backward()
        nn.utils.clip_grad_norm_(model.parameters(), 3)
        optimiser.step(_LEARNING_RATE * min(step / 60, 1, (1.003 - step / len(seeds)) / 0.7))
        recent.append(losses.detach())
        if step % _STEPS_A_CHECKPOINT == 0 or step == len(seeds):
            means = torch.stack(recent).mean(dim=0).cpu().numpy().round(3)
            print(f"step {step}: losses {means}, {time.monotonic() - started:.0f} s", flush=True)
            recent.clear()
            moments = [part.state_dict() for part in optimiser.parts]
            torch.save((step, model.state_dict(), moments), file)
    model.eval()


def train_teacher(batches: Batches, seeds: range, checkpoint: Path) -> Teacher:
    teacher = Teacher()

    def losses_of(pixels: Tensor, targets: Tensor, text: Tensor) -> list[Tensor]:
        return _against_labels(_autocast(teacher, pixels), targets, text)

    train(teacher, losses_of, batches, seeds, checkpoint)
    return teacher


def distil(teacher: Teacher, batches: Batches, seeds: range, checkpoint: Path) -> TorchProposer:
    """The teacher sees the very crops that the student does (Beyer et al., 2022)."""
    student = TorchProposer()
    width = sum(student.convs["lateral16"].weight.shape[:2])
    hint = nn.Sequential(nn.Conv2d(width, 512, 1), nn.ReLU(), nn.Conv2d(512, teacher.width, 1))

    def losses_of(pixels: Tensor, targets: Tensor, text: Tensor) -> list[Tensor]:
        with torch.no_grad():
            taught = _autocast(teacher, pixels)
        outputs = _autocast(student, pixels)
        predicted = hint(torch.cat([outputs.tokens, outputs.context], dim=1).float())
        losses = *teacher_losses(outputs.maps, taught.maps), feature_loss(predicted, taught.tokens)
        weighted = [weight * loss for weight, loss in zip(_TEACHER_WEIGHTS, losses, strict=True)]
        return _against_labels(outputs, targets, text) + weighted

    train(nn.ModuleList([student, hint]), losses_of, batches, seeds, checkpoint)
    return student


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="what cache_pictures.py wrote")
    parser.add_argument("output", type=Path, help="the weights, a .safetensors file")
    parser.add_argument("--teacher-steps", type=int, default=1600)
    parser.add_argument("--steps", type=int, default=11_000)
    args = parser.parse_args()
    torch.manual_seed(0)
    torch.backends.cudnn.benchmark = True
    batches, seeds = Batches(args.cache), range(args.teacher_steps + args.steps)
    checkpoints = args.output.with_suffix(".teacher"), args.output.with_suffix(".student")
    teacher = train_teacher(batches, seeds[: args.teacher_steps], checkpoints[0])
    student = distil(teacher, batches, seeds[args.teacher_steps :], checkpoints[1])
    hybrid = {f"{SECOND_NETWORK}.{name}": array for name, array in teacher.arrays().items()}
    save_file(student.arrays() | hybrid, args.output)


if __name__ == "__main__":
    main()
