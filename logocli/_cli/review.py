"""`logocli review`."""

import gc
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import logocli
from logocli._cli import parameters
from logocli._cli.console import echo


def review(
    results: Annotated[
        Path, Argument(metavar="[RESULTS]", help="A file from 'logocli detect'.")
    ] = Path("detections.json"),
    port: Annotated[
        int,
        Option(metavar="N", min=0, max=65535, help="The port.", show_default="any free one"),
    ] = 0,
    no_browser: Annotated[
        bool, Option("--no-browser", help="Only print the address, as on a remote machine.")
    ] = False,
    marks: parameters.Marks = None,
    photos: parameters.MovedPhotos = None,
    model: Annotated[
        Path | None,
        Option(metavar="FILE", help="The model to teach.", show_default="the results' own"),
    ] = None,
) -> None:
    """Check and correct the results in your browser. Each correction is saved at once."""
    with logocli.review(results, port=port, marks=marks or (), photos=photos, model=model) as app:
        gc.freeze()  # Each decode collects garbage, and should not walk the results every time.
        echo(f"Open {app.url}")
        echo(f"Corrections are saved in {app.marks}. Press Ctrl-C to stop.")
        sys.stdout.flush()
        if not no_browser:
            app.open_browser()
        with suppress(KeyboardInterrupt):
            app.wait()
