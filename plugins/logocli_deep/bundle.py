"""What new models start from: the bundled head, rival names, and what is known of each backbone."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

import logocli
from logocli import Describer, Floats, Parts, State
from logocli_deep import networks
from logocli_deep.by_artwork import Artworks
from logocli_deep.by_name import Names
from logocli_deep.framing import Framing
from logocli_deep.weights import SIGLIP

MODEL = Path(__file__).parent / "data" / "deep.model"


def head() -> State:
    return _parts().proposer.state()


def framing() -> Framing | None:
    return Framing.restored(_parts().classifier.state(), "framing")


def rival_names(describer: Describer) -> Names | None:
    """Return the bundled names, none of them wanted, or None if the describer cannot read."""
    names = Names.restored(_parts().classifier.state(), "names")
    assert names
    if _known_backbone(describer) == space_file(SIGLIP):
        return names.wanting(np.zeros_like(names.wanted))
    return names.placed_by(describer)


def artwork_space(describer: Describer) -> Artworks | None:
    """Return an empty set of artwork, or None for a backbone that we have not measured."""
    file = _known_backbone(describer)
    return Artworks.restored(_space(file), "artworks") if file else None


def artwork_space_from(centre: Floats, whitening: Floats) -> Artworks:
    """Return an empty set of artwork for another backbone, in a space learned from photos."""
    usual = Artworks.restored(_space(space_file(SIGLIP)), "artworks")
    assert usual
    none = np.empty((0, len(centre)), np.float32)
    emptied = replace(usual, vectors=none, strangers=none)
    return replace(emptied, whitening=whitening, photo_centre=centre, artwork_centre=centre)


def other_logos(describer: Describer) -> Floats | None:
    """Return the looks of invented logos, which are none of a user's brands."""
    file = _known_backbone(describer)
    return _space(file)["other_logos"].astype(np.float32) if file else None


def space_file(backbone: str) -> Path:
    return MODEL.with_name(f"{Path(backbone).name}.npz")


def _known_backbone(describer: Describer) -> Path | None:
    if not isinstance(describer, Parts):
        return None
    backbone = describer.features[0].options.backbone
    file = space_file(backbone)
    if file.exists() and _space(file)["other_logos"].shape[1] == networks.pooled_width(backbone):
        return file
    return None


@cache
def _space(file: Path) -> State:
    with np.load(file) as arrays:
        return dict(arrays)


@cache
def _parts() -> Parts:
    return logocli.load_model(MODEL).parts
