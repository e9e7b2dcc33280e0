"""Both papers' experiments, with their published figures: all that docs/papers.md shows."""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

import logocli
from common import cached, make_parser, print_table
from ess_accuracy import print_second_paper
from mser_measures import MSER_ROWS, mser_cross_validation, proposal_quality, shoe_folders

_SPREAD = ("mean", "std", "max", "min")
_MEASURES = {"paper_recall": "Recall", "paper_precision": "Precision", "paper_f": "F-measure"}
_USUAL = {"recall": "recall", "precision": "precision", "f1": "F1", "map50": "mAP@0.5"}
_PUBLISHED_SELECTIVE_SEARCH = 44.46
# The mean, deviation, maximum and minimum of each measure.
_TABLE_2 = [(19.10, 0.53, 20.30, 18.25), (64.11, 1.74, 66.51, 60.28), (29.42, 0.68, 30.89, 28.51)]
_TABLE_3 = [(7.25, 0.79, 8.21, 5.45), (46.61, 3.44, 51.19, 40.81), (12.54, 1.29, 14.08, 9.64)]

Spreads = dict[str, dict[str, float]]


def print_table_1(data: Path, work: Path) -> None:
    choices = [(title, published, "mser", options) for title, published, options in MSER_ROWS]
    choices.append(("Selective search", _PUBLISHED_SELECTIVE_SEARCH, "selective-search", {}))
    rows = []
    for title, published, proposer, options in choices:
        ours = proposal_quality(data, work, proposer, options)
        rows.append([title, published or "", f"{100 * ours['abo']:.2f}", f"{ours['regions']:.0f}"])
    print_table("Table 1", ["Regions", "Published ABO, %", "Our ABO, %", "Regions a photo"], rows)


def rcnn_repeat(data: Path, work: Path, seed: int) -> dict[str, float]:
    """Return one repeat. The network is trained anew for each fold, so each is kept apart."""

    def measure() -> dict[str, float]:
        outcome = logocli.crossval(shoe_folders(data), method="rcnn", repeats=1, seed=seed)
        return asdict(outcome.repeats[0])

    return cached(work, f"crossval-rcnn-{seed}", measure)


def rcnn_cross_validation(data: Path, work: Path, count: int) -> Spreads:
    repeats = [rcnn_repeat(data, work, seed) for seed in range(count)]
    summaries: dict[str, Callable[[list[float]], float]] = {
        "mean": statistics.mean,
        "std": statistics.stdev,
        "max": max,
        "min": min,
    }
    return {
        name: {
            key: summary([scores[name] for scores in repeats]) for key, summary in summaries.items()
        }
        for name in (*_MEASURES, *_USUAL)
    }


def print_spreads(title: str, published: Sequence[tuple[float, ...]], ours: Spreads) -> None:
    rows = [
        [
            label,
            *(f"{value:.2f}" for value in theirs),
            *(f"{100 * ours[name][key]:.2f}" for key in _SPREAD),
        ]
        for (name, label), theirs in zip(_MEASURES.items(), published, strict=True)
    ]
    headers = ["%", "Published mean", *_SPREAD[1:], "Our mean", *_SPREAD[1:]]
    print_table(title, headers, rows)
    usual = ", ".join(f"{label} {ours[name]['mean']:.3f}" for name, label in _USUAL.items())
    print(f"\nBy the usual measures at IoU 0.5: {usual}.")


def main() -> None:
    parser = make_parser(__doc__)
    parser.add_argument("--curves", type=Path, default=Path("docs/images/ess-curves.svg"))
    parser.add_argument("--rcnn-repeats", type=int, choices=range(2, 11), default=10)
    arguments = parser.parse_args()
    data, work = arguments.data, arguments.work
    print_table_1(data, work)
    print_spreads("Table 2: the MSER method", _TABLE_2, mser_cross_validation(data, work))
    rcnn = rcnn_cross_validation(data, work, arguments.rcnn_repeats)
    print_spreads(f"Table 3: R-CNN, {arguments.rcnn_repeats} repeats", _TABLE_3, rcnn)
    print_second_paper(data, work, arguments.curves)


if __name__ == "__main__":
    main()
