"""Opening a results file with its marks, for a review, a report or a conversion."""

import logging
from collections.abc import Sequence
from pathlib import Path

from logocli._base import LogocliError, UsageError
from logocli._formats.marks.log import marks_beside, read_actions
from logocli._formats.results.reader import Results, read_table
from logocli._formats.storage import Location, as_location, shown
from logocli._jobs.paths import PathLike
from logocli._review.corrections import Corrections, Verdicts

_log = logging.getLogger("logocli")


def open_corrections(
    results: Path, marks: Sequence[Path], saved: bool = True
) -> tuple[Corrections, list[Path]]:
    """Return the results with the actions of some marks files, and the files that bear on them.

    Args:
        saved: Whether to take in the file beside the results too, if there is one.
    """
    corrections = Corrections(*read_table(results))
    beside = [marks_beside(results)] if saved and marks_beside(results).is_file() else []
    used = []
    for path in dict.fromkeys([*beside, *marks]):
        actions = read_actions(path)
        if any(map(corrections.applies, actions)):
            used.append(path)
        if path in used or path in beside:
            corrections.add(actions)
    if unused := corrections.unplaced_pictures():
        _log.warning("Marked pictures that these results lack, or that have changed: %d.", unused)
    return corrections, used


def check_marks_used(given: Sequence[Path], used: Sequence[Path]) -> None:
    for path in (path for path in given if path not in used):
        cause = "are of other pictures than these results" if read_actions(path) else "are empty"
        raise LogocliError(f"The marks in {path} {cause}. Leave that file out.")


def warn_of_conflicts(verdicts: Verdicts) -> None:
    if verdicts.conflicts:
        _log.warning(
            "Conflicts between marks: %d. The newer mark counts in each, until you settle them in "
            "'logocli review'. The first is between '%s' and '%s'.",
            *(len(verdicts.conflicts), *(action.summary for action in verdicts.conflicts[0][:2])),
        )


def refuse_proposals(results: Results, path: PathLike) -> None:
    if results.are_proposals:
        raise UsageError(
            f"{path} holds proposals, which name no brands. Give a file from 'logocli detect'."
        )


def photos_root(results: Results, path: Path, photos: PathLike | None) -> Location:
    """Return the folder or URL that the pictures' names start from: `photos`, if it is given."""
    root = (results.root or path.parent) if photos is None else as_location(photos)
    return root.resolve() if isinstance(root, Path) else root


def title_of(root: Location, results: Path) -> str:
    return Path(shown(root).partition("::")[0]).name or results.name
