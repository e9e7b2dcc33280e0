"""How well training does from two photos a brand, and from every second brand."""

from collections import Counter
from pathlib import Path

import numpy as np

import logocli
from common import make_parser, print_table
from deep_bench import LEARNED_FROM, SETS, Bench
from logocli import Evaluation, Model, brand_key

STEPS = "two", "half"


def train(bench: Bench, labels: Path, title: str) -> Model:
    file = bench.work / f"trained-{title.replace('/', '-')}.model"
    if not file.exists():
        logocli.train(labels, file, progress=True)
    return logocli.load_model(file)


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


def from_two(bench: Bench, tested: str) -> list[object]:
    learned = LEARNED_FROM[tested]
    model = train(bench, two_a_brand(bench, learned), f"two-{learned}")
    scores = figures(bench.score(tested, "two", SETS[tested], model=model))
    return [tested, model.training["photos"], *scores]


def misnamed(bench: Bench, tested: str) -> list[object]:
    """Train on every second brand, and return how many of the others' logos get a name."""
    learned = LEARNED_FROM[tested]
    brands = sorted(logocli.read_dataset([bench.data / learned]).brands, key=brand_key)[::2]
    model = train(bench, bench.subset(learned, "half", brands=brands), f"half-{learned}")
    return [tested, f"{bench.misnamed(tested, model):.1%}"]


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--only", nargs="*", choices=LEARNED_FROM, default=list(LEARNED_FROM))
    parser.add_argument("--steps", nargs="*", choices=STEPS, default=STEPS)
    arguments = parser.parse_args()
    bench = Bench(arguments.data, arguments.work)
    if "two" in arguments.steps:
        rows = [from_two(bench, tested) for tested in arguments.only]
        measures = ["mAP@0.5", "mAP", "Placement precision", "Placement recall"]
        print_table("Two photos a brand", ["Set", "Photos learned from", *measures], rows)
    if "half" in arguments.steps:
        rows = [misnamed(bench, tested) for tested in arguments.only if not SETS[tested]]
        print_table("Half of the brands left out", ["Set", "Their logos with a name"], rows)


if __name__ == "__main__":
    main()
