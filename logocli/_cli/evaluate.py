"""`logocli eval`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import logocli
from logocli._cli import parameters
from logocli._cli.console import counted, print_table, say, some_of

if TYPE_CHECKING:
    from logocli import Evaluation, Scores

MEASURE_TITLES = {
    "map50": "mAP@0.5",
    "map": "mAP",
    "map_at_iou": "mAP@IoU",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "abo": "ABO",
    "coverage": "Covered",
    "paper_precision": "Paper P",
    "paper_recall": "Paper R",
    "paper_f": "Paper F",
}


def evaluate(
    truth: Annotated[
        list[Path],
        Option("--gt", metavar="DATA", help="An annotation file, or its folder; repeat to join."),
    ],
    results: Annotated[
        Path, Option("--pred", metavar="FILE", help="Detections or proposals.")
    ] = Path("detections.json"),
    iou: parameters.Iou = 0.5,
    aliases: Annotated[
        list[str] | None, Option("--alias", metavar="NAME=NAME", help="Two names of one brand.")
    ] = None,
    json_file: parameters.JsonFile = None,
) -> None:
    """Measure results against labelled photos."""
    pairs = dict(map(_parse_alias, aliases or ()))
    _print_evaluation(logocli.evaluate(truth, results, iou=iou, aliases=pairs, json_file=json_file))


def _parse_alias(text: str) -> tuple[str, str]:
    first, _, second = text.partition("=")
    if not (first and second):
        raise logocli.UsageError(f"Cannot read the alias '{text}'. Write NAME=NAME.")
    return first, second


def _print_evaluation(evaluation: "Evaluation") -> None:
    scope = f"{counted(evaluation.photos, 'photo')}, IoU {evaluation.iou:g}"
    if evaluation.proposals:
        each = evaluation.overall.detections / evaluation.photos
        _print_measures(evaluation, f"{scope}, {each:.0f} regions a photo", ["abo", "coverage"])
    else:
        usual = ["map50", "map", *["map_at_iou"] * (evaluation.iou != 0.5), "precision", "recall"]
        _print_measures(evaluation, scope, [*usual, "f1"])
        weighted = ["abo", "paper_precision", "paper_recall", "paper_f"]
        _print_measures(evaluation, "Weighted by overlap, as in Aoki et al.", weighted)

    if evaluation.without_results:
        missing = counted(evaluation.without_results, "labelled photo")
        say(f"Not in the results, so counted as missed: {missing}.")
    if evaluation.without_labels:
        say(f"Not labelled, so left out: {counted(evaluation.without_labels, 'photo')}.")
    if evaluation.unknown:
        unknown = counted(evaluation.unknown, "unknown logo")
        say(f"Scored apart: {unknown}, {evaluation.unknown_on_logos} on a labelled logo.")
    if others := evaluation.other_brands:
        left_out = counted(sum(others.values()), "detection")
        say(f"Left out: {left_out} of brands that are not labelled ({some_of(list(others), 5)}).")


def _print_measures(evaluation: "Evaluation", title: str, measures: list[str]) -> None:
    counts = ["logos"] if evaluation.proposals else ["logos", "detections"]

    def row(name: str, scores: "Scores") -> list[object]:
        figures = [f"{getattr(scores, measure):.3f}" for measure in measures]
        return [name, *(getattr(scores, count) for count in counts), *figures]

    headers = [
        "Brand",
        *["Logos", "Found"][: len(counts)],
        *map(MEASURE_TITLES.__getitem__, measures),
    ]
    rows = [row(brand, scores) for brand, scores in evaluation.per_brand.items()]
    print_table(title, headers, rows, total=row("All", evaluation.overall))
