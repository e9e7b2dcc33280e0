"""`logocli plugins`."""

from typing import Annotated

from typer import Argument

import logocli
from logocli._cli.console import echo, installed_plugins, print_table


def plugins(
    name: Annotated[str | None, Argument(help="Show just this plugin or method.")] = None,
) -> None:
    """List the methods and plugins, with their options."""
    catalogue = logocli.list_plugins(name, registry=installed_plugins())
    if catalogue.methods:
        rows = [
            (
                method.name,
                " > ".join(
                    map(" + ".join, [method.proposers, method.features, [method.classifier]])
                ),
                "yes" if method.model else "no",
                method.summary,
            )
            for method in catalogue.methods
        ]
        title = "Method" if name else "Methods, the default first"
        print_table(title, ["Name", "Plugins", "Bundled model", ""], rows, text_columns=4)
    for method in catalogue.methods if name else ():
        presets = [
            (f"{section}.{key}", value)
            for section, values in method.settings.items()
            for key, value in values.items()
        ]
        if presets:
            print_table("The method sets", ["Option", "Value"], presets, text_columns=2)
    for entry in catalogue.plugins:
        title = f"{entry.name} ({entry.kind}, from {entry.package}): {entry.summary}"
        options = [
            (
                f"{entry.name}.{item.name}{'*' if item.tunable else ''}",
                item.type,
                item.default,
                item.help,
            )
            for item in entry.options
        ]
        if options:
            print_table(title, ["Option", "Type", "Default", ""], options, text_columns=4)
        else:
            echo(title)
            echo("")
    echo("Set options with --set or --config. Those marked * can be changed on a trained model.")
