"""The second paper's experiment, with an ablation: learn flickr32/train, test on flickr32/val."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import logocli
from common import cached, make_parser, print_table, timed
from ess_curves import draw_curves

PAPER_IOU = 0.6
# Each variant's title and its arguments to `logocli.train`.
VARIANTS: dict[str, tuple[str, dict[str, Any]]] = {
    "default": ("Default", {}),
    "no-colour": (
        "No colour",
        {"settings": {"ess": {"colour": False}, "spmcp": {"colour": False}}},
    ),
    "no-pyramid": ("No pyramid", {"settings": {"ess": {"levels": 1}, "spmcp": {"levels": 1}}}),
    "plain": ("The paper's plain form", {"method": "ess-plain"}),
}


def trained_model(data: Path, work: Path, variant: str = "default") -> tuple[Path, float]:
    """Return a model of the 32 brands, and the seconds that it took to train."""
    path = work / f"ess-{variant}.model"

    def measure() -> float:
        choices = {"method": "ess", "settings": {}, **VARIANTS[variant][1]}
        if variant != "default":
            # AP does not depend on the threshold, and setting one nearly doubles the time.
            choices["settings"] = {**choices["settings"], "training": {"held_back": 0}}
        negatives = data / "no-logo" / "train"
        return timed(
            logocli.train, data / "flickr32" / "train", path, negatives=negatives, **choices
        )

    return path, cached(work, f"ess-training-{variant}", measure)


def accuracy(data: Path, work: Path, variant: str) -> dict[str, Any]:
    """Return the `overall` and the `per_brand` scores at the paper's IoU."""

    def measure() -> dict[str, Any]:
        photos, output = data / "flickr32" / "val", work / f"ess-{variant}.coco.json"
        logocli.detect(photos, output, model=trained_model(data, work, variant)[0])
        evaluation = logocli.evaluate(photos, output, iou=PAPER_IOU)
        per_brand = {brand: asdict(scores) for brand, scores in evaluation.per_brand.items()}
        return {"overall": asdict(evaluation.overall), "per_brand": per_brand}

    return cached(work, f"ess-accuracy-{variant}", measure)


def print_second_paper(data: Path, work: Path, picture: Path) -> None:
    results = {title: accuracy(data, work, name) for name, (title, _) in VARIANTS.items()}
    rows = [
        [title, *(f"{result['overall'][key]:.3f}" for key in ("map50", "map_at_iou", "map"))]
        for title, result in results.items()
    ]
    print_table("flickr32/val", ["Form", "mAP@0.5", "mAP@0.6", "mAP@0.5:0.95"], rows)
    default = results["Default"]["overall"]
    print(
        f"\nThe default trains in {trained_model(data, work)[1]:.0f} s. At its threshold and IoU "
        f"{PAPER_IOU}, precision is {default['precision']:.2f} and recall {default['recall']:.2f}."
    )
    drawn = [VARIANTS["default"][0], VARIANTS["plain"][0]]
    picture.write_text(draw_curves({title: results[title]["per_brand"] for title in drawn}))
    print(f"\nThe curves are in {picture}.")


def main() -> None:
    arguments = make_parser(__doc__).parse_args()
    print_second_paper(arguments.data, arguments.work, arguments.work / "ess-curves.svg")


if __name__ == "__main__":
    main()
