"""A method for flat, printed marks. The entry point in `pyproject.toml` names this module."""

import logocli
from logocli_outlines.neighbours import Neighbours
from logocli_outlines.outlines import Outlines
from logocli_outlines.zernike import Zernike


@logocli.hookimpl
def register_proposers() -> list[type[logocli.Proposer]]:
    return [Outlines]


@logocli.hookimpl
def register_features() -> list[type[logocli.Feature]]:
    return [Zernike]


@logocli.hookimpl
def register_classifiers() -> list[type[logocli.Classifier]]:
    return [Neighbours]


@logocli.hookimpl
def register_methods() -> list[logocli.Method]:
    summary = "Flat, printed marks in any colour and at any angle."
    # The feature ignores turning but not framing, so it learns from well-fitting boxes only.
    settings = {"training": {"positive_overlap": 0.8}}
    return [logocli.Method("outlines", summary, "outlines", ["zernike"], "neighbours", settings)]
