"""`logocli eval`."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated

from typer import Option

import logocli
from logocli._base.wording import plural
from logocli._cli import parameters
from logocli._cli.console import echo, join_names, print_table

MEASURE_TITLES = {
    "map50": "mAP@0.5",
    "map": "mAP",
    "map_at_iou": "mAP@IoU",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "placement_precision": "Loose P",
    "placement_recall": "Loose R",
    "photo_precision": "Photo P",
    "photo_recall": "Photo R",
    "abo": "ABO",
    "coverage": "Covered",
    "paper_precision": "Paper P",
    "paper_recall": "Paper R",
    "paper_f": "Paper F",
}
_PLACEMENTS = ["placement_precision", "placement_recall"]
_BY_PHOTO = ["photo_precision", "photo_recall"]


def evaluate(
    truth: Annotated[
        list[Path],
        Option("--gt", metavar="DATA", help="An annotation file, or its folder; repeat to join."),
    ],
    results: Annotated[
        list[Path] | None,
        Option(
            "--pred",
            metavar="FILE",
            help="Detections or proposals; repeat to compare.",
            show_default="detections.json",
        ),
    ] = None,
    iou: parameters.Iou = 0.5,
    aliases: parameters.Aliases = None,
    json_file: parameters.JsonFile = None,
    report: Annotated[
        Path | None,
        Option(metavar="FILE.html", help="Also write a page of curves and the worst mistakes."),
    ] = None,
    searched_only: Annotated[
        bool, Option("--searched-only", help="Score only the labelled photos that were searched.")
    ] = False,
) -> None:
    """Measure results against labelled photos."""
    evaluations = logocli.evaluate_each(
        truth,
        results or "detections.json",
        iou=iou,
        aliases=parameters.parse_aliases(aliases),
        json_file=json_file,
        report=report,
        searched_only=searched_only,
        progress=True,
    )
    if len(evaluations) == 1:
        _print_evaluation(*evaluations.values())
    else:
        _print_side_by_side(evaluations)
    for name, evaluation in evaluations.items():
        for remark in _remarks(evaluation):
            echo(f"{name}: {remark}" if len(evaluations) > 1 else remark)
    if report is not None:
        echo(f"Wrote {report}.")


def _main_measures(evaluation: "logocli.Evaluation") -> list[str]:
    if evaluation.proposals:
        return ["abo", "coverage"]
    at_iou = [] if evaluation.iou == 0.5 else ["map_at_iou"]
    return ["map50", "map", *at_iou, "precision", "recall", "f1"]


def _scope(evaluation: "logocli.Evaluation") -> str:
    return f"{plural(evaluation.photos, 'photo')}, IoU {evaluation.iou:g}"


def _print_evaluation(evaluation: "logocli.Evaluation") -> None:
    if evaluation.proposals:
        per_photo = evaluation.overall.detections / evaluation.photos
        title = f"{_scope(evaluation)}, {per_photo:.0f} regions a photo"
        _print_measures(evaluation, title, _main_measures(evaluation))
    else:
        _print_measures(evaluation, _scope(evaluation), _main_measures(evaluation))
        _print_measures(evaluation, "Loose matches, whatever the extent of the box", _PLACEMENTS)
        _print_measures(evaluation, "By photo: is the brand anywhere in it?", _BY_PHOTO)
        weighted = ["abo", "paper_precision", "paper_recall", "paper_f"]
        _print_measures(evaluation, "Weighted by overlap, as in Aoki et al.", weighted)


def _print_side_by_side(evaluations: Mapping[str, "logocli.Evaluation"]) -> None:
    runs = list(evaluations.values())
    first = runs[0]

    def cells(scores: list["logocli.Scores"], measure: str) -> list[str]:
        base, *others = (round(getattr(run, measure), 3) for run in scores)
        return [f"{base:.3f}", *(f"{value:.3f} ({value - base:+z.3f})" for value in others)]

    overall = [evaluation.overall for evaluation in runs]
    measures = _main_measures(first) + ([] if first.proposals else _PLACEMENTS + _BY_PHOTO)
    rows = [[MEASURE_TITLES[name], *cells(overall, name)] for name in measures]
    rows.append(["Detections", *(str(scores.detections) for scores in overall)])
    print_table(
        f"{_scope(first)}; changes are from the first file", ["Measure", *evaluations], rows
    )

    measure, title = ("abo", "ABO") if first.proposals else ("map_at_iou", f"AP@{first.iou:g}")
    by_brand = [
        [brand, scores.logos, *cells([run.per_brand[brand] for run in runs], measure)]
        for brand, scores in first.per_brand.items()
        if scores.logos
    ]
    print_table(f"{title} by brand", ["Brand", "Logos", *evaluations], by_brand)


def _remarks(evaluation: "logocli.Evaluation") -> Iterator[str]:
    if evaluation.trained_on:
        yield (
            f"The model was trained on {evaluation.trained_on:,} of these "
            f"{plural(evaluation.photos, 'photo')}, so the figures are too high. Score others."
        )
    if evaluation.not_sought:
        yield f"Never looked for, so counted as missed: {join_names(evaluation.not_sought, 10)}."
    for name, other in evaluation.likely_aliases.items():
        yield f"If '{name}' is '{other}', add --alias \"{name}={other}\"."
    if evaluation.without_results:
        missing = plural(evaluation.without_results, "labelled photo")
        yield f"Not in the results, so counted as missed: {missing}. See --searched-only."
    if evaluation.without_labels:
        yield f"Not labelled, so left out: {plural(evaluation.without_labels, 'photo')}."
    if evaluation.unknown:
        unknown = plural(evaluation.unknown, "unknown logo")
        yield f"Scored apart: {unknown}, {evaluation.unknown_on_logos} on a labelled logo."
    if others := evaluation.other_brands:
        left_out = plural(sum(others.values()), "detection")
        yield (
            f"Left out: {left_out} of brands that are not labelled ({join_names(list(others), 5)})."
        )


def _print_measures(evaluation: "logocli.Evaluation", title: str, measures: list[str]) -> None:
    counts = ["logos"] if evaluation.proposals else ["logos", "detections"]

    def row(name: str, scores: "logocli.Scores") -> list[object]:
        cells = [f"{getattr(scores, measure):.3f}" for measure in measures]
        return [name, *(getattr(scores, count) for count in counts), *cells]

    headers = ["Brand", *map(str.title, counts), *(MEASURE_TITLES[name] for name in measures)]
    rows = [row(brand, scores) for brand, scores in evaluation.per_brand.items()]
    print_table(title, headers, rows, total=row("All", evaluation.overall))
