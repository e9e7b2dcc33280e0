"""`logocli convert`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import logocli
from logocli._base.wording import plural
from logocli._cli import parameters
from logocli._cli.console import echo, join_names
from logocli._cli.run_summary import print_written


def convert(
    data: Annotated[
        Path, Argument(metavar="DATA", help="A results file, an annotation file, or its folder.")
    ],
    to: Annotated[str, Option(metavar="FORMAT", help="coco, voc, yolo, csv or coco-results.")],
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            metavar="PATH",
            help="A new folder, which gets the photos too; or a .json or .csv file alone.",
        ),
    ],
    min_score: Annotated[
        float | None, Option(min=0, max=1, help="One threshold in place of the model's.")
    ] = None,
    truth: Annotated[
        Path | None,
        Option("--gt", metavar="DATA", help="For coco-results, the COCO labels whose ids to use."),
    ] = None,
    aliases: parameters.Aliases = None,
    marks: parameters.Marks = None,
    no_marks: parameters.NoMarks = False,
) -> None:
    """Write labels or detections in another format."""
    done = logocli.convert(
        data,
        output,
        to=to,
        min_score=min_score,
        truth=truth,
        aliases=parameters.parse_aliases(aliases),
        marks=marks or (),
        saved_marks=not no_marks,
    )
    if done.marks:
        echo(f"Took in the review in {join_names(list(map(str, done.marks)))}.")
    echo(f"Converted {plural(done.boxes, 'logo')} in {plural(done.photos, 'picture')}.")
    print_written(output, {output: done.moved_aside})
