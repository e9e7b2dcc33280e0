"""`logocli detect`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Option

import logocli
from logocli._base.wording import plural, seconds
from logocli._cli import parameters
from logocli._cli.console import (
    echo,
    echo_error,
    installed_plugins,
    join_names,
    print_table,
)
from logocli._cli.run_summary import describe_inputs, finish, resumable

_UNLISTED_SHOWN = 10


@resumable()
def detect(
    paths: parameters.Inputs,
    model: Annotated[
        Path | None, Option(metavar="FILE", help="A trained model.", show_default="a bundled one")
    ] = None,
    proposer: Annotated[
        str | None,
        Option(metavar="NAME", help="Use this proposer; without --model, its bundled model too."),
    ] = None,
    brands: Annotated[
        str | None,
        Option(metavar="NAME,NAME|FILE", help="Name just these brands, or those in a file."),
    ] = None,
    unknown: Annotated[
        bool | None,
        Option(
            "--unknown/--no-unknown",
            help="Report other logos too.",
            show_default="if the model does",
        ),
    ] = None,
    min_score: Annotated[
        float | None, Option(min=0, max=1, help="One threshold in place of the model's.")
    ] = None,
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="The results: COCO, or a .csv table.")
    ] = Path("detections.json"),
    totals: Annotated[
        Path | None,
        Option("--summary", metavar="FILE.csv", help="Write the totals by brand and file."),
    ] = None,
    draw: parameters.Draw = None,
    maps: Annotated[
        bool, Option("--maps", help="With --draw, write the proposer's score maps too.")
    ] = False,
    crops: parameters.Crops = None,
    assignments: parameters.Assignments = None,
    config: parameters.Config = None,
    jobs: parameters.Jobs = None,
    fps: parameters.Fps = 1.0,
    start: Annotated[
        str | None, Option("--from", metavar="TIME", help="Begin each video here, as in 12:30.")
    ] = None,
    stop: Annotated[
        str | None, Option("--to", metavar="TIME", help="End each video here, as in 1:47:00.")
    ] = None,
    stills: Annotated[
        bool, Option("--stills", help="With --draw, write a video's sampled frames too.")
    ] = False,
    exhaustive: Annotated[
        bool, Option("--exhaustive", help="Search every frame of a video. Very slow.")
    ] = False,
    max_megapixels: parameters.MaxMegapixels = 200.0,
    timeout: parameters.Timeout = 600.0,
    fresh: parameters.Fresh = False,
    scheduler: parameters.Scheduler = None,
) -> None:
    """Find and name the logos in photos and videos."""
    listed = None if brands is None else logocli.read_brands(brands)
    if listed:  # So that a misread list is noticed before a long run.
        echo_error(
            f"Read {plural(len(listed), 'brand')}: "
            f"{join_names([brand.name for brand in listed], 100)}."
        )
    summary = logocli.detect(
        paths,
        output,
        model=model,
        proposer=proposer,
        brands=listed,
        unknown=unknown,
        min_score=min_score,
        settings=logocli.read_settings(config, assignments or ()),
        draw=draw,
        maps=maps,
        crops=crops,
        summary=totals,
        fps=fps,
        start=parameters.parse_time(start or "0"),
        stop=None if stop is None else parameters.parse_time(stop),
        stills=stills,
        exhaustive=exhaustive,
        max_megapixels=max_megapixels,
        timeout=timeout,
        fresh=fresh,
        jobs=jobs,
        scheduler=scheduler,
        progress=True,
        registry=installed_plugins(),
    )
    _print_brands(summary)
    _print_unlisted(summary)
    finish(summary)


def _print_brands(summary: "logocli.Summary") -> None:
    echo(f"Model: {summary.model}, for {plural(len(summary.brands), 'brand')}.")
    echo(f"Brands: {join_names(summary.brands)}.")
    echo("")
    unknown = summary.found.get(logocli.UNKNOWN, logocli.Totals()).logos
    logos = plural(summary.regions - unknown, "named logo" if unknown else "logo")
    title = f"{logos}{f' and {unknown:,} unknown' if unknown else ''} in {describe_inputs(summary)}"
    totals = {brand: logocli.Totals() for brand in summary.listed} | summary.found
    if not totals:
        echo(f"{title}.")
        return
    brands = sorted(totals, key=lambda name: (-totals[name].seconds, -totals[name].logos, name))
    ranked = [totals[brand] for brand in brands]
    columns: dict[str, Sequence[object]] = {"Brand": brands}
    if summary.photos:
        columns["Photos"] = [f"{total.photos:,}" for total in ranked]
    if summary.videos:
        columns["On screen"] = [seconds(total.seconds) for total in ranked]
        columns["Appearances"] = [f"{len(total.appearances):,}" for total in ranked]
    columns["Logos"] = [f"{total.logos:,}" for total in ranked]
    columns["Mean score"] = [f"{total.mean_score:.2f}" for total in ranked]
    columns["Size"] = [f"{total.mean_share:.1%}" for total in ranked]
    if summary.videos:
        shares = logocli.shares_of_seconds(totals)
        columns["Centrality"] = [f"{total.mean_centrality:.1%}" for total in ranked]
        columns["Weighted seconds"] = [seconds(total.weighted_seconds) for total in ranked]
        columns["Share of seconds"] = [
            f"{shares[brand]:.1%}" if brand in shares else "" for brand in brands
        ]
    print_table(title, list(columns), zip(*columns.values(), strict=True))


def _print_unlisted(summary: "logocli.Summary") -> None:
    ranked = sorted(summary.unlisted.values(), key=lambda group: (-group.seconds, -group.logos))
    if not (shown := ranked[:_UNLISTED_SHOWN]):
        return
    columns: dict[str, Sequence[object]] = {"Text": [group.text for group in shown]}
    if summary.photos:
        columns["Photos"] = [f"{group.photos:,}" for group in shown]
    if summary.videos:
        columns["On screen"] = [seconds(group.seconds) for group in shown]
    columns["Logos"] = [f"{group.logos:,}" for group in shown]
    if any(suggestions := [summary.suggestion(group.text) or "" for group in shown]):
        columns["Near the listed name"] = suggestions
    more = f" (the {len(shown)} most seen of {len(ranked):,})" if len(ranked) > len(shown) else ""
    title = f"Unknown logos, by the text read in them{more}"
    print_table(title, list(columns), zip(*columns.values(), strict=True))
    if any(suggestions):
        echo("If such a text is that brand's, add it to your list as another name of the brand.")
