"""Where a page's pictures end up: inside it, or past a size in a folder beside it."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

from logocli._formats.outputs import OUTPUT_MARKER, mark_folder
from logocli._report.pictures import data_url

_PICTURE_NAME = re.compile(r"[0-9a-f]{12}-\d+(-crops)?\.jpg")
_PAGE_ID = re.compile(rb'id="data">\{"id":"([0-9a-f]{12})"')


class PictureStore:
    """Pictures are written to `staging`, and then given their place.

    Attributes:
        folder: The folder beside the page, once pictures have gone there.
    """

    def __init__(self, page: Path, staging: Path) -> None:
        self.staging = staging
        self.folder: Path | None = None
        self._page = page
        self._beside = page.with_name(f"{page.stem}-pictures")
        self._kept: set[str] = set()

    def place(self, max_inline_bytes: float) -> dict[str, Any]:
        """Return how the page finds the pictures. Up to `most_inside` bytes go inside it."""
        files = sorted(self.staging.glob("*.jpg"))
        if sum(file.stat().st_size for file in files) <= max_inline_bytes:
            return {"inside": {file.name: data_url(file.read_bytes()) for file in files}}
        self.folder = self._picture_folder()
        is_private = self._page.exists() and not self._page.stat().st_mode & 0o077
        self.folder.mkdir(0o700 if is_private else 0o777, exist_ok=True)
        mark_folder(self.folder)
        self._kept = {file.replace(self.folder / file.name).name for file in files}
        return {"folder": quote(self.folder.name, errors="surrogateescape")}

    def remove_stale(self) -> None:
        """Delete our pictures that no page beside the folder shows, such as a saved copy."""
        folder = self._picture_folder()
        if not folder.exists():
            return
        ours = (file for file in folder.iterdir() if _PICTURE_NAME.fullmatch(file.name))
        stale = [file for file in ours if file.name not in self._kept]
        pages = (page for page in folder.parent.glob("*.[hH][tT][mM]*") if page != self._page)
        ids_in_use = {
            page_id
            for page in pages
            if stale and page.is_file()
            for page_id in _PAGE_ID.findall(page.read_bytes())
        }
        for file in stale:
            if file.name[:12].encode() not in ids_in_use:
                file.unlink()
        if [file.name for file in folder.iterdir()] == [OUTPUT_MARKER]:
            (folder / OUTPUT_MARKER).unlink()
            folder.rmdir()

    def _picture_folder(self) -> Path:
        """Return the usual folder or, if a user's has its name, the next name that is free."""
        folder, number = self._beside, 1
        while folder.exists() and not (folder / OUTPUT_MARKER).exists():
            number += 1
            folder = self._beside.with_name(f"{self._beside.name}-{number}")
        return folder
