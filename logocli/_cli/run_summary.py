"""The last lines of a run over a folder."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

from logocli._cli.console import Exit, counted, print_table, say

if TYPE_CHECKING:
    from logocli import Summary

_SKIPPED_SHOWN = 20


def say_written(output: Path, moved_aside: Path | None) -> None:
    if moved_aside:
        say(f"The earlier {output} is kept as {moved_aside}.")
    say(f"Wrote {output}.")


def finish(summary: "Summary") -> None:
    """List the skipped files, say where the results are, and set the exit status."""
    skipped = summary.skipped
    if skipped:
        more = f" (the first {_SKIPPED_SHOWN})" if len(skipped) > _SKIPPED_SHOWN else ""
        rows = [(item.name, item.reason) for item in skipped[:_SKIPPED_SHOWN]]
        title = f"Skipped {counted(len(skipped), 'file')}{more}"
        print_table(title, ["File", "Reason"], rows, text_columns=2)
    say_written(summary.output, summary.moved_aside)
    if skipped:
        raise typer.Exit(Exit.SKIPPED)
