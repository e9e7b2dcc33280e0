"""`logocli train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import logocli
from logocli._cli import parameters
from logocli._cli.console import counted, installed_plugins, print_table, say, some_of
from logocli._cli.info import say_origin, say_pictures_held
from logocli._cli.run_summary import say_written

if TYPE_CHECKING:
    from logocli import Assessment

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
    say_origin(trained.model)
    _print_brands(trained.assessment)
    _print_unboxed(trained.assessment)
    if kept := [name for name in trained.model.brands if name not in trained.assessment.brands]:
        say(f"Kept from {model}: {some_of(kept)}.")
    say_pictures_held(trained.model)
    say_written(output, trained.moved_aside)


def _print_brands(assessment: "Assessment") -> None:
    def share(value: float | None) -> str:
        return "-" if value is None else f"{value:.0%}"

    rows = [
        (
            brand,
            own.logos,
            share(own.proposed),
            own.held_back,
            share(own.precision),
            share(own.recall),
        )
        for brand, own in assessment.brands.items()
    ]
    title = f"{counted(len(rows), 'brand')}, with precision and recall on photos held back"
    print_table(title, ["Brand", "Logos", "Proposed", "Held back", "Precision", "Recall"], rows)
    if assessment.is_one_shot:
        say(ONE_SHOT)
    if weak := [brand for brand, own in assessment.brands.items() if own.needs_more]:
        say(f"These need more examples: {some_of(weak)}.")


def _print_unboxed(assessment: "Assessment") -> None:
    if unboxed := assessment.unboxed:
        more = f" (the first {_UNBOXED_SHOWN})" if len(unboxed) > _UNBOXED_SHOWN else ""
        title = f"Met {counted(len(unboxed), 'unboxed logo')}, not learned as background{more}"
        rows = [(one.photo, one.brand, *one.box) for one in unboxed[:_UNBOXED_SHOWN]]
        say("")
        print_table(
            title, ["Photo", "Brand", "Left", "Top", "Right", "Bottom"], rows, text_columns=2
        )
