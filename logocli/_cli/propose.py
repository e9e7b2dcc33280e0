"""`logocli propose`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import logocli
from logocli._cli import parameters, run_parameters
from logocli._cli.console import echo, installed_plugins, plural
from logocli._cli.run_summary import describe_inputs, finish, resumable


@resumable()
def propose(
    paths: run_parameters.Inputs,
    proposer: Annotated[str, Option(metavar="NAME", help="The plugin that finds regions.")],
    model: Annotated[
        Path | None, Option(metavar="FILE", help="The model to take a trained proposer from.")
    ] = None,
    output: parameters.Results = Path("proposals.json"),
    assignments: parameters.Assignments = None,
    config: parameters.Config = None,
    jobs: parameters.Jobs = None,
    fps: run_parameters.Fps = 1.0,
    max_megapixels: run_parameters.MaxMegapixels = 200.0,
    timeout: run_parameters.Timeout = 600.0,
    fresh: run_parameters.Fresh = False,
    scheduler: run_parameters.Scheduler = None,
) -> None:
    """Write a proposer's regions, without naming them."""
    summary = logocli.propose(
        paths,
        output,
        proposer=proposer,
        model=model,
        settings=logocli.read_settings(config, assignments or ()),
        fps=fps,
        max_megapixels=max_megapixels,
        timeout=timeout,
        fresh=fresh,
        jobs=jobs,
        scheduler=scheduler,
        progress=True,
        registry=installed_plugins(),
    )
    regions = summary.regions
    echo(
        f"{proposer} proposed {plural(regions, 'region')} in {describe_inputs(summary)}, "
        f"{regions / max(summary.photos + summary.frames, 1):.0f} a photo."
    )
    finish(summary)
