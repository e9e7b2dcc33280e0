"""`logocli train`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import logocli
from logocli._base.wording import plural
from logocli._cli import parameters
from logocli._cli.console import echo, installed_plugins, join_names, print_table
from logocli._cli.info import print_crop_notice, print_training_summary
from logocli._cli.run_summary import print_written

ONE_SHOT = "All the labelled photos are of a single shot, so these figures hold for that shot only."
_UNBOXED_SHOWN = 15


def train(
    data: parameters.Data,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model file.")],
    model: Annotated[
        Path | None, Option(metavar="OLD", help="Add to this model, and keep all its brands.")
    ] = None,
    method: parameters.MethodName = None,
    proposer: parameters.ProposerNames = None,
    features: parameters.FeatureNames = None,
    classifier: parameters.ClassifierName = None,
    negatives: parameters.Negatives = None,
    assignments: parameters.Assignments = None,
    config: parameters.Config = None,
    seed: parameters.Seed = 0,
    jobs: parameters.Jobs = None,
) -> None:
    """Learn brands from labelled photos."""
    trained = logocli.train(
        data,
        output,
        model=model,
        method=method,
        proposer=proposer,
        features=features or (),
        classifier=classifier,
        negatives=negatives or (),
        settings=logocli.read_settings(config, assignments or ()),
        seed=seed,
        jobs=jobs,
        progress=True,
        registry=installed_plugins(),
    )
    print_training_summary(trained.model)
    _print_brands(trained.assessment)
    _print_unboxed(trained.assessment)
    if kept := [name for name in trained.model.brands if name not in trained.assessment.brands]:
        echo(f"Kept from {model}: {join_names(kept)}.")
    print_crop_notice(trained.model)
    print_written(output, {output: trained.moved_aside})


def _print_brands(assessment: "logocli.Assessment") -> None:
    def percent(value: float | None) -> str:
        return "-" if value is None else f"{value:.0%}"

    rows = [
        (
            brand,
            scores.logos,
            percent(scores.proposed),
            scores.held_back,
            percent(scores.precision),
            percent(scores.recall),
        )
        for brand, scores in assessment.brands.items()
    ]
    title = f"{plural(len(rows), 'brand')}, with loose precision and recall on photos held back"
    print_table(title, ["Brand", "Logos", "Proposed", "Held back", "Precision", "Recall"], rows)
    if assessment.is_one_shot:
        echo(ONE_SHOT)
    if weak := [brand for brand, scores in assessment.brands.items() if scores.needs_more]:
        echo(f"These need more examples: {join_names(weak)}.")


def _print_unboxed(assessment: "logocli.Assessment") -> None:
    if unboxed := assessment.unboxed:
        title = f"Met {plural(len(unboxed), 'unboxed logo')}, not learned as background"
        rows = [(logo.photo, logo.brand, *logo.box) for logo in unboxed]
        echo("")
        print_table(
            title,
            ["Photo", "Brand", "Left", "Top", "Right", "Bottom"],
            rows,
            text_columns=2,
            limit=_UNBOXED_SHOWN,
        )
