"""The deep method: pretrained networks find a brand by its name, its artwork or a few photos."""

from logocli import Classifier, Feature, Method, Proposer, hookimpl
from logocli_deep import bundle
from logocli_deep.adaptation.proposer import AdaptedProposer
from logocli_deep.adaptation.templates import TemplateProposer
from logocli_deep.assets.feature import Surroundings
from logocli_deep.backbones.embedding import Embedding
from logocli_deep.detector.proposer import LogoProposer
from logocli_deep.scoring.classifier import EvidenceClassifier
from logocli_deep.text.feature import Text
from logocli_deep.text.proposer import WordProposer
from logocli_deep.training import train

METHOD = Method(
    name="deep",
    summary="Finds any brand by name, artwork or a few photos. Downloads 0.9 GB of networks once.",
    proposer=LogoProposer.name,
    further_proposers=[WordProposer.name, AdaptedProposer.name, TemplateProposer.name],
    features=[Embedding.name, Text.name, Surroundings.name],
    classifier=EvidenceClassifier.name,
    settings={
        "training": {
            "scenes": 1,
            "most_scenes": 80,
            "pad_scenes": True,
            "closeups": 8,
            "most_closeups": 1400,
            "smallest_logo": 24,
            # Loose and stray boxes count as showing their logo: the classifier learns to move them.
            "jitter": 0.15,
            "positive_overlap": 0.3,
            "negative_overlap": 0.3,
            "positives": 20,
            "held_back": 4,
        },
        # The classifier settles competing brands itself, and keeps the losers as candidates.
        "suppression": {"rival_overlap": 1},
    },
    model=bundle.MODEL,
    priority=100,
    train=train,
)


@hookimpl
def register_proposers() -> list[type[Proposer]]:
    return [LogoProposer, WordProposer, AdaptedProposer, TemplateProposer]


@hookimpl
def register_features() -> list[type[Feature]]:
    return [Embedding, Text, Surroundings]


@hookimpl
def register_classifiers() -> list[type[Classifier]]:
    return [EvidenceClassifier]


@hookimpl
def register_methods() -> list[Method]:
    return [METHOD]
