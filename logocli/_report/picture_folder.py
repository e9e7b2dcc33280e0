"""The folder beside a page, for pictures that are too large to embed in it."""

import re
from collections.abc import Container, Iterable
from itertools import count
from pathlib import Path

from logocli._formats.outputs import OUTPUT_MARKER, mark_folder

_PICTURE_NAME = re.compile(r"[0-9a-f]{12}-\d+(-crops)?\.jpg")
_PAGE_ID = re.compile(rb'id="data">\{"id":"([0-9a-f]{12})"')


def move_pictures(files: Iterable[Path], page: Path) -> Path:
    """Move the files into the page's picture folder, and return that folder."""
    folder = _picture_folder(page)
    is_private = page.exists() and not page.stat().st_mode & 0o077
    folder.mkdir(0o700 if is_private else 0o777, exist_ok=True)
    mark_folder(folder)
    for file in files:
        file.replace(folder / file.name)
    return folder


def remove_stale_pictures(page: Path, keep: Container[str]) -> None:
    """Delete our pictures, except those named in `keep` or used by another page beside this one."""
    folder = _picture_folder(page)
    if not folder.exists():
        return
    ours = (file for file in folder.iterdir() if _PICTURE_NAME.fullmatch(file.name))
    stale = [file for file in ours if file.name not in keep]
    ids_in_use = {
        page_id
        for other in folder.parent.glob("*.[hH][tT][mM]*")
        if stale and other != page and other.is_file()
        for page_id in _PAGE_ID.findall(other.read_bytes())
    }
    for file in stale:
        if file.name[:12].encode() not in ids_in_use:
            file.unlink()
    if [file.name for file in folder.iterdir()] == [OUTPUT_MARKER]:
        (folder / OUTPUT_MARKER).unlink()
        folder.rmdir()


def _picture_folder(page: Path) -> Path:
    """Return the first of `STEM-pictures`, `STEM-pictures-2` and so on that is free or ours."""
    suffixes = (f"-{number}" if number > 1 else "" for number in count(1))
    folders = (page.with_name(f"{page.stem}-pictures{suffix}") for suffix in suffixes)
    return next(path for path in folders if not path.exists() or (path / OUTPUT_MARKER).exists())
