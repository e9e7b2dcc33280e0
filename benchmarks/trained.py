"""How well training does: from each set's `train` part, and from two photos a brand.

A training's time counts only if its photos are new to the store: delete --work for that.
"""

from collections import Counter
from pathlib import Path

import numpy as np

import logocli
from common import cached, make_parser, print_table, timed
from deep_bench import SETS, Bench
from logocli import Evaluation, Model, brand_key

LEARNED_FROM = {
    "squash/test": "squash/train",
    "clips/doubles-test.csv": "clips/doubles-train.csv",
    "new-brands/test": "new-brands/train",
    "shoes/test": "shoes/learn",
    "flickr32/val": "flickr32/train",
}
STEPS = "whole", "two", "half"


def train(bench: Bench, labels: Path, title: str) -> tuple[Model, float]:
    file = bench.work / f"trained-{title.replace('/', '-')}.model"

    seconds = cached(
        bench.work, file.stem, lambda: timed(logocli.train, labels, file, progress=True)
    )
    return logocli.load_model(file), seconds


def two_a_brand(bench: Bench, learned: str) -> Path:
    examples = logocli.read_dataset([bench.data / learned]).examples
    counts: Counter[str] = Counter()
    chosen = []
    for number in np.random.default_rng(0).permutation(len(examples)).tolist():
        brands = set(examples[number].truth.labels.tolist())
        if any(counts[brand] < 2 for brand in brands):
            chosen.append(number)
            counts.update(brands)
    return bench.subset(learned, "two", photos=chosen)


def figures(evaluation: Evaluation) -> list[str]:
    scores = evaluation.overall
    placements = f"{scores.placement_precision:.1%}", f"{scores.placement_recall:.1%}"
    return [f"{scores.map50:.3f}", f"{scores.map:.3f}", *placements]


def misnamed(bench: Bench, tested: str) -> list[object]:
    """Train on every second brand, and return how many of the others' logos get a name."""
    learned = LEARNED_FROM[tested]
    brands = sorted(logocli.read_dataset([bench.data / learned]).brands, key=brand_key)[::2]
    model, _ = train(bench, bench.subset(learned, "half", brands=brands), f"half-{learned}")
    return [tested, f"{bench.misnamed(tested, model):.1%}"]


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--only", nargs="*", choices=LEARNED_FROM, default=list(LEARNED_FROM))
    parser.add_argument("--steps", nargs="*", choices=STEPS, default=STEPS)
    arguments = parser.parse_args()
    bench = Bench(arguments.data, arguments.work)
    rows = []
    for tested in arguments.only:
        learned = LEARNED_FROM[tested]
        labels = {"whole": bench.data / learned, "two": two_a_brand(bench, learned)}
        for step in (step for step in labels if step in arguments.steps):
            model, seconds = train(bench, labels[step], f"{step}-{learned}")
            scores = figures(bench.score(tested, step, SETS[tested], model=model))
            rows.append([tested, model.training["photos"], *scores, f"{seconds:.0f}"])
    measures = ["mAP@0.5", "mAP", "Placement precision", "Placement recall", "Seconds to train"]
    print_table("Trained", ["Set", "Photos learned from", *measures], rows)
    if "half" in arguments.steps:
        rows = [misnamed(bench, tested) for tested in arguments.only if not SETS[tested]]
        print_table("Half of the brands left out", ["Set", "Their logos with a name"], rows)


if __name__ == "__main__":
    main()
