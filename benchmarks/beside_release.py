"""The default method, at default options, beside an earlier release.

Each side runs the real command with a store of its own, and today's code scores both. A step's
docstring holds the headings of its table.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np

import logocli
from checkouts import PROJECT, Checkout, Cost
from common import cached, make_parser, print_table
from deep_bench import LEARNED_FROM, SETS, Bench
from logocli import Evaluation, Regions, at_one_place
from prose_pages import draw_pages

# The clip that shows each sponsor, and its name as a contract spells it.
LONG_NAMES = {
    "Takeaway.com": ("roma-ludogorets.mp4", "Just Eat Takeaway"),
    "La Nueva": ("boca-lanus.mp4", "La Nueva Seguros"),
    "CEVA": ("ferrari-launch.mp4", "CEVA Logistics"),
}
_SCORING = "plugins/logocli_deep/scoring"
_EXAMPLE = PROJECT / "examples/photos/street-01.jpg"
_SCORE_EDGES = 0.1, 0.3, 0.5, 0.7, 0.9, 1.001

Rows = Iterator[list[object]]


class Side:
    """One checkout's runs. Each is done once, and kept with what it cost."""

    def __init__(self, bench: Bench, checkout: Checkout) -> None:
        self.bench, self.checkout, self.title = bench, checkout, checkout.title

    def run(self, output: str, *arguments: object) -> tuple[Path, Cost]:
        file = self.checkout.folder / output.replace("/", "-")
        cost = cached(
            file.parent, f"{file.name}.cost", lambda: self.checkout.run(*arguments, "-o", file)
        )
        return file, Cost(*cost)

    def pictures(self, labels: str) -> Path:
        return self.bench.data / (SETS[labels] or labels)

    def by_name(self, labels: str) -> tuple[Evaluation, Cost]:
        brands = "--brands", ",".join(self.bench.brands(labels))
        # Converting the networks and embedding the names are no part of a pass.
        self.run(f"warm-{labels}.json", "detect", _EXAMPLE, *brands)
        file, cost = self.run(f"named-{labels}.json", "detect", self.pictures(labels), *brands)
        return self.bench.evaluate(labels, file), cost

    def train(self, labels: str) -> tuple[Path, Cost]:
        """Return the model that is tested on `labels`."""
        return self.run(f"{labels}.model", "train", self.bench.data / LEARNED_FROM[labels])


def _figures(evaluation: Evaluation) -> list[str]:
    scores = evaluation.overall
    shares = scores.placement_precision, scores.placement_recall
    return [*(f"{share:.1%}" for share in shares), f"{scores.map50:.3f}"]


def named(side: Side, sets: list[str]) -> Rows:
    """Set | Loose precision | Loose recall | mAP@0.5 | CPU seconds a picture"""
    for labels in sets:
        evaluation, cost = side.by_name(labels)
        each = "" if SETS[labels] else f"{cost.cpu_seconds / evaluation.photos:.2f}"
        yield [labels, *_figures(evaluation), each]


def training_time(side: Side, sets: list[str]) -> Rows:
    """Set | CPU seconds to train"""
    for labels in filter(LEARNED_FROM.__contains__, sets):
        yield [LEARNED_FROM[labels], f"{side.train(labels)[1].cpu_seconds:.0f}"]


def trained(side: Side, sets: list[str]) -> Rows:
    """Set | Loose precision | Loose recall | mAP@0.5"""
    for labels in filter(LEARNED_FROM.__contains__, sets):
        model, _ = side.train(labels)
        file, _ = side.run(
            f"trained-{labels}.json", "detect", side.pictures(labels), "--model", model
        )
        yield [labels, *_figures(side.bench.evaluate(labels, file))]


def false_alarms(side: Side, sets: list[str]) -> Rows:
    """Pictures | With any bundled brand named"""
    pages = draw_pages(side.bench.work / "prose", side.bench.bundled.brands, 50)
    for title, folder in ("no-logo/val", side.bench.data / "no-logo/val"), ("prose", pages):
        photos = logocli.read_results(side.run(f"{title}.json", "detect", folder)[0]).photos
        is_named = [bool(set(photo.detections.labels) - {logocli.UNKNOWN}) for photo in photos]
        yield [title, f"{np.mean(is_named):.0%}"]


def long_names(side: Side, sets: list[str]) -> Rows:
    """Name | Seconds | Seconds of the short name"""
    folder = side.bench.data / "broadcasts"
    short = [brand.name for brand in logocli.read_brands(folder / "sponsors.txt")]
    long = [LONG_NAMES[name][1] if name in LONG_NAMES else name for name in short]
    clips = [folder / clip for clip, _ in LONG_NAMES.values()]
    seconds: dict[tuple[str, str], float] = {}
    for title, names in ("short", short), ("long", long):
        file, _ = side.run(f"{title}.json", "detect", *clips, "--brands", ",".join(names))
        totals = logocli.totals_by_brand(logocli.read_results(file).photos)
        seconds |= {(title, name): total.seconds for name, total in totals.items()}
    for name, (_, spelt) in LONG_NAMES.items():
        yield [spelt, *(f"{seconds.get(key, 0):.1f}" for key in (("long", spelt), ("short", name)))]


def score_bar(side: Side, sets: list[str]) -> Rows:
    """Name in clips/batting.mp4 | Seconds"""
    clip, names = side.bench.data / "clips/batting.mp4", ["Toyota", "Marsh"]
    file, _ = side.run("batting.json", "detect", clip, "--brands", ",".join(names))
    totals = logocli.totals_by_brand(logocli.read_results(file).photos)
    for name in names:
        yield [name, f"{totals[name].seconds if name in totals else 0:.1f}"]


def reliability(side: Side, sets: list[str]) -> Rows:
    """Scores | Boxes | Mean score | Share that is right"""
    outcomes = [
        outcome
        for labels in sets
        for photo in side.by_name(labels)[0].comparisons
        for outcome in _outcomes(photo.truth, Regions.merge([photo.detections, photo.candidates]))
    ]
    scores, is_right = np.array(outcomes).T
    for low, high in pairwise(_SCORE_EDGES):
        rows = (scores >= low) & (scores < high)
        means = f"{scores[rows].mean():.2f}", f"{is_right[rows].mean():.2f}"
        yield [f"{low:.1f} to {high:.1f}", int(rows.sum()), *means]


def _outcomes(truth: Regions, found: Regions) -> Iterator[tuple[float, bool]]:
    """Yield each named box's score, and whether it is the best one at a label of its brand."""
    found = found[found.labels != logocli.UNKNOWN].best_first()
    is_placed = at_one_place(found.boxes, truth.boxes) & (found.labels[:, None] == truth.labels)
    for score, labels in zip(found.scores.tolist(), is_placed, strict=True):
        yield score, bool(labels.any())
        if labels.any():
            is_placed[:, labels.argmax()] = False


def statements(side: Side, sets: list[str]) -> Rows:
    """Part | Statements"""
    yield ["Scoring", side.checkout.count_statements(_SCORING)]


def main() -> None:
    steps: list[Callable[[Side, list[str]], Rows]] = [
        *(named, reliability, training_time, trained),
        *(false_alarms, score_bar, long_names, statements),
    ]
    names = [step.__name__ for step in steps]
    parser = make_parser(__doc__)
    parser.add_argument("--releases", nargs="*", default=["402d9b1"], help="commits, or none")
    parser.add_argument("--only", nargs="*", choices=names, default=names)
    parser.add_argument("--sets", nargs="*", choices=SETS, default=list(SETS))
    arguments = parser.parse_args()
    bench = Bench(arguments.data, arguments.work)
    sides = [Side(bench, Checkout(bench.work, commit)) for commit in (None, *arguments.releases)]
    for step in (step for step in steps if step.__name__ in arguments.only):
        rows = [[side.title, *row] for side in sides for row in step(side, arguments.sets)]
        print_table(step.__name__, ["Code", *str(step.__doc__).split(" | ")], rows)


if __name__ == "__main__":
    main()
