"""The one value type for proposals, detections and true boxes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from logocli._base.arrays import Array, Floats, Labels
from logocli._base.names import BACKGROUND


@dataclass(frozen=True, init=False, eq=False)
class Regions:
    """Boxes with their scores and labels, as parallel arrays.

    Attributes:
        boxes: (N, 4) left, top, right and bottom, in pixels of the upright, full-size photo.
        scores: (N,) higher is better; 1 when not given.
        labels: (N,) brand names; `BACKGROUND` when not given.
    """

    boxes: Floats
    scores: Floats
    labels: Labels

    def __init__(
        self, boxes: ArrayLike, scores: ArrayLike | None = None, labels: ArrayLike | None = None
    ) -> None:
        corners = np.asarray(boxes, np.float32)
        if corners.size == 0:
            corners = corners.reshape(0, 4)
        if corners.ndim != 2 or corners.shape[1] != 4:
            raise ValueError(f"boxes must have the shape (N, 4), not {corners.shape}")
        count = len(corners)
        values = np.asarray(np.ones(count) if scores is None else scores, np.float32)
        names = np.asarray(np.full(count, BACKGROUND) if labels is None else labels, np.str_)
        if values.shape != (count,) or names.shape != (count,):
            raise ValueError(f"{count} boxes need {count} scores and {count} labels")
        if not (np.isfinite(corners).all() and np.isfinite(values).all()):
            raise ValueError("boxes and scores must be finite")
        if (corners[:, 2:] <= corners[:, :2]).any():
            raise ValueError("every box must have a positive width and height")
        object.__setattr__(self, "boxes", corners)
        object.__setattr__(self, "scores", values)
        object.__setattr__(self, "labels", names)

    @classmethod
    def empty(cls) -> Self:
        """Return no regions."""
        return cls([])

    @classmethod
    def merge(cls, parts: Iterable["Regions"]) -> Self:
        """Return all the regions of `parts`, in order."""
        listed: list[Regions] = [cls.empty(), *parts]
        return cls(
            np.concatenate([part.boxes for part in listed]),
            np.concatenate([part.scores for part in listed]),
            np.concatenate([part.labels for part in listed]),
        )

    def __len__(self) -> int:
        return len(self.boxes)

    def __getitem__(self, index: int | slice | Sequence[int] | Array) -> Self:
        rows = np.atleast_1d(np.arange(len(self))[index])
        return type(self)(self.boxes[rows], self.scores[rows], self.labels[rows])

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Regions)
            and np.array_equal(self.boxes, other.boxes)
            and np.array_equal(self.scores, other.scores)
            and np.array_equal(self.labels, other.labels)
        )

    def best_first(self) -> Self:
        """Return the regions by falling score; equal scores keep their order."""
        return self[np.argsort(-self.scores, kind="stable")]

    def scaled(self, factor: float | tuple[float, float]) -> Self:
        """Return the boxes multiplied by one factor, or by one for x and one for y."""
        factors = np.tile(np.broadcast_to(factor, 2), 2)
        return type(self)(self.boxes * factors, self.scores, self.labels)

    def clipped(self, width: int, height: int) -> Self:
        """Return the boxes cut to a photo, without those that lie wholly outside it."""
        boxes = np.clip(self.boxes, 0, np.array([width, height] * 2, np.float32))
        inside = (boxes[:, 2:] > boxes[:, :2]).all(axis=1)
        return type(self)(boxes[inside], self.scores[inside], self.labels[inside])

    def named(self, scores: Array, brands: Sequence[str], best: int = 1) -> Self:
        """Return each box with its `best` brands by the (N, brands) `scores`."""
        columns = np.argsort(-scores, axis=1, kind="stable")[:, :best]
        return type(self)(
            np.repeat(self.boxes, columns.shape[1], axis=0),
            np.take_along_axis(scores, columns, axis=1).ravel(),
            np.asarray(brands, np.str_)[columns.ravel()],
        )
