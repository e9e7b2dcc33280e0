"""Telling a run that cannot work from one that meets a few bad files."""

from collections import Counter
from collections.abc import Iterator, Sequence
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

    @property
    def _is_alarmed(self) -> bool:
        is_alike = len(self._faults) == 1 and self._faults.total() >= _SAMPLE
        return is_alike and not self._has_succeeded

    def note_success(self) -> None:
        self._has_succeeded = True

    def note_failure(self, failure: Failure) -> None:
        """Unreadable files never stop a run early: they fail quickly, and good ones may follow."""
        if not self._has_succeeded:
            (self._unreadable if failure.is_unreadable else self._faults)[failure.reason] += 1

    def until_alarmed(self, tasks: Iterator[T]) -> Iterator[T]:
        """Yield tasks until so many have failed alike that no more should be started."""
        while not self._is_alarmed and (task := next(tasks, None)) is not None:
            yield task

    def check_when_idle(self) -> None:
        """A good picture takes longer than a failure, so those under way are waited for."""
        if self._is_alarmed:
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
