"""Build the bundled model, and the file of each backbone. See the model card.

Run it with benchmarks/ on PYTHONPATH. It resumes if stopped.
"""

import argparse
from pathlib import Path

import numpy as np

import logocli
from deep_bench import parts_with
from deep_memory import remembering_registry
from fit_names import fit_names
from fit_space import describe_other_logos, fit_artworks
from logocli import UNKNOWN, Model
from logocli_deep import METHOD
from logocli_deep import bundle
from logocli_deep.backbones.weights import DINO, SIGLIP
from trial_views import read_views


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds flickr32, no-logo and marks")
    parser.add_argument("icons", type=Path, help="the icons folder of npm's simple-icons")
    parser.add_argument("scenes", type=Path, help="what cache_scenes.py wrote")
    parser.add_argument("head", type=Path, help="the head to bundle")
    parser.add_argument("half_heads", type=Path, nargs=2, help="the heads of halves 0 and 1")
    parser.add_argument("--work", type=Path, default=Path("build/benchmarks"))
    args = parser.parse_args()
    registry = remembering_registry(args.work / "deep-memory")
    for backbone in (SIGLIP, DINO):
        parts = parts_with(args.head, backbone)
        views = read_views(args.data, args.half_heads, backbone)
        artworks = fit_artworks(views, parts, args.data / "marks", args.icons)
        others = describe_other_logos(args.scenes, parts)
        np.savez(bundle.space_file(backbone), other_logos=others, **artworks.state("artworks"))
        if backbone == SIGLIP:
            parts.classifier.names, parts.classifier.framing = fit_names(views, parts)
            thresholds = dict.fromkeys([*parts.classifier.names.brands.tolist(), UNKNOWN], 0.5)
            suppression = logocli.SuppressionOptions(**METHOD.settings["suppression"])
            model = Model(METHOD.name, parts, thresholds, suppression=suppression)
            logocli.save_model(model, bundle.MODEL, registry)


if __name__ == "__main__":
    main()
