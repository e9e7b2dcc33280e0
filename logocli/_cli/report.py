"""`logocli report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import logocli
from logocli._base.wording import plural
from logocli._cli import parameters
from logocli._cli.console import ExitCode, echo, installed_plugins, join_names, print_table

_TABLES_SHOWN, _ROWS_SHOWN = 3, 15


def report(
    results: Annotated[
        list[Path] | None,
        Argument(
            metavar="[RESULTS]...",
            help="Files from 'logocli detect'.",
            show_default="detections.json",
        ),
    ] = None,
    output: Annotated[
        Path,
        Option("--output", "-o", metavar="FILE", help="A .html page, .pdf, .xlsx or .mp4 reel."),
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
    rivals: Annotated[
        bool, Option("--rivals", help="Name the other brands in a sponsor's report.")
    ] = False,
    price: Annotated[
        str | None, Option(metavar="AMOUNT", help="The price of 30 seconds, such as '€12,000'.")
    ] = None,
    events: Annotated[
        Path | None, Option(metavar="FILE", help="A table of each file's event, date and price.")
    ] = None,
    rate_card: Annotated[
        Path | None, Option(metavar="FILE", help="A TOML file of what counts, and its weights.")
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
    """Report how visible each brand was, and what that is worth."""
    written = logocli.report(
        results or "detections.json",
        output,
        title=title,
        brand=brand,
        rivals=rivals,
        price=price,
        events=events,
        rate_card=rate_card,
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
    for table in written.tables[:_TABLES_SHOWN]:
        titles, rows = [column.title for column in table.columns], map(table.texts, table.rows)
        texts = sum(column.unit == "text" for column in table.columns)
        total = table.texts(table.total)
        print_table(table.title, titles, rows, text_columns=texts, total=total, limit=_ROWS_SHOWN)
    for term, text in written.basis:
        echo(f"{term}: {text}")
    if written.unread:
        names = join_names([f"{item.name} ({item.reason})" for item in written.unread], 3)
        echo(f"Counted but not shown: {plural(len(written.unread), 'file')}. {names}.")
    if written.marks:
        files = join_names(list(map(str, written.marks)))
        echo(
            f"Took in the review in {files}, with marks of {plural(written.corrected, 'picture')}."
        )
    opening = " Open it in a browser." if output.suffix.lower().startswith(".htm") else ""
    echo(f"Wrote {output}.{opening}")
    if written.unread:
        raise Exit(ExitCode.SKIPPED)
