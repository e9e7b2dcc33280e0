"""`logocli crossval`."""

from dataclasses import astuple
from typing import Annotated

from typer import Option

import logocli
from logocli._base.wording import plural
from logocli._cli import parameters
from logocli._cli.console import echo, installed_plugins, print_table
from logocli._cli.evaluate import MEASURE_TITLES
from logocli._cli.train import ONE_SHOT


def crossval(
    data: parameters.Data,
    method: parameters.MethodName = None,
    proposer: parameters.ProposerNames = None,
    features: parameters.FeatureNames = None,
    classifier: parameters.ClassifierName = None,
    negatives: parameters.Negatives = None,
    folds: Annotated[int, Option(min=2, help="The number of folds.")] = 3,
    repeats: Annotated[int, Option(min=1, help="The number of random splits into folds.")] = 10,
    iou: parameters.Iou = 0.5,
    json_file: parameters.JsonFile = None,
    assignments: parameters.Assignments = None,
    config: parameters.Config = None,
    seed: parameters.Seed = 0,
    jobs: parameters.Jobs = None,
) -> None:
    """Measure a method by repeated cross-validation."""
    outcome = logocli.crossval(
        data,
        method=method,
        proposer=proposer,
        features=features or (),
        classifier=classifier,
        negatives=negatives or (),
        settings=logocli.read_settings(config, assignments or ()),
        folds=folds,
        repeats=repeats,
        iou=iou,
        json_file=json_file,
        seed=seed,
        jobs=jobs,
        progress=True,
        registry=installed_plugins(),
    )
    rows = [
        (MEASURE_TITLES[name], *(f"{100 * value:.2f}" for value in astuple(spread)))
        for name, spread in outcome.measures.items()
    ]
    done = f"{outcome.folds} folds, {plural(repeats, 'repeat')}"
    title = f"{plural(outcome.photos, 'photo')}, {done} (%)"
    print_table(title, ["Measure", "Mean", "Deviation", "Maximum", "Minimum"], rows)
    if outcome.is_one_shot:
        echo(ONE_SHOT)
    elif outcome.folds < folds:
        echo(f"The photos are of only {outcome.folds} shots, so each is one fold.")
