"""Train the head on the scenes that cache_scenes.py stored. Resumes if stopped."""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save_file
from torch import Tensor
from torch.nn import functional

from canvas import Kind
from head_network import HeadNetwork
from logocli_deep.detector.head import CELL, pixel_input
from scenes import SIDE

BATCH = 8
_UNLABELLED_SCORE, _UNLABELLED_WEIGHT = 0.3, 0.2
GRID = SIDE // CELL
_CENTRES = np.arange(GRID, dtype=np.float32) + 0.5


class Cache:
    def __init__(self, folders: list[Path]) -> None:
        self._scenes: list[tuple[np.ndarray, ...]] = []
        for file in (file for folder in folders for file in sorted(folder.glob("*.npz"))):
            with np.load(file) as shard:
                boxes, mean, step = shard["boxes"], shard["mean"], shard["step"]
                if not self._scenes:
                    self.mean, self.std = mean, step * 24
                gain, shift = step / self.std, (mean - self.mean) / self.std
                pairs = zip(shard["tokens"], shard["pixels"], strict=True)
                for index, (tokens, pixels) in enumerate(pairs):
                    scene_boxes = boxes[boxes[:, 0] == index, 1:]
                    self._scenes.append(
                        (
                            tokens,
                            gain,
                            shift,
                            np.asarray(pixel_input(pixels), np.float16),
                            scene_boxes,
                        )
                    )

    def __len__(self) -> int:
        return len(self._scenes)

    def batch(self, indices: np.ndarray) -> tuple[Tensor, Tensor, Tensor]:
        *parts, boxes = zip(*(self._scenes[index] for index in indices), strict=True)
        tokens, gain, shift, pixels = (torch.from_numpy(np.stack(part)) for part in parts)
        kept = functional.dropout(torch.ones_like(gain), 0.15)
        gain, shift = ((part * kept)[:, None].bfloat16() for part in (gain, shift))
        tokens = tokens.bfloat16().mul_(gain).add_(shift).unflatten(1, (GRID // 2, GRID // 2))
        targets = torch.from_numpy(np.stack([_targets(scene_boxes) for scene_boxes in boxes]))
        return tokens.permute(0, 3, 1, 2), pixels.bfloat16().permute(0, 3, 1, 2), targets


class Optimiser:
    """Muon for the convolutions, which it fits in fewer steps, and AdamW for the rest."""

    def __init__(self, network: HeadNetwork) -> None:
        self._kernels = [convolution.weight for convolution, _ in network.convolutions().values()]
        self._matrices = [_as_matrix(kernel.detach()) for kernel in self._kernels]
        rest = [part for part in network.parameters() if part.ndim == 1] + [network.out.weight]
        self.parts = [
            torch.optim.Muon(self._matrices, weight_decay=0.1, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(rest, weight_decay=0),
        ]

    def step(self, rate: float) -> None:
        for kernel, matrix in zip(self._kernels, self._matrices, strict=True):
            matrix.grad = _as_matrix(kernel.grad.contiguous(memory_format=torch.channels_last))
        for part in self.parts:
            part.param_groups[0]["lr"] = rate
            part.step()


def _as_matrix(kernel: Tensor) -> Tensor:
    return kernel.permute(0, 2, 3, 1).view(len(kernel), -1)


def _targets(boxes: np.ndarray) -> np.ndarray:
    """Return (2, 7, GRID, GRID) targets for whole logos and for symbols, from (N, 5) boxes.

    The channels are centerness, weight, 4 distances in cells, and 1 where labels may be missing.
    """
    maps = np.zeros((2, 7, GRID, GRID), np.float32)
    maps[:, 1:6] = 1
    edges, kinds = boxes[:, :4] / CELL, boxes[:, 4]
    for box, kind in zip(edges, kinds, strict=True):
        if kind in (Kind.REAL, Kind.IGNORED):  # Nobody has marked the symbols within real logos.
            maps[int(kind == Kind.REAL) :, 1, *_cells(box)] = 0
        elif kind == Kind.PARTLY_LABELLED:
            maps[:, 6, *_cells(box)] = 1
    # A wall of boards should not drown the one logo of a real photo.
    crowding = min(1, (8 / max(int(np.sum(kinds <= Kind.DRAWN)), 1)) ** 0.6)
    for index in np.argsort(-(edges[:, 2:] - edges[:, :2]).prod(axis=1)):
        box, kind = edges[index], kinds[index]
        rows, columns = _cells(box)
        x, y = np.meshgrid(_CENTRES[columns], _CENTRES[rows])
        if kind >= Kind.IGNORED or not x.size:
            continue
        centre, sigma = (box[:2] + box[2:]) / 2, np.maximum((box[2:] - box[:2]) * 0.14, 0.55)
        centerness = np.exp(
            -(((x - centre[0]) / sigma[0]) ** 2 + ((y - centre[1]) / sigma[1]) ** 2) / 2
        )
        centerness = np.minimum(1, 1.25 * centerness / centerness.max())
        # A large logo covers many cells, but should count little more than a small one.
        weight = (
            (6 / centerness.sum()) ** 0.75
            * crowding
            * {Kind.REAL: 2, Kind.DRAWN: 0.9, Kind.SYMBOL: 0.7}[kind]
        )
        distances = [x - box[0], y - box[1], box[2] - x, box[3] - y]
        values = [centerness, np.full_like(x, weight), *distances, 0 * x]
        maps[int(kind == Kind.SYMBOL), :, rows, columns] = values
    return maps


def _cells(box: np.ndarray) -> tuple[slice, slice]:
    left, top, right, bottom = np.rint(box).astype(int)
    return slice(top, bottom), slice(left, right)


def _loss(output: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
    """Quality focal loss (Li et al., 2020) on the scores, and generalised IoU on the boxes."""
    output = output.unflatten(1, (2, 5))
    centerness, weight = targets[:, :, 0], targets[:, :, 1]
    central = centerness > 0.05
    predicted = output[:, :, 1:].movedim(2, -1)[central].clamp(max=5).exp()
    truth = targets[:, :, 2:6].movedim(2, -1)[central]

    def area(distances: Tensor) -> Tensor:
        return (distances[:, :2] + distances[:, 2:]).prod(dim=1)

    intersection, hull = (
        area(torch.minimum(predicted, truth)),
        area(torch.maximum(predicted, truth)),
    )
    union = area(predicted) + area(truth) - intersection
    iou = intersection / union
    box_weights = (centerness * weight)[central]
    total = box_weights.sum().clamp(min=1)
    box_loss = (box_weights * (2 - iou - union / hull)).sum() / total

    quality = centerness.clone()
    quality[central] *= (iou.detach() * 1.15).clamp(0.3, 1)
    logits = output[:, :, 0]
    # What the head takes for a logo in a real photo may well be one (Zhang et al., 2020).
    maybe_unlabelled = (targets[:, :, 6] > 0) & (logits.detach().sigmoid() > _UNLABELLED_SCORE)
    weight = torch.where(maybe_unlabelled, weight * _UNLABELLED_WEIGHT, weight)
    entropy = functional.binary_cross_entropy_with_logits(logits, quality, reduction="none")
    return (entropy * (logits.sigmoid() - quality) ** 2 * weight).sum() / total, box_loss


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("caches", type=Path, nargs="+")
    parser.add_argument("output", type=Path, help="the head, a .safetensors file")
    parser.add_argument("--steps", type=int, default=8500)
    args = parser.parse_args()
    torch.manual_seed(0)
    cache = Cache(args.caches)
    network = HeadNetwork(len(cache.mean))
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = Optimiser(network)
    checkpoint = args.output.with_suffix(".checkpoint")
    first = 0
    if checkpoint.exists():
        first, weights, moments = torch.load(checkpoint)
        network.load_state_dict(weights)
        for part, saved in zip(optimiser.parts, moments, strict=True):
            part.load_state_dict(saved)
    rng = np.random.default_rng(0)
    epochs = range(args.steps * BATCH // len(cache) + 1)
    order = np.concatenate([rng.permutation(len(cache)) for _ in epochs])
    started = time.monotonic()
    recent = []
    for step in range(first + 1, args.steps + 1):
        tokens, pixels, targets = cache.batch(order[(step - 1) * BATCH : step * BATCH])
        with torch.autocast("cpu", torch.bfloat16):
            output = network(tokens, pixels)
        score_loss, box_loss = _loss(output, targets)
        network.zero_grad()
        (score_loss + 0.7 * box_loss).backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2)
        optimiser.step(3e-3 * min(step / 60, 1, (1.005 - step / args.steps) / 0.7))
        recent.append((score_loss.item(), box_loss.item()))
        if step % 100 == 0:
            losses = np.mean(recent[-100:], axis=0).round(3)
            print(f"step {step}: losses {losses}, {time.monotonic() - started:.0f} s", flush=True)
            moments = [part.state_dict() for part in optimiser.parts]
            torch.save((step, network.state_dict(), moments), checkpoint)
    longest = {"longest_logo": np.array(SIDE, np.float32)}
    save_file(network.arrays(cache.mean, cache.std) | longest, args.output)


if __name__ == "__main__":
    main()
