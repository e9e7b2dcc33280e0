"""`logocli search`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import logocli
from logocli._base.wording import plural
from logocli._cli import parameters
from logocli._cli.console import echo, installed_plugins, print_table
from logocli._cli.run_summary import finish, resumable

_SHOWN = 20


@resumable()
def search(
    paths: parameters.Inputs,
    like: Annotated[
        Path | None, Option(metavar="PICTURE", help="A crop or the artwork of a logo to find.")
    ] = None,
    text: Annotated[str | None, Option(metavar="WORDS", help="Words to find.")] = None,
    top: Annotated[int, Option(metavar="N", min=1, help="How many pictures to give.")] = 50,
    output: parameters.Results = Path("matches.json"),
    draw: parameters.Draw = None,
    crops: parameters.Crops = None,
    model: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Compare by this model's features.", show_default="the bundled one"
        ),
    ] = None,
    jobs: parameters.Jobs = None,
    fps: parameters.Fps = 1.0,
    max_megapixels: parameters.MaxMegapixels = 200.0,
    timeout: parameters.Timeout = 600.0,
    fresh: parameters.Fresh = False,
    scheduler: parameters.Scheduler = None,
) -> None:
    """Rank the regions of photos and videos by their similarity to a picture, or by their text."""
    found = logocli.search(
        paths,
        output,
        like=like,
        text=text,
        top=top,
        draw=draw,
        crops=crops,
        model=model,
        fps=fps,
        max_megapixels=max_megapixels,
        timeout=timeout,
        fresh=fresh,
        jobs=jobs,
        scheduler=scheduler,
        progress=True,
        registry=installed_plugins(),
    )
    title = f"Matches in {len(found.matches):,} of {plural(found.searched, 'picture')}"
    rows = [
        (
            match.title,
            match.detections.column(logocli.TEXT)[0],
            f"{match.detections.scores[0]:.2f}",
            len(match.detections),
        )
        for match in found.matches
    ]
    if rows:
        print_table(
            title, ["Picture", "Text", "Score", "Regions"], rows, text_columns=2, limit=_SHOWN
        )
    else:
        echo(f"{title}.")
    finish(found.summary)
