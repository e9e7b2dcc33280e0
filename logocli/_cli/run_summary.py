"""The last lines of a run over a folder."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import typer

import logocli
from logocli._base.wording import plural
from logocli._cli.console import ExitCode, echo, echo_error, print_table

_SKIPPED_SHOWN = 20


def print_written(output: Path, moved_aside: Mapping[Path, Path | None]) -> None:
    for path, aside in moved_aside.items():
        if aside:
            echo(f"The earlier {path} is kept as {aside}.")
    echo(f"Wrote {output}.")


@contextmanager
def resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        echo_error("Stopped. Run the same command to go on from here.")
        raise


def describe_inputs(summary: "logocli.Summary") -> str:
    """Return the photos and the videos of a run, in words."""
    photos = plural(summary.photos, "photo")
    if not summary.videos:
        return photos
    length = f"{summary.seconds:,.1f} s, {plural(summary.frames, 'frame')} sampled"
    videos = f"{plural(len(summary.videos), 'video')} ({length})"
    return f"{photos} and {videos}" if summary.photos else videos


def finish(summary: "logocli.Summary") -> None:
    """List the skipped files, say where the results are, and set the exit status."""
    skipped = summary.skipped
    if skipped:
        rows = [(item.name, item.reason) for item in skipped]
        title = f"Skipped {plural(len(skipped), 'file')}"
        print_table(title, ["File", "Reason"], rows, text_columns=2, limit=_SKIPPED_SHOWN)
    if summary.reused:
        echo(
            f"An earlier run had done {plural(summary.reused, 'picture')}; --fresh does them again."
        )
    if summary.stored:
        echo(f"The store held {plural(summary.stored, 'picture')}; --fresh searches them again.")
    print_written(summary.output, summary.moved_aside)
    if skipped:
        raise typer.Exit(ExitCode.SKIPPED)
