"""`logocli train`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import logocli
from logocli._cli import parameters
from logocli._cli.console import installed_plugins
from logocli._cli.info import print_model
from logocli._cli.run_summary import say_written


def train(
    data: parameters.Data,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model file.")],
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
    print_model(trained.model)
    say_written(output, trained.moved_aside)
