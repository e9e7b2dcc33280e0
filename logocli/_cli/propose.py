"""`logocli propose`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import logocli
from logocli._cli import parameters
from logocli._cli.console import counted, installed_plugins, say
from logocli._cli.run_summary import finish


def propose(
    paths: parameters.Photos,
    proposer: Annotated[str, Option(metavar="NAME", help="The plugin that finds regions.")],
    model: Annotated[
        Path | None, Option(metavar="FILE", help="The model to take a trained proposer from.")
    ] = None,
    output: parameters.Results = Path("proposals.json"),
    assignments: parameters.Assignments = None,
    config: parameters.Config = None,
    jobs: parameters.Jobs = None,
) -> None:
    """Write a proposer's regions, without naming them."""
    summary = logocli.propose(
        paths,
        output,
        proposer=proposer,
        model=model,
        settings=logocli.read_settings(config, assignments or ()),
        jobs=jobs,
        progress=True,
        registry=installed_plugins(),
    )
    regions = sum(totals.logos for totals in summary.found.values())
    say(
        f"{proposer} proposed {counted(regions, 'region')} in {counted(summary.photos, 'photo')}, "
        f"{regions / max(summary.photos, 1):.0f} a photo."
    )
    finish(summary)
