"""The deep method's two networks under torch in fp32, as the peer for its speed."""

from functools import cache

import numpy as np

import logocli
from logocli import Model, Photo, Regions
from logocli_deep.backbones import weights
from logocli_deep.backbones.embedding import crop
from logocli_deep.detector import tiles


@cache
def torch_networks() -> tuple:
    import torch
    from transformers import Dinov2Model, SiglipVisionModel

    torch.set_num_threads(logocli.thread_count())
    torch.set_grad_enabled(False)
    return Dinov2Model.from_pretrained(weights.DINO), SiglipVisionModel.from_pretrained(
        weights.SIGLIP
    )


def with_torch(model: Model, photo: Photo, regions: Regions) -> None:
    """Only the two networks, on the same pixels: the head and the classifier come free."""
    import torch

    dino, siglip = torch_networks()
    search, embedding = model.parts.proposer.options, model.parts.features[0].options
    whole = tiles.plan(photo.width, photo.height, search.size, 0)[0]
    dino(torch.tensor(photo.resized(whole.width, whole.height)[None]).permute(0, 3, 1, 2) / 255)
    if crops := [crop(photo, box, embedding.margin, embedding.size) for box in regions.boxes]:
        siglip(
            torch.tensor(np.stack(crops)).permute(0, 3, 1, 2) / 255, interpolate_pos_encoding=True
        )
