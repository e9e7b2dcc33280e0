"""The last lines of a run over a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from logocli._cli.console import ExitCode, echo, echo_error, plural, print_table

if TYPE_CHECKING:
    from logocli import Summary

_SKIPPED_SHOWN = 20


def print_written(output: Path, moved_aside: Path | None) -> None:
    if moved_aside:
        echo(f"The earlier {output} is kept as {moved_aside}.")
    echo(f"Wrote {output}.")


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        echo_error("Stopped. Run the same command to go on from here.")
        raise


def describe_inputs(summary: "Summary") -> str:
    """Return the photos and the videos of a run, in words."""
    photos = plural(summary.photos, "photo")
    if not summary.videos:
        return photos
    length = f"{summary.seconds:,.1f} s, {plural(summary.frames, 'frame')} sampled"
    videos = f"{plural(len(summary.videos), 'video')} ({length})"
    return f"{photos} and {videos}" if summary.photos else videos


def finish(summary: "Summary") -> None:
    """List the skipped files, say where the results are, and set the exit status."""
    skipped = summary.skipped
    if skipped:
        more = f" (the first {_SKIPPED_SHOWN})" if len(skipped) > _SKIPPED_SHOWN else ""
        rows = [(item.name, item.reason) for item in skipped[:_SKIPPED_SHOWN]]
        title = f"Skipped {plural(len(skipped), 'file')}{more}"
        print_table(title, ["File", "Reason"], rows, text_columns=2)
    if summary.reused:
        echo(
            f"An earlier run had done {plural(summary.reused, 'picture')}; --fresh does all again."
        )
    if summary.stored:
        echo(f"The store held {plural(summary.stored, 'picture')}; --fresh looks at all again.")
    for path, aside in summary.moved_aside.items():
        echo(f"The earlier {path} is kept as {aside}.")
    echo(f"Wrote {summary.output}.")
    if skipped:
        raise typer.Exit(ExitCode.SKIPPED)
