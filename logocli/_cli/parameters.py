"""Arguments and options that several commands take."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import logocli

Data = Annotated[
    list[Path],
    Argument(metavar="DATA...", help="Labels: files, exported folders, or crops by brand."),
]
Marks = Annotated[
    list[Path] | None,
    Option(metavar="FILE", help="Further corrections: a colleague's marks, or an older report's."),
]
NoMarks = Annotated[
    bool, Option("--no-marks", help="Leave out the marks that 'review' keeps beside the results.")
]
MovedPhotos = Annotated[
    str | None, Option(metavar="DIR", help="Where the photos are now, if they have moved.")
]
Results = Annotated[Path, Option("--output", "-o", metavar="FILE", help="The results file.")]
MethodName = Annotated[
    str | None,
    Option("--method", metavar="NAME", help="The method that supplies any plugin not named."),
]
ProposerNames = Annotated[
    list[str] | None,
    Option("--proposer", metavar="NAME", help="A plugin that finds regions; repeat to join."),
]
FeatureNames = Annotated[
    list[str] | None,
    Option("--feature", metavar="NAME", help="A plugin that describes regions; repeat to join."),
]
ClassifierName = Annotated[
    str | None, Option("--classifier", metavar="NAME", help="The plugin that names regions.")
]
Negatives = Annotated[
    list[Path] | None,
    Option("--negatives", metavar="DIR", help="A folder of photos without any of the brands."),
]
Assignments = Annotated[
    list[str] | None,
    Option("--set", metavar="PLUGIN.OPTION=VALUE", help="Set an option; see 'logocli plugins'."),
]
Config = Annotated[
    Path | None,
    Option("--config", metavar="FILE", help="A TOML file of options, a table a plugin."),
]
Iou = Annotated[
    float, Option("--iou", min=0.01, max=1, help="The IoU from which a detection is correct.")
]
JsonFile = Annotated[
    Path | None, Option("--json", metavar="FILE", help="Also write the measures, as fractions.")
]
Seed = Annotated[int, Option("--seed", min=0, max=2**31, help="Seeds every random choice.")]
Jobs = Annotated[
    int | None,
    Option("--jobs", "-j", min=1, metavar="N", help="Worker processes.", show_default="one a core"),
]
Aliases = Annotated[
    list[str] | None, Option("--alias", metavar="NAME=NAME", help="Two names of one brand.")
]

# For a run over a folder.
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
Fps = Annotated[float, Option(metavar="N", help="Frames to write in each second of video.")]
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


def parse_aliases(texts: list[str] | None) -> dict[str, str]:
    aliases = {}
    for text in texts or ():
        first, _, second = text.partition("=")
        if not (first and second):
            raise logocli.UsageError(f"Cannot read the alias '{text}'. Write NAME=NAME.")
        aliases[first] = second
    return aliases


def parse_time(text: str) -> float:
    """Return the seconds of `5400`, `90:00` or `1:30:00`, with any fraction."""
    found = re.fullmatch(
        r"(?:(?:(\d+):(?=[0-5]?\d:))?(\d+):(?=[0-5]?\d\b))?(\d+(?:\.\d+)?)s?", text.strip()
    )
    if not found:
        raise logocli.UsageError(
            f"Cannot read the time '{text}'. Write seconds, MINUTES:SECONDS or H:MM:SS."
        )
    hours, minutes, seconds = (float(part or 0) for part in found.groups())
    return 3600 * hours + 60 * minutes + seconds
