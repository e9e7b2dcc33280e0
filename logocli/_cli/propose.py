"""`logocli propose`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import logocli
from logocli._base.wording import plural
from logocli._cli import parameters
from logocli._cli.console import echo, installed_plugins
from logocli._cli.run_summary import describe_inputs, finish, resumable


@resumable()
def propose(
    paths: parameters.Inputs,
    proposer: Annotated[str, Option(metavar="NAME", help="The plugin that finds regions.")],
    model: Annotated[
        Path | None, Option(metavar="FILE", help="The model to take a trained proposer from.")
    ] = None,
    output: parameters.Results = Path("proposals.json"),
    assignments: parameters.Assignments = None,
    config: parameters.Config = None,
    jobs: parameters.Jobs = None,
    fps: parameters.Fps = 1.0,
    max_megapixels: parameters.MaxMegapixels = 200.0,
    timeout: parameters.Timeout = 600.0,
    fresh: parameters.Fresh = False,
    scheduler: parameters.Scheduler = None,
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
    echo(
        f"{proposer} proposed {plural(summary.regions, 'region')} in {describe_inputs(summary)}, "
        f"{summary.regions / max(summary.photos + summary.frames, 1):.0f} a photo."
    )
    finish(summary)
