"""The bundled statistics of each supported backbone's embedding space."""

from functools import cache
from pathlib import Path

import numpy as np

from logocli import State
from logocli_deep.backbones.weights import DIGESTS


def space_file(backbone: str) -> Path:
    return Path(__file__).parents[1] / "data" / f"{Path(backbone).name}.npz"


@cache
def known_space(digest: str) -> State:
    """Return the arrays for the backbone with this SHA-256, or none if it is not bundled.

    `other_logos` are the embeddings of invented logos, which are none of a user's brands.
    """
    for backbone in (name for name, known in DIGESTS.items() if known == digest):
        with np.load(space_file(backbone)) as arrays:
            return {
                key: array.astype(np.float32) if array.dtype == "f2" else array
                for key, array in arrays.items()
            }
    return {}
