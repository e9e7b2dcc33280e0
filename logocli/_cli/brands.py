"""`logocli brands`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import logocli
from logocli._base.wording import plural
from logocli._cli import parameters
from logocli._cli.console import echo, installed_plugins, print_table
from logocli._cli.info import print_crop_notice

app = Typer(no_args_is_help=True, help="List, add or remove a model's brands.")


@app.command("list")
def list_brands(
    model: Annotated[
        Path | None, Option(metavar="FILE", help="A model.", show_default="the bundled one")
    ] = None,
) -> None:
    """Show the brands that a model reports."""
    registry = installed_plugins()
    brands = logocli.list_brands(model, registry=registry)
    columns = {"Brand": list(brands)}
    if others := logocli.list_other_names(model, registry=registry):
        columns["Other names"] = ["; ".join(others.get(name, ())) for name in brands]
    columns["Threshold"] = [f"{threshold:.3f}" for threshold in brands.values()]
    rows = zip(*columns.values(), strict=True)
    print_table(plural(len(brands), "brand"), list(columns), rows, text_columns=len(columns) - 1)


@app.command()
def add(
    name: Annotated[str, Argument(help="The brand's name, as it is written.")],
    model: Annotated[Path, Option(metavar="FILE", help="The model to edit, or to create.")],
    artwork: Annotated[
        list[Path] | None, Argument(metavar="[ARTWORK]...", help="PNG, JPEG or SVG files.")
    ] = None,
    other_names: Annotated[
        list[str] | None,
        Option(
            "--other-name", "--alias", metavar="NAME", help="Another name of it; repeat for more."
        ),
    ] = None,
    use_name: Annotated[
        bool,
        Option("--use-name/--ignore-name", help="Ignore a name that is only a code or a label."),
    ] = True,
    assignments: parameters.Assignments = None,
    config: parameters.Config = None,
) -> None:
    """Add a brand by its name and any artwork, with no training. Options apply to a new model."""
    edited = logocli.add_brand(
        model,
        name,
        artwork or (),
        use_name=use_name,
        other_names=other_names or (),
        settings=logocli.read_settings(config, assignments or ()),
        registry=installed_plugins(),
    )
    print_crop_notice(edited)
    names = "its names" if other_names else "its name"
    source = plural(len(artwork), "picture") if artwork else names
    echo(f"Added {name} from {source}. {model} now has {plural(len(edited.brands), 'brand')}.")


@app.command()
def remove(
    names: Annotated[list[str], Argument(metavar="NAME...", help="The brands to remove.")],
    model: Annotated[Path, Option(metavar="FILE", help="The model to edit.")],
) -> None:
    """Remove brands from a model."""
    edited = logocli.remove_brands(model, names, registry=installed_plugins())
    echo(f"Removed {', '.join(names)}. {model} now has {plural(len(edited.brands), 'brand')}.")
