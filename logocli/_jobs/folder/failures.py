"""Telling a run that cannot work from one that meets a few bad files."""

from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

from logocli._base import LogocliError
from logocli._batch.worker import Failure

T = TypeVar("T")

_SAMPLE = 8


def sample_first(files: Sequence[T]) -> list[T]:
    """Put a few from all over the list first, so that an odd sub-folder cannot stop a run."""
    count = min(_SAMPLE, len(files))
    sample = {step * (len(files) - 1) // max(count - 1, 1) for step in range(count)}
    rest = (file for index, file in enumerate(files) if index not in sample)
    return [*(files[index] for index in sorted(sample)), *rest]


class FailureWatch:
    """Raises `LogocliError` if no picture succeeds, and all fail for one reason.

    Args:
        has_succeeded: Whether an earlier run of this job did any picture.
    """

    def __init__(self, has_succeeded: bool = False) -> None:
        self._has_succeeded = has_succeeded
        self._faults, self._unreadable = Counter[str](), Counter[str]()

    def note_success(self) -> None:
        self._has_succeeded = True

    def note_failure(self, failure: Failure) -> None:
        """Unreadable files never stop a run early: they fail quickly, and good ones may follow."""
        if not self._has_succeeded:
            (self._unreadable if failure.is_unreadable else self._faults)[failure.reason] += 1
            if self._faults.total() >= _SAMPLE:
                self._check_faults()

    def check_at_end(self) -> None:
        if self._has_succeeded:
            return
        self._check_faults()
        if not self._faults and len(self._unreadable) == 1 and self._unreadable.total() > 1:
            ((reason, count),) = self._unreadable.items()
            raise LogocliError(f"None of the {count:,} files can be read: {reason}.")

    def _check_faults(self) -> None:
        if len(self._faults) == 1:
            ((reason, count),) = self._faults.items()
            raise LogocliError(
                f"Stopped, since every picture that was tried ({count}) failed in the same way: "
                f"{reason}. Check the model, its plugins and the options."
            )
