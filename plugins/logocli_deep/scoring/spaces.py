"""What is bundled for each backbone that we have measured."""

from functools import cache
from pathlib import Path

import numpy as np

from logocli import Describer, Floats, State
from logocli_deep.backbones import networks
from logocli_deep.backbones.embedding import EMBEDDING

_FOLDER = Path(__file__).parents[1] / "data"


def space_file(backbone: str) -> Path:
    return _FOLDER / f"{Path(backbone).name}.npz"


def known_space(describer: Describer) -> Path | None:
    """Return the file of the describer's backbone, if there is one."""
    file = space_file(backbone := describer.spaces[EMBEDDING])
    if file.exists() and read_space(file)["other_logos"].shape[1] == networks.pooled_width(
        backbone
    ):
        return file
    return None


def other_logos(describer: Describer) -> Floats | None:
    """Return the embeddings of invented logos, which are none of a user's brands."""
    file = known_space(describer)
    return read_space(file)["other_logos"].astype(np.float32) if file else None


@cache
def read_space(file: Path) -> State:
    with np.load(file) as arrays:
        return dict(arrays)
