"""Tune SigLIP's image encoder, so that a small crop gives the vector of a full-size one.

The student keeps the published weights, and learns low-rank changes to them (Hu et al., 2022). It
has too few of its own to forget the brands that it is never shown.
"""

import argparse
import math
import time
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parametrize
from transformers import SiglipVisionModel

from canvas import Kind, Rng, log_uniform
from logocli import Array, Photo, augmentation, box_corners, brand_key
from logocli_deep import bundle
from logocli_deep.backbones import tuning, weights
from logocli_deep.backbones.embedding import crop
from logocli_deep.options import EmbeddingOptions
from marks import TESTED
from pictures import Picture, degrade, read_pictures
from torch_batches import DEVICE, load_batches

_TEACHER_SIZE, _KEPT_SIZE = 224, 128
_SHARES = {"photo": 0.45, "scene": 0.45, "frame": 0.08, "plain": 0.02}
_RANDOM_BOXES = 0.15
_BATCH, _RANK, _LEARNING_RATE = 512, 12, 1e-3
_LOGIT_SCALE, _COSINE_WEIGHT = 50, 5
_REGISTER_NORM = 4  # As a multiple of the usual norm of a position.
_PREFIX = "vision_model."


def draw_crops(pictures: dict[str, list[Picture]], rng: Rng) -> tuple[Array]:
    """Return crops around logos, lettering and random places, as loose as a proposer's."""
    crops = []
    for source in rng.choice(list(_SHARES), _BATCH, p=list(_SHARES.values())):
        picture = pictures[source][rng.integers(len(pictures[source]))]
        photo, boxes = Photo(picture.pixels), picture.table
        last_kind = Kind.IGNORED if source != "scene" and rng.random() < 0.5 else Kind.SYMBOL
        boxes = boxes[boxes[:, 4] <= last_kind]
        if len(boxes) and rng.random() > _RANDOM_BOXES:
            row = rng.choice(boxes)
            corners = box_corners(row[None, :4])[0] + row[6:].reshape(4, 2) * (row[2:4] - row[:2])
        else:
            half = log_uniform(10, 120, rng) * np.exp(rng.normal(0, 0.4, 2))
            centre = rng.uniform(0.1, 0.9, 2) * (photo.width, photo.height)
            corners = box_corners(np.r_[centre - half, centre + half][None])[0]
        turn = augmentation.rotation(rng.normal(0, rng.choice([0.01, 0.2])))
        offsets = (corners - corners.mean(axis=0)) * np.exp(rng.normal(0, 0.13, 2)) @ turn
        corners = corners.mean(axis=0) + offsets + rng.normal(0, 0.06, 2) * np.ptp(corners, axis=0)
        pixels = crop(photo, corners, EmbeddingOptions().margin, _TEACHER_SIZE)
        pixels = degrade(pixels, rng) if rng.random() < 0.5 else pixels
        crops.append(cv2.flip(pixels, -1) if rng.random() < 0.02 else pixels)
    return (np.stack(crops),)


def load_encoder() -> SiglipVisionModel:
    weights.fetch(weights.SIGLIP, "model.safetensors")
    folder = weights.fetch(weights.SIGLIP, "config.json").parent
    return SiglipVisionModel.from_pretrained(folder).to(DEVICE)


def embed(encoder: nn.Module, pixels: Tensor) -> Tensor:
    """Return unit vectors, for (batch, 3, side, side) values from 0 to 255."""
    with torch.autocast(DEVICE.type, torch.bfloat16):
        return functional.normalize(encoder(pixels / 127.5 - 1).pooler_output.float())


def resized(pixels: Tensor, side: int) -> Tensor:
    return functional.interpolate(pixels.float(), side, mode="bicubic", antialias=True).clamp(
        0, 255
    )


@torch.no_grad()
def teach(cache: Path, batches: int) -> tuple[Tensor, Tensor]:
    """Return crops, kept small, and the teacher's vector for each at full size."""
    teacher = load_encoder()
    pictures = {source: read_pictures(cache, source) for source in _SHARES}
    shape = batches, _BATCH, 3, _KEPT_SIZE, _KEPT_SIZE
    crops, vectors = torch.empty(shape, dtype=torch.uint8, device=DEVICE), []
    for index, (pixels,) in enumerate(load_batches(partial(draw_crops, pictures), range(batches))):
        pixels = pixels.permute(0, 3, 1, 2)
        crops[index] = resized(pixels, _KEPT_SIZE).round()
        vectors.append(embed(teacher, pixels))
    return crops.flatten(0, 1), torch.cat(vectors)


class LowRank(nn.Module):
    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        outputs, inputs = weight.shape
        self.up = nn.Parameter(weight.new_zeros(outputs, _RANK))
        self.down = nn.Parameter(torch.randn(_RANK, inputs).to(weight) / math.sqrt(inputs))

    def forward(self, weight: Tensor) -> Tensor:
        return weight + self.up @ self.down


def make_student(size: int) -> nn.Module:
    """Its patch layer, positions, biases and norms are trained whole."""
    student = load_encoder()
    for name, parameter in student.named_parameters():
        parameter.requires_grad_(parameter.ndim == 1 or "embeddings." in name)
    for name, module in list(student.named_modules()):
        if isinstance(module, nn.Linear):
            parametrize.register_parametrization(module, "weight", LowRank(module.weight))
        elif name.endswith("embeddings"):
            positions = _coarse_positions(
                module.position_embedding.weight, size // module.patch_size
            )
            module.position_embedding = nn.Embedding.from_pretrained(positions, freeze=False)
            module.position_ids = module.position_ids[:, : len(positions)]
    return student


def _coarse_positions(positions: Tensor, grid: int) -> Tensor:
    """SigLIP uses four positions as registers (Darcet et al., 2024). They move to the corners."""
    positions, norms = positions.detach(), positions.norm(dim=1)
    is_register = norms > _REGISTER_NORM * norms.median()
    side = math.isqrt(len(positions))
    shares = torch.cat([positions, torch.ones_like(norms[:, None])], dim=1) * ~is_register[:, None]
    square = shares.T.reshape(1, -1, side, side)
    shares = functional.interpolate(square, grid, mode="bilinear", antialias=True).flatten(2)[0].T
    coarse = shares[:, :-1] / shares[:, -1:]
    coarse[[0, grid - 1, -grid, -1]] = positions[is_register]
    return coarse.contiguous()


def distil(crops: Tensor, vectors: Tensor, names: Tensor, size: int, steps: int) -> nn.Module:
    """Match the teacher's vector, and how it shares itself out among the `names`' vectors."""
    student = make_student(size)
    trained = [parameter for parameter in student.parameters() if parameter.requires_grad]
    groups = [
        {"params": [x for x in trained if (_RANK in x.shape) == is_low_rank], "lr": rate}
        for is_low_rank, rate in ((True, _LEARNING_RATE), (False, _LEARNING_RATE / 5))
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 50, 1 - step / steps)
    )
    rng, started = np.random.default_rng(0), time.monotonic()
    for step in range(1, steps + 1):
        rows = torch.randint(len(crops), [_BATCH], device=DEVICE)
        pixels = resized(crops[rows], size)
        # Some crops are blurred for the student alone, which teaches it to see through blur.
        pixels[::4] = resized(resized(pixels[::4], int(rng.integers(36, 80))), size)
        predicted, wanted = embed(student, pixels), vectors[rows]
        shares = [(_LOGIT_SCALE * x @ names.T).log_softmax(dim=1) for x in (predicted, wanted)]
        divergence = functional.kl_div(shares[0], shares[1], reduction="batchmean", log_target=True)
        cosine = (predicted * wanted).sum(dim=1).mean()
        optimiser.zero_grad()
        (divergence + _COSINE_WEIGHT * (1 - cosine)).backward()
        nn.utils.clip_grad_norm_(trained, 1)
        optimiser.step()
        schedule.step()
        if step % 200 == 0 or step == steps:
            print(
                f"step {step}: cosine {cosine:.3f}, {time.monotonic() - started:.0f} s", flush=True
            )
    return student


def save_tuning(student: nn.Module, file: Path) -> None:
    """Write the trained tensors, named as `Tuning` wants them."""
    tensors = {
        _PREFIX + name.removeprefix(_PREFIX).replace("parametrizations.weight.0", "weight"): tensor
        for name, tensor in student.named_parameters()
        if tensor.requires_grad
    }
    save_file({name: x.detach().half().cpu().contiguous() for name, x in tensors.items()}, file)


def name_vectors() -> Tensor:
    """Return the vectors of the bundled names, without those of any brand that we measure on."""
    state = bundle.parts().classifier.state()
    is_kept = [not brand_key(name).startswith(TESTED) for name in state["names.brands"].tolist()]
    return torch.tensor(np.vstack([state["names.vectors"][is_kept], state["names.generic"]]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cache", type=Path, help="what cache_pictures.py wrote")
    parser.add_argument("--batches", type=int, default=120, help=f"of {_BATCH} crops, 25 MB each")
    parser.add_argument("--steps", type=int, default=250, help="more only suit the brands shown")
    args = parser.parse_args()
    torch.manual_seed(0)
    crops, vectors = teach(args.cache, args.batches)
    student = distil(crops, vectors, name_vectors().to(vectors), tuning.SIGLIP_SIZE, args.steps)
    save_tuning(student, tuning.SIGLIP_FILE)


if __name__ == "__main__":
    main()
