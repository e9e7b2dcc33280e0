"""`logocli detect`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import logocli
from logocli._cli import parameters
from logocli._cli.console import counted, installed_plugins, print_table, say, some_of
from logocli._cli.run_summary import finish

if TYPE_CHECKING:
    from logocli import Summary


def detect(
    paths: parameters.Photos,
    model: Annotated[
        Path | None, Option(metavar="FILE", help="A trained model.", show_default="a bundled one")
    ] = None,
    proposer: Annotated[
        str | None,
        Option(metavar="NAME", help="Use this proposer; without --model, its bundled model too."),
    ] = None,
    brands: Annotated[
        str | None,
        Option(metavar="NAME,NAME|FILE", help="Look for just these brands, or a file of names."),
    ] = None,
    min_score: Annotated[
        float | None, Option(min=0, max=1, help="One threshold in place of the model's.")
    ] = None,
    output: parameters.Results = Path("detections.json"),
    draw: Annotated[
        Path | None, Option(metavar="DIR", help="Write each photo with its boxes drawn.")
    ] = None,
    maps: Annotated[
        bool, Option("--maps", help="With --draw, write the proposer's score maps too.")
    ] = False,
    crops: Annotated[
        Path | None, Option(metavar="DIR", help="Write each logo's crop, in a folder a brand.")
    ] = None,
    assignments: parameters.Assignments = None,
    config: parameters.Config = None,
    jobs: parameters.Jobs = None,
) -> None:
    """Find and name the logos in photos."""
    summary = logocli.detect(
        paths,
        output,
        model=model,
        proposer=proposer,
        brands=None if brands is None else logocli.read_brand_list(brands),
        min_score=min_score,
        settings=logocli.read_settings(config, assignments or ()),
        draw=draw,
        maps=maps,
        crops=crops,
        jobs=jobs,
        progress=True,
        registry=installed_plugins(),
    )
    _print_brands(summary)
    finish(summary)


def _print_brands(summary: "Summary") -> None:
    say(f"Model: {summary.model}, for {counted(len(summary.brands), 'brand')}.")
    say(f"Brands: {some_of(summary.brands)}.")
    say("")
    ranked = sorted(summary.found.items(), key=lambda item: (-item[1].logos, item[0]))
    logos = sum(totals.logos for _, totals in ranked)
    title = f"{counted(logos, 'logo')} in {counted(summary.photos, 'photo')}"
    if not ranked:
        say(f"{title}.")
        return
    rows = [
        (brand, totals.photos, totals.logos, f"{totals.mean_score:.2f}", f"{totals.mean_share:.1%}")
        for brand, totals in ranked
    ]
    print_table(title, ["Brand", "Photos", "Logos", "Mean score", "Share of picture"], rows)
