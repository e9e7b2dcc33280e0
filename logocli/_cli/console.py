"""Printing. Names come from users' files, so markup is off and control characters are escaped."""

import re
import sys
from collections.abc import Iterable, Sequence
from enum import IntEnum

import logocli
from logocli._base import redacted

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_MAX_RICH_ROWS = 200


class ExitCode(IntEnum):
    FAILED = 1
    USAGE = 2
    SKIPPED = 3


def echo(text: str) -> None:
    print(_escape(text))


def echo_error(text: str) -> None:
    print(_escape(redacted(text)), file=sys.stderr)


def print_table(
    title: str,
    headers: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    text_columns: int = 1,
    total: Sequence[object] = (),
    limit: int | None = None,
) -> None:
    """Print at most `limit` rows. Columns after the first `text_columns` are right-aligned."""
    rows = list(rows)
    if limit and len(rows) > limit:
        title += f" (the first {limit})"
        del rows[limit:]
    if len(rows) > _MAX_RICH_ROWS:
        _print_long_table(
            title, [headers, *rows, total] if total else [headers, *rows], text_columns
        )
        return
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def cells(row: Sequence[object]) -> list[Text]:
        return [Text(_escape(str(cell))) for cell in row]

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
    console.print(Text(_escape(title), style="bold"), table, "", sep="\n")


def _print_long_table(title: str, rows: Sequence[Sequence[object]], text_columns: int) -> None:
    """Print a table with plain padding, since Rich takes a millisecond a row."""
    from rich.cells import cell_len

    def padded(column: int, cells: Sequence[object]) -> list[str]:
        texts = [_escape(str(cell)) for cell in cells]
        width = max(map(cell_len, texts))
        gaps = (" " * (width - cell_len(text)) for text in texts)
        return [
            text + gap if column < text_columns else gap + text
            for text, gap in zip(texts, gaps, strict=True)
        ]

    columns = [padded(*pair) for pair in enumerate(zip(*rows, strict=True))]
    print(_escape(title), *map("  ".join, zip(*columns, strict=True)), "", sep="\n")


def join_names(names: Sequence[str], limit: int = 40) -> str:
    """Return names joined by commas, with a count in place of any beyond `limit`."""
    shown = ", ".join(names[:limit])
    return shown if len(names) <= limit else f"{shown} and {len(names) - limit} more"


def installed_plugins() -> "logocli.Registry":
    """Return the installed plugins, after naming any that could not be loaded."""
    registry = logocli.Registry.installed()
    for origin, reason in registry.failures.items():
        echo_error(f"Warning: the plugin {origin} failed to load and is left out: {reason}")
    return registry


def _escape(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)
