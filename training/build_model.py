"""Build the bundled model around a trained head. See the model card. Resumes if stopped."""

import argparse
from dataclasses import replace
from pathlib import Path

from safetensors.numpy import load_file

import logocli
from bundled_brands import bundled_brands
from fit_scores import fit_scores
from logocli import UNKNOWN, Model, Parts
from logocli_deep import METHOD, bundle
from logocli_deep.adaptation.proposer import AdaptedProposer
from logocli_deep.adaptation.templates import TemplateProposer
from logocli_deep.backbones.embedding import Embedding
from logocli_deep.detector.proposer import HeadProposer
from logocli_deep.options import HeadOptions
from logocli_deep.scoring.classifier import EvidenceClassifier
from logocli_deep.text.feature import Text
from logocli_deep.text.proposer import WordProposer
from trial_views import Sources, read_views


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds flickr32, many-brands and no-logo")
    parser.add_argument("icons", type=Path, help="the icons folder of npm's simple-icons")
    parser.add_argument("fonts", type=Path, help="fonts, one folder a family")
    parser.add_argument("head", type=Path, help="what train_head.py wrote")
    parser.add_argument("--work", type=Path, default=Path("build/trial-views"))
    args = parser.parse_args()
    head = HeadProposer.rebuilt(HeadOptions(), load_file(args.head))
    parts = Parts.of(
        [
            head,
            WordProposer(),
            AdaptedProposer(),
            TemplateProposer(),
            Embedding(),
            Text(),
            EvidenceClassifier(),
        ]
    )
    for part in parts:
        part.prepare()
    views = read_views(Sources(args.data, args.icons, args.fonts), parts, args.work)
    parts = replace(parts, classifier=fit_scores(views, logocli.CachedDescriber(parts)))
    thresholds = dict.fromkeys([*bundled_brands(), UNKNOWN], 0.5)
    suppression = logocli.SuppressionOptions(**METHOD.settings["suppression"])
    logocli.save_model(Model(METHOD.name, parts, thresholds, suppression=suppression), bundle.MODEL)


if __name__ == "__main__":
    main()
