"""The accuracy of the deep method from artwork, and further checks.

Every row uses the default options unless it says otherwise.
"""

import logocli
from common import cached, print_table
from deep_bench import Bench, run_steps
from logocli import Evaluation, brand_key
from logocli_deep.backbones.weights import DINO

MEASURES = {
    "map50": "mAP@0.5",
    "map": "mAP",
    "placement_precision": "Placement precision",
    "placement_recall": "Placement recall",
}
HEADERS = ["Evidence", *MEASURES.values()]
NAMES = {False: "without names", True: "with names"}
VAL = "flickr32/val"


def figures(evaluation: Evaluation) -> list[str]:
    return [f"{getattr(evaluation.overall, name):.3f}" for name in MEASURES]


def artwork(bench: Bench) -> None:
    marked = bench.subset(VAL, "marked", brands=list(bench.marks))
    rows = [
        [
            f"Artwork, {title}",
            *figures(bench.score(marked, "artwork", VAL, model=bench.from_artwork(names))),
        ]
        for names, title in NAMES.items()
    ]
    print_table(f"{VAL}, the photos of the {len(bench.marks)} brands in marks", HEADERS, rows)


def all_brands(bench: Bench) -> None:
    print_table(VAL, HEADERS, [["All bundled brands", *figures(bench.score(VAL, "all"))]])


def unlisted(bench: Bench) -> None:
    brands = sorted(bench.brands(VAL), key=brand_key)
    models = {
        "Every second brand, by name": bench.bundled.looking_for(brands[::2]),
        "The same, with the others not even distractors": bench.forgetting(
            brands[1::2]
        ).looking_for(brands[::2]),
    }
    rows = [[title, f"{bench.misnamed(VAL, model):.1%}"] for title, model in models.items()]
    print_table("Logos of brands left out that get another's name", ["Model", "Share"], rows)


def cross_validation(bench: Bench) -> None:
    def measure() -> list[str]:
        shoes = [bench.data / "shoes/learn", bench.data / "shoes/test"]
        measures = logocli.crossval(shoes, progress=True).measures
        shown = (measures[name] for name in ("paper_recall", "paper_precision", "paper_f", "map50"))
        return [f"{100 * spread.mean:.1f} ± {100 * spread.std:.1f}" for spread in shown]

    row = cached(bench.work, "deep-crossval", measure)
    print_table("Shoes, 3 folds, 10 repeats", ["R", "P", "F", "mAP@0.5"], [row])


def small_backbone(bench: Bench) -> None:
    small = {"embedding": {"backbone": DINO}}
    if not (model := bench.work / "small.model").exists():
        logocli.train(bench.data / "flickr32/train", model, settings=small, progress=True)
    marked = bench.subset(VAL, "marked", brands=list(bench.marks))
    drawn = bench.from_artwork(False, DINO)
    rows = [
        ["flickr32/train", *figures(bench.score(VAL, "small", model=model))],
        ["Artwork", *figures(bench.score(marked, "small", VAL, model=drawn))],
    ]
    print_table(f"{VAL}, with {DINO}", HEADERS, rows)


if __name__ == "__main__":
    run_steps(__doc__, all_brands, unlisted, artwork, cross_validation, small_backbone)
