"""Feng et al.'s method: dense SIFT with colour proportions, and efficient subwindow search."""

from pathlib import Path

from logocli import Classifier, Feature, Method, Proposer, hookimpl
from logocli_ess.colour_proportion import ColourProportion
from logocli_ess.linear_svm import LinearSvm
from logocli_ess.proposer import Ess
from logocli_ess.spmcp import Spmcp


@hookimpl
def register_proposers() -> list[type[Proposer]]:
    return [Ess]


@hookimpl
def register_features() -> list[type[Feature]]:
    return [Spmcp, ColourProportion]


@hookimpl
def register_classifiers() -> list[type[Classifier]]:
    return [LinearSvm]


@hookimpl
def register_methods() -> list[Method]:
    return [
        Method(
            "ess",
            "Subwindow search of learned score maps, then rescoring (after Feng et al.).",
            "ess",
            ["spmcp"],
            "linear-svm",
            settings={
                "linear-svm": {"cost": 3, "proposer_share": 0.5},
                "training": {"closeups": 16, "scenes": 1, "jitter": 0.1, "negative_overlap": 0.4},
            },
            model=Path(__file__).parent / "ess.model",
            priority=10,
        ),
        Method(
            "ess-plain",
            "Feng et al.'s plain form: raw patches of one size, and no rescoring.",
            "ess",
            ["spmcp"],
            "linear-svm",
            settings={
                "ess": {"encoding": "raw", "scales": 1, "step": 8, "rounds": 0, "repeats": 2},
                "spmcp": {"levels": 1},
                "linear-svm": {"proposer_share": 1, "refine": False},
                "training": {"scenes": 0},
            },
        ),
    ]
