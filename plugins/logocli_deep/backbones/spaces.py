"""What is bundled for each backbone that we have measured."""

from functools import cache
from pathlib import Path

import numpy as np

from logocli import State
from logocli_deep.backbones.weights import DIGESTS

_FOLDER = Path(__file__).parents[1] / "data"


def space_file(backbone: str) -> Path:
    return _FOLDER / f"{Path(backbone).name}.npz"


@cache
def known_space(digest: str) -> State:
    """Return the arrays for the backbone with these weights; none for a stranger.

    `other_logos` are the embeddings of invented logos, which are none of a user's brands.
    """
    for backbone in (name for name, known in DIGESTS.items() if known == digest):
        with np.load(space_file(backbone)) as arrays:
            return {
                key: array.astype(np.float32) if array.dtype == "f2" else array
                for key, array in arrays.items()
            }
    return {}
