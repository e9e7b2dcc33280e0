"""What new models take over from the bundled one: the head, rival names and general weights."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

import logocli
from logocli import Describer, Floats, Parts, State
from logocli_deep import networks
from logocli_deep.by_artwork import Artworks
from logocli_deep.by_name import Names
from logocli_deep.weights import SIGLIP

MODEL = Path(__file__).parent / "data" / "deep.model"


def head() -> State:
    return _parts().proposer.state()


def starting_point(describer: Describer) -> tuple[Names | None, Artworks | None]:
    """Return the rival names and the space for artwork, as far as they fit the describer."""
    names, artworks = _records()
    if isinstance(describer, Parts) and _has_bundled_space(describer, len(artworks.photo_centre)):
        return names.wanting(np.zeros_like(names.wanted)), artworks
    return Names.of_rivals(names.brands, describer, names.weights, names.logo_weights), None


def artworks_in(centre: Floats, whitening: Floats) -> Artworks:
    """Return an empty set of artwork for another backbone, in a space learned from photos."""
    none = np.empty((0, len(centre)), np.float32)
    emptied = replace(_records()[1], vectors=none, strangers=none)
    return replace(emptied, whitening=whitening, photo_centre=centre, artwork_centre=centre)


def _has_bundled_space(parts: Parts, width: int) -> bool:
    backbone = parts.features[0].options.backbone
    return Path(backbone).name == Path(SIGLIP).name and networks.width(backbone) == width


def _records() -> tuple[Names, Artworks]:
    state = _parts().classifier.state()
    names, artworks = Names.restored(state, "names"), Artworks.restored(state, "artworks")
    assert names and artworks
    return names, artworks


@cache
def _parts() -> Parts:
    return logocli.load_model(MODEL).parts
