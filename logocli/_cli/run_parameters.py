"""The arguments and options of a run over a folder."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

_PANEL = "Large jobs"

Inputs = Annotated[
    list[str],
    Argument(metavar="PATH...", help="Photos, videos, folders at any depth, or URLs (s3://...)."),
]
Draw = Annotated[
    Path | None, Option(metavar="DIR", help="Write each photo and video with its boxes drawn.")
]
Crops = Annotated[
    Path | None, Option(metavar="DIR", help="Write each logo's crop, in a folder a brand.")
]
Fps = Annotated[float, Option(metavar="N", help="Frames to search in each second of video.")]
MaxMegapixels = Annotated[
    float, Option(metavar="N", help="Skip larger photos.", rich_help_panel=_PANEL)
]
Timeout = Annotated[
    float,
    Option(metavar="SECONDS", help="Skip a photo that takes longer.", rich_help_panel=_PANEL),
]
Fresh = Annotated[
    bool,
    Option("--fresh", help="Search everything again, without the store.", rich_help_panel=_PANEL),
]
Scheduler = Annotated[
    str | None,
    Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.", rich_help_panel=_PANEL),
]
