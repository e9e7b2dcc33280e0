"""Printing. Names come from users' files, so nothing printed is read as markup or as a control."""

import re
import sys
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING

import logocli

if TYPE_CHECKING:
    from logocli import Registry

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class Exit(IntEnum):
    FAILED = 1
    USAGE = 2
    SKIPPED = 3


def say(text: str) -> None:
    print(_printable(text))


def complain(text: str) -> None:
    print(_printable(text), file=sys.stderr)


def print_table(
    title: str,
    headers: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    text_columns: int = 1,
    total: Sequence[object] = (),
) -> None:
    """Print a table whose columns after the first `text_columns` hold figures."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def cells(row: Sequence[object]) -> list[Text]:
        return [Text(_printable(str(cell))) for cell in row]

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for index, header in enumerate(cells(headers)):
        table.add_column(
            header, justify="left" if index < text_columns else "right", overflow="fold"
        )
    for row in rows:
        table.add_row(*cells(row))
    if total:
        table.add_section()
        table.add_row(*cells(total), style="bold")
    # A pipe has no width to wrap at.
    console = Console(width=None if sys.stdout.isatty() else 160)
    console.print(Text(_printable(title), style="bold"), table, "", sep="\n")


def some_of(names: Sequence[str], most: int = 40) -> str:
    """Return names joined by commas, with a count in place of any beyond `most`."""
    shown = ", ".join(names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def installed_plugins() -> "Registry":
    """Return the installed plugins, after naming any that could not be loaded."""
    registry = logocli.Registry.installed()
    for origin, reason in registry.failures.items():
        complain(f"Warning: the plugin {origin} failed to load and is left out: {reason}")
    return registry


def _printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)
