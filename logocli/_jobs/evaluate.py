"""Measuring results against the ground truth."""

import json
from collections.abc import Iterable, Mapping
from itertools import compress
from pathlib import Path

from logocli._base import LogocliError, UsageError, brand_key
from logocli._formats.labels.dataset import Dataset, read_dataset
from logocli._formats.outputs import check_output, digest, file_digest, publishing
from logocli._formats.results.reader import Results, read_results
from logocli._jobs.evaluation import Evaluation, compare
from logocli._jobs.paths import PathLike, Paths, as_paths
from logocli._metrics.pairing import pair_photos
from logocli._report.accuracy_page import Run, write_accuracy_page


def evaluate(
    truth: Paths,
    results: PathLike = "detections.json",
    *,
    iou: float = 0.5,
    aliases: Mapping[str, str] | None = None,
    json_file: PathLike | None = None,
    report: PathLike | None = None,
    searched_only: bool = False,
) -> Evaluation:
    """Score detections or proposals.

    Args:
        truth: Annotation files, or folders that each hold one.
        results: A results file, or a plain COCO results list with the ids of `truth`.
        iou: The IoU from which a detection is correct.
        aliases: Pairs of names for one brand.
        json_file: Where to write the measures.
        report: Where to write a page of curves, confusions and the worst mistakes.
        searched_only: Leave out the labelled photos that the results lack, and do not count
            their logos as missed.
    """
    (evaluation,) = evaluate_each(
        truth,
        [results],
        iou=iou,
        aliases=aliases,
        json_file=json_file,
        report=report,
        searched_only=searched_only,
    ).values()
    return evaluation


def evaluate_each(
    truth: Paths,
    results: Paths,
    *,
    iou: float = 0.5,
    aliases: Mapping[str, str] | None = None,
    json_file: PathLike | None = None,
    report: PathLike | None = None,
    searched_only: bool = False,
    progress: bool = False,
) -> dict[str, Evaluation]:
    """Score several results files against one truth, as `evaluate` scores one.

    The keys are the files' names, with as much of their paths as tells them apart. With more than
    one file, `json_file` holds the measures under those keys, and `report` compares them.
    """
    files = _by_short_name(as_paths(results))
    truth = as_paths(truth)
    dataset = read_dataset(truth, split="val")
    _check_outputs(json_file, report, [*files.values(), *dataset.files()])
    loaded = {name: read_results(path, dataset) for name, path in files.items()}
    proposals = [name for name, run in loaded.items() if run.are_proposals]
    if proposals and (report is not None or len(proposals) < len(loaded)):
        raise UsageError(
            f"{proposals[0]} holds proposals, which name no brands. Score it without --report, "
            "beside other proposals only."
        )
    pairs = {name: pair_photos(dataset, run) for name, run in loaded.items()}
    if searched_only:  # Files are compared on the photos that all of them have.
        kept = [all(photos) for photos in zip(*pairs.values(), strict=True)]
        if not any(kept):
            raise LogocliError("No labelled photo is in all of these results. Score them apart.")
        dataset = dataset.only(kept)
        pairs = {name: list(compress(photos, kept)) for name, photos in pairs.items()}
    evaluations = {
        name: compare(
            dataset,
            run,
            pairs[name],
            iou,
            aliases=_aliases_for(run, loaded.values(), dataset, aliases or {}),
        )
        for name, run in loaded.items()
    }
    if json_file is not None:
        measures = {name: evaluation.as_json() for name, evaluation in evaluations.items()}
        document = measures if len(measures) > 1 else next(iter(measures.values()))
        with publishing(Path(json_file)) as temporary:
            temporary.write_text(json.dumps(document, indent=2))
    if report is not None:
        unsought = {brand for scored in evaluations.values() for brand in scored.not_sought}
        runs = [_as_run(name, evaluation, unsought) for name, evaluation in evaluations.items()]
        truth_paths = [path.resolve() for path in truth]
        title = ", ".join(map(_title, truth_paths))
        job = digest([truth_paths, *map(file_digest, files.values())])
        write_accuracy_page(Path(report), job, title, dataset.examples, runs, iou, progress)
    return evaluations


def _by_short_name(paths: list[Path]) -> dict[str, Path]:
    all_parts = [path.resolve().parts for path in paths]
    for length in range(1, max(map(len, all_parts), default=0) + 1):
        names = ["/".join(parts[-length:]) for parts in all_parts]
        if len(set(names)) == len(paths):
            return dict(zip(names, paths, strict=True))
    raise UsageError("Give one or more results files, each of them once.")


def _check_outputs(json_file: PathLike | None, report: PathLike | None, inputs: list[Path]) -> None:
    if json_file is not None:
        check_output(Path(json_file), inputs)
    if report is not None:
        if Path(report).suffix.lower() not in (".html", ".htm"):
            raise UsageError(
                f"A report is a web page. Give a name that ends in .html, not {Path(report)}."
            )
        check_output(Path(report), inputs)
        if json_file is not None and Path(json_file).resolve() == Path(report).resolve():
            raise UsageError(f"The measures and the report are both {report}. Give two names.")


def _aliases_for(
    results: Results, all_results: Iterable[Results], truth: Dataset, aliases: Mapping[str, str]
) -> dict[str, str]:
    """Return the aliases without those that name a brand which only other files have."""
    elsewhere = {brand_key(brand) for run in all_results for brand in run.brands}
    elsewhere -= {brand_key(brand) for brand in (*results.brands, *truth.brands)}
    return dict(pair for pair in aliases.items() if elsewhere.isdisjoint(map(brand_key, pair)))


def _title(truth: Path) -> str:
    return truth.name if truth.is_dir() else f"{truth.parent.name}/{truth.name}"


def _as_run(name: str, evaluation: Evaluation, unsought: set[str]) -> Run:
    return Run(
        name=name,
        overall=evaluation.overall,
        per_brand=evaluation.per_brand,
        comparisons=evaluation.comparisons,
        unscored=evaluation.unscored,
        remarks={
            "Photos that the model was trained on": evaluation.trained_on,
            "Unknown logos, scored apart": evaluation.unknown,
            "Detections of unlabelled brands, left out": sum(evaluation.other_brands.values()),
            "Photos without results, counted as missed": evaluation.without_results,
            "Photos without labels, left out": evaluation.without_labels,
        },
        not_sought=evaluation.not_sought,
        shared=evaluation.scores_without(unsought) if unsought else None,
    )
