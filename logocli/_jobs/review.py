"""Loading a review's marks (its corrections) for a results file."""

import logging
from collections.abc import Sequence
from pathlib import Path

from logocli._base import LogocliError
from logocli._formats.marks import Marks, read_marks
from logocli._formats.results.corrections import marks_by_photo
from logocli._formats.results.reader import Results


def load_marks(paths: Sequence[Path], results: Results) -> tuple[Marks, int]:
    """Return the marks in the files, and how many of the results' pictures they apply to."""
    marks = read_marks(paths)
    used = marks_by_photo(results.photos, marks).values()
    if paths and not used and (marks.pictures or not (marks.renames and marks.renames.pairs)):
        cause = "are of other pictures than these results" if marks.pictures else "are empty"
        raise LogocliError(
            f"The marks in {paths[0]} {cause}. In the reviewed page, use 'Download marks'."
        )
    all_keys, used_keys = (
        {(picture.name, picture.timestamp) for picture in pictures}
        for pictures in (marks.pictures, used)
    )
    if unused := len(all_keys - used_keys):
        logging.getLogger("logocli").warning(
            "Marked pictures that these results lack, or that have changed since: %d.", unused
        )
    return marks, sum(picture.confirmed or bool(picture.logos) for picture in used)
