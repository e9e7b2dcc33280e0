"""`logocli store`."""

from typing import Annotated

from typer import Argument, Typer

import logocli
from logocli._base.wording import plural
from logocli._cli.console import echo

app = Typer(
    no_args_is_help=True, help="Show or empty the store, a cache of the work on each picture."
)


@app.command()
def info() -> None:
    """Show where the store is, and how much it holds."""
    store = logocli.store_info()
    echo(f"Folder: {store.folder}")
    echo(f"It holds {plural(store.pictures, 'picture')} in {_size(store.size)}.")
    echo(f"Past {_size(store.limit)}, the oldest are dropped.")


@app.command()
def forget(
    paths: Annotated[
        list[str], Argument(metavar="PATH...", help="Files, folders or URLs, even deleted ones.")
    ],
) -> None:
    """Erase all that the store holds of some photos and videos."""
    echo(f"Erased {plural(logocli.forget(paths), 'picture')} from the store.")


@app.command()
def clear() -> None:
    """Delete all that the store holds. Results and models are not touched."""
    store = logocli.clear_store()
    echo(f"Deleted {plural(store.pictures, 'picture')}, {_size(store.size)}, from {store.folder}.")


def _size(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB"
