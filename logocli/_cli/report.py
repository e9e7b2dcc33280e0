"""`logocli report`."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import logocli
from logocli._base.wording import plural
from logocli._cli import parameters
from logocli._cli.console import ExitCode, echo, installed_plugins, join_names


def report(
    results: parameters.ResultsToRead = Path("detections.json"),
    output: Annotated[
        Path, Option("--output", "-o", metavar="FILE", help="The .html page or .xlsx workbook.")
    ] = Path("report.html"),
    title: Annotated[
        str | None,
        Option(
            metavar="TEXT", help="The heading.", show_default="the brand, or else the folder's name"
        ),
    ] = None,
    brand: Annotated[
        str | None, Option(metavar="NAME", help="Make this sponsor's report, to send to them.")
    ] = None,
    price: Annotated[
        float | None,
        Option(metavar="AMOUNT", min=0, help="The price of 30 seconds, for a media value."),
    ] = None,
    marks: parameters.Marks = None,
    no_marks: parameters.NoMarks = False,
    photos: parameters.MovedPhotos = None,
    model: Annotated[
        Path | None, Option(metavar="FILE", help="Groups the unknown logos of older results.")
    ] = None,
    picture_size: Annotated[
        int, Option(metavar="PIXELS", min=160, max=8000, help="The longest side of a photo.")
    ] = 1280,
    inside: Annotated[
        float,
        Option(metavar="MB", min=0, max=300, help="The most that the page's pictures may take."),
    ] = 15,
    jobs: parameters.Jobs = None,
) -> None:
    """Make a page of brand totals, timelines and pictures; or a workbook."""
    written = logocli.report(
        results,
        output,
        title=title,
        brand=brand,
        price=price,
        marks=marks or (),
        saved_marks=not no_marks,
        photos=photos,
        model=model,
        picture_size=picture_size,
        inside_megabytes=inside,
        jobs=jobs,
        progress=True,
        registry=installed_plugins(),
    )
    if written.unread:
        names = join_names([f"{item.name} ({item.reason})" for item in written.unread], 3)
        echo(f"Counted but not shown: {plural(len(written.unread), 'file')}. {names}.")
    if written.marks:
        files = join_names(list(map(str, written.marks)))
        echo(
            f"Took in the review in {files}, with marks of {plural(written.corrected, 'picture')}."
        )
    opening = "" if output.suffix.lower() == ".xlsx" else " Open it in a browser."
    echo(f"Wrote {output}.{opening}")
    if written.unread:
        raise Exit(ExitCode.SKIPPED)
