"""Build the bundled model around a trained proposer. See the model card. Resumes if stopped."""

import argparse
import os
from dataclasses import replace
from pathlib import Path

from safetensors.numpy import load_file

import logocli
from bundled_brands import bundled_brands
from fit_scorer import fit_scorer
from logocli import UNKNOWN, Model, Parts
from logocli_deep import METHOD, bundle
from logocli_deep.adaptation.proposer import AdaptedProposer
from logocli_deep.adaptation.templates import TemplateProposer
from logocli_deep.assets.feature import Surroundings
from logocli_deep.backbones.embedding import Embedding, embedding_space
from logocli_deep.detector.proposer import LogoProposer
from logocli_deep.options import HeadOptions
from logocli_deep.scoring.classifier import EvidenceClassifier
from logocli_deep.scoring.scorer import Scorer
from logocli_deep.text.feature import Text
from logocli_deep.text.proposer import WordProposer
from questions import Asker, name_evidence
from trial_trainings import read_trials
from trial_views import Sources, read_views


def write_bundle(parts: Parts, scorer: Scorer | None, describer: logocli.Describer) -> None:
    classifier = EvidenceClassifier()
    classifier.space, classifier.scorer = embedding_space(describer.features), scorer
    classifier.evidence = {kind.key: kind for kind in name_evidence(bundled_brands(), describer)}
    thresholds = dict.fromkeys([*bundled_brands(), UNKNOWN], 0.5)
    suppression = logocli.SuppressionOptions(**METHOD.settings["suppression"])
    parts = replace(parts, classifier=classifier)
    model = Model(METHOD.name, parts, thresholds, suppression=suppression)
    logocli.save_model(model, bundle.MODEL)
    bundle.parts.cache_clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of photo sets; see docs/benchmarks.md")
    parser.add_argument("icons", type=Path, help="the icons folder of npm's simple-icons")
    parser.add_argument("fonts", type=Path, help="fonts, one folder a family")
    parser.add_argument("weights", type=Path, help="what train_proposer.py wrote")
    parser.add_argument("--work", type=Path, default=Path("build/trial-views"))
    args = parser.parse_args()
    os.environ["LOGOCLI_STORE"] = str(args.work.resolve() / "store")
    proposer = LogoProposer.rebuilt(HeadOptions(), load_file(args.weights))
    further = WordProposer(), AdaptedProposer(), TemplateProposer()
    embedding = Embedding()
    parts = Parts.of([proposer, *further, embedding, Text(), Surroundings(), EvidenceClassifier()])
    for part in parts:
        part.prepare()
    with logocli.open_store() as store:
        describer = logocli.CachedDescriber(replace(parts, features=(embedding,)), store)
        # Finding text and training both start from the bundle, so it gets its network first.
        write_bundle(parts, None, describer)
        # Other weights or options give other regions and features.
        folder = args.work / f"{parts.rounds[-1].key.hex()}-{parts.features_key.hex()}"
        views = read_views(Sources(args.data, args.icons, args.fonts), parts, folder)
        views += read_trials(args.data, Model(METHOD.name, parts, {}), folder)
        questions = Asker(views, args.icons, describer).ask_all()
        write_bundle(parts, fit_scorer(list(questions)), describer)


if __name__ == "__main__":
    main()
