"""All that the app works on: the session, the pictures, and the model once it is needed."""

import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from logocli._app.pictures import Pictures
from logocli._formats.marks.log import marks_beside
from logocli._formats.outputs import check_output
from logocli._jobs.paths import PathLike
from logocli._jobs.review.loading import (
    check_marks_used,
    open_corrections,
    photos_root,
    refuse_proposals,
    title_of,
)
from logocli._jobs.review.session import Session

if TYPE_CHECKING:
    from logocli._app.teacher import Teacher
    from logocli._plugins import Registry


class Workspace:
    """Requests come in several threads. `lock` guards the session, and is never held for long."""

    def __init__(
        self,
        results: Path,
        marks: Sequence[Path],
        photos: PathLike | None,
        model: Path | None,
        registry: "Registry | None",
    ) -> None:
        corrections, used = open_corrections(results, marks)
        check_marks_used(marks, used)
        refuse_proposals(corrections.results, results)
        check_output(marks_beside(results), [results])
        self.path, self.results = results, corrections.results
        self.root = photos_root(self.results, results, photos)
        self.title, self.pictures = title_of(self.root, results), Pictures(self.root)
        self.lock = threading.Lock()
        self._model_file, self._registry = model, registry
        table = self.teacher.with_hashes(corrections.found) if model else corrections.found
        self.session = Session(corrections, marks_beside(results).absolute(), table)
        if marks:
            self.session.merge()

    @cached_property
    def teacher(self) -> "Teacher":
        from logocli._app.teacher import Teacher  # The pipeline would delay the first cards.

        return Teacher(self, self._model_file, self._registry)
