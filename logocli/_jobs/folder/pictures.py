"""A run's folders of drawn photos and of crops."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from logocli._base import UsageError
from logocli._formats.media.discovery import Listing
from logocli._formats.media.pages import split_page
from logocli._formats.results.picture_folder import (
    CROPS,
    DRAW,
    PictureFolder,
    check_picture_folder,
    open_picture_folder,
)


def check_picture_folders(draw: Path | None, crops: Path | None, listing: Listing) -> None:
    for folder in filter(None, (draw, crops)):
        root = listing.root
        given = (
            ((root / name).resolve() for name in listing.given) if isinstance(root, Path) else ()
        )
        if any(path.is_relative_to(folder.resolve()) for path in given):
            raise UsageError(f"{folder} holds the input. Choose another for the pictures.")
        check_picture_folder(folder)


@contextmanager
def open_picture_folders(
    draw: Path | None, crops: Path | None, job: str, listing: Listing, moved: dict[Path, Path]
) -> Iterator[list[PictureFolder]]:
    """Yield the folders, without the pictures of photos that have been deleted."""
    kinds: dict[Path, list[str]] = {}
    for kind, folder in (DRAW, draw), (CROPS, crops):
        if folder:
            kinds.setdefault(folder, []).append(kind)
    with ExitStack() as stack:
        folders = [
            stack.enter_context(open_picture_folder(folder, kinds[folder], job, moved))
            for folder in sorted(kinds)
        ]
        for opened in folders:
            opened.remove_sources(_deletion_test(listing))
        yield folders


def _deletion_test(listing: Listing) -> Callable[[str], bool]:
    present = {file.name for file in listing.files}
    unreadable = tuple(item.name.removeprefix(".") for item in listing.unreadable)
    searched = tuple("" if name == "." else f"{name}/" for name in listing.given)

    def is_gone(source: str) -> bool:
        if source in present or (name := str(split_page(source)[0])) in present:
            return False
        if isinstance(listing.root, Path) and not name.startswith(searched):
            return not (listing.root / name).exists()
        return name.startswith(searched) and not name.startswith(unreadable)

    return is_gone
