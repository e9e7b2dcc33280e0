"""Small changes to a backbone's published weights, as LoRA gives (Hu et al., 2022)."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save

from logocli import Array
from logocli_deep.backbones.encoders import Tensors

SIGLIP_FILE = Path(__file__).parents[1] / "data" / "siglip-tuning.safetensors"
SIGLIP_SIZE = 96
"""At this many pixels squared, the tuned SigLIP gives nearly the vectors of 224."""


@dataclass(frozen=True)
class Tuning:
    """An array with a tensor's name replaces that tensor, and `NAME.up @ NAME.down` adds to it."""

    digest: str
    arrays: Mapping[str, Array] = field(compare=False)

    @classmethod
    def of(cls, arrays: Mapping[str, Array]) -> Self:
        return cls(hashlib.sha256(save(dict(arrays))).hexdigest()[:12], arrays)

    def applied_to(self, published: Tensors) -> Tensors:
        def tuned(name: str) -> Array:
            if name in self.arrays:
                return self.arrays[name].astype(np.float32)
            if f"{name}.up" not in self.arrays:
                return published(name)
            # Unlike BLAS, this rounds alike with any number of threads.
            factors = tuned(f"{name}.up"), tuned(f"{name}.down")
            return published(name) + np.einsum("ir,rj->ij", *factors)

        return tuned


UNTUNED = Tuning("", {})


@cache
def siglip_tuning() -> Tuning:
    return Tuning.of(load_file(SIGLIP_FILE))
