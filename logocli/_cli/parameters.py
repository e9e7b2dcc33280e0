"""Arguments and options that several commands take."""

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
    Option(metavar="FILE", help="Corrections from a report: its marks, or a page saved with them."),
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
    float, Option("--iou", min=0.01, max=1, help="The overlap at which a detection is right.")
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


def parse_aliases(texts: list[str] | None) -> dict[str, str]:
    aliases = {}
    for text in texts or ():
        first, _, second = text.partition("=")
        if not (first and second):
            raise logocli.UsageError(f"Cannot read the alias '{text}'. Write NAME=NAME.")
        aliases[first] = second
    return aliases
