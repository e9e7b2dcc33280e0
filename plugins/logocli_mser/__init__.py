"""The method of Aoki, Ohyama and Wakabayashi: MSER regions, gradient histograms and an RBF SVM."""

from pathlib import Path

from logocli import Classifier, Feature, Method, Proposer, hookimpl
from logocli_mser.classifier import RbfSvm
from logocli_mser.feature import GradientFeature
from logocli_mser.proposer import MserProposer


@hookimpl
def register_proposers() -> list[type[Proposer]]:
    return [MserProposer]


@hookimpl
def register_features() -> list[type[Feature]]:
    return [GradientFeature]


@hookimpl
def register_classifiers() -> list[type[Classifier]]:
    return [RbfSvm]


@hookimpl
def register_methods() -> list[Method]:
    return [
        Method(
            name="mser",
            summary="Stable regions, named by their shape. Needs labelled photos; no downloads.",
            proposer="mser",
            features=["gradient"],
            classifier="rbf-svm",
            settings={
                "training": {"closeups": 16, "positives": 2, "mirror": 0.3},
                "suppression": {"vote_margin": 0.3},
            },
            model=Path(__file__).with_name("mser.model"),
            priority=20,
        )
    ]
