"""The one value type for proposals, detections and true boxes."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from logocli._base.arrays import Array, Floats, Labels
from logocli._base.boxes import box_bounds, box_corners, box_sides
from logocli._base.names import BACKGROUND

SOURCE = "source"
"""The column that names the proposer of each region."""

HINT = "hint"
"""The column that is true where a proposer's score is only a hint, and no probability."""

TEXT = "text"
"""The column of the text that was read in each region."""

TRACK, START, END = "track_id", "start", "end"
"""In a video: the track of a logo, and the seconds of it that this frame's box stands for."""

FRAME = "frame_number"
"""Where several frames of a video are classified in one call: which each region is from, from 0."""

MOTION = "motion"
"""In a video: whether a track is a `graphic` on the screen, `fixed` in the scene, or `moving`."""

TRAVEL = "travel"
"""In a video: how far a track moves on the screen, as a share of the frame's width."""

REPLACED = "replaced"
"""In a video: whether a track gives way to another advert in its place, or takes over from one."""

ASSET = "asset"
"""What a logo is on, such as a board or a shirt."""

CLARITY, CUT_OFF = "clarity", "cut_off"
"""In a video, from 0 to 1: how sharp and contrasty a logo is, and how much of it is out of view."""

APPEARANCE = "appearance_hash"
"""In results: 256 bits in hexadecimal, of which few differ between logos that look alike."""

CORNERS = tuple(f"corner{number}_{axis}" for number in range(4) for axis in "xy")
"""The columns of a turned box: how far each corner lies from the upright box's, as a share of its
width or height. The corners thus follow a box that is moved or scaled. See `Regions.corners`."""


@dataclass(frozen=True, init=False, eq=False)
class Regions:
    """Boxes with their scores and labels, as parallel arrays.

    Attributes:
        boxes: (N, 4) left, top, right and bottom, in pixels of the upright, full-size photo.
        scores: (N,) higher is better; 1 when not given.
        labels: (N,) brand names; `BACKGROUND` when not given.
        data: Further (N,) columns of numbers or text, by name. They follow their rows.
    """

    boxes: Floats
    scores: Floats
    labels: Labels
    data: Mapping[str, Array]

    def __init__(
        self,
        boxes: ArrayLike,
        scores: ArrayLike | None = None,
        labels: ArrayLike | None = None,
        data: Mapping[str, ArrayLike] | None = None,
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
        columns = _checked_columns(data or {}, count)
        if not (np.isfinite(corners).all() and np.isfinite(values).all()):
            raise ValueError("boxes and scores must be finite")
        if (corners[:, 2:] <= corners[:, :2]).any():
            raise ValueError("every box must have a positive width and height")
        object.__setattr__(self, "boxes", corners)
        object.__setattr__(self, "scores", values)
        object.__setattr__(self, "labels", names)
        object.__setattr__(self, "data", columns)

    @classmethod
    def empty(cls) -> Self:
        """Return no regions."""
        return cls([])

    @classmethod
    def from_corners(cls, corners: ArrayLike, scores: ArrayLike | None = None) -> Self:
        """Return turned regions, given the (N, 4, 2) clockwise corners of convex quadrilaterals."""
        points = np.asarray(corners, np.float32).reshape(-1, 4, 2)
        return cls(box_bounds(points), scores).with_corners(points)

    @classmethod
    def merge(cls, parts: Iterable["Regions"]) -> Self:
        """Return all the regions of `parts`, in order. A column that one lacks is 0 or empty."""
        listed: list[Regions] = [cls.empty(), *parts]
        kinds = {
            name: values.dtype
            for part in listed
            for name, values in part.data.items()
            if len(values)
        }
        return cls(
            np.concatenate([part.boxes for part in listed]),
            np.concatenate([part.scores for part in listed]),
            np.concatenate([part.labels for part in listed]),
            {
                name: np.concatenate([part.column(name, kind) for part in listed])
                for name, kind in kinds.items()
            },
        )

    def __len__(self) -> int:
        return len(self.boxes)

    def __getitem__(self, index: int | slice | Sequence[int] | Array) -> Self:
        if isinstance(index, slice):
            rows = np.arange(*index.indices(len(self)))
        else:
            rows = np.atleast_1d(index) if np.size(index) else np.zeros(0, int)
        return self._unchecked(
            self.boxes[rows], self.scores[rows], self.labels[rows], self._at(rows)
        )

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Regions)
            and np.array_equal(self.boxes, other.boxes)
            and np.array_equal(self.scores, other.scores)
            and np.array_equal(self.labels, other.labels)
            and all(
                np.array_equal(self.column(name, values.dtype), other.column(name, values.dtype))
                for name, values in {**self.data, **other.data}.items()
            )
        )

    @cached_property
    def is_turned(self) -> Array:
        """(N,) whether each region has other corners than those of its upright box."""
        return np.any(self._corner_offsets, axis=(1, 2))

    @cached_property
    def corners(self) -> Floats:
        """(N, 4, 2) the x and y of each region's corners, clockwise."""
        return box_corners(self.boxes) + self._corner_offsets * box_sides(self.boxes)[:, None, :2]

    @property
    def outlines(self) -> Floats:
        """What areas and overlaps are measured on: `corners` if any is turned, or else `boxes`."""
        return self.corners if self.is_turned.any() else self.boxes

    def with_corners(self, corners: Array) -> Self:
        """Return the regions with these (N, 4, 2) corners, and the same upright boxes."""
        offsets = (corners - box_corners(self.boxes)) / box_sides(self.boxes)[:, None, :2]
        columns = offsets.reshape(-1, len(CORNERS)).astype(np.float32).T
        return self.with_columns(dict(zip(CORNERS, columns, strict=True)))

    def column(self, name: str, dtype: DTypeLike = np.str_) -> Array:
        """Return a column of `data` or, if there is none, empty texts or zeros of this type."""
        return self.data[name] if len(self) and name in self.data else np.zeros(len(self), dtype)

    def with_columns(self, columns: Mapping[str, ArrayLike]) -> Self:
        """Return the regions with these columns too. A single value stands for every row."""
        full = {name: np.broadcast_to(values, len(self)) for name, values in columns.items()}
        data = {**self.data, **_checked_columns(full, len(self))}
        return self._unchecked(self.boxes, self.scores, self.labels, data)

    def without_columns(self, *names: str) -> Self:
        """Return the regions without these columns."""
        kept = {name: values for name, values in self.data.items() if name not in names}
        return self._unchecked(self.boxes, self.scores, self.labels, kept)

    def column_values(self, row: int) -> dict[str, Any]:
        """Return one region's value in each column."""
        return {name: column[row].item() for name, column in self.data.items()}

    def best_first(self) -> Self:
        """Return the regions by falling score; equal scores keep their order."""
        return self[np.argsort(-self.scores, kind="stable")]

    def scaled(self, factor: float | tuple[float, float]) -> Self:
        """Return the boxes multiplied by one factor, or by one for x and one for y."""
        factors = np.tile(np.broadcast_to(factor, 2), 2)
        return type(self)(self.boxes * factors, self.scores, self.labels, self.data)

    def clipped(self, width: int, height: int) -> Self:
        """Return the boxes cut to a photo, without those that lie wholly outside it."""
        boxes = np.clip(self.boxes, 0, np.array([width, height] * 2, np.float32))
        if np.array_equal(boxes, self.boxes):
            return self
        inside = np.flatnonzero((boxes[:, 2:] > boxes[:, :2]).all(axis=1))
        cut = type(self)(boxes[inside], self.scores[inside], self.labels[inside], self._at(inside))
        if not cut.is_turned.any():
            return cut
        return cut.with_corners(np.clip(self.corners[inside], 0, (width, height)))

    def named(self, scores: Array, brands: Sequence[str], best: int = 1) -> Self:
        """Return each box with its `best` brands by the (N, brands) `scores`."""
        columns = np.argsort(-scores, axis=1, kind="stable")[:, :best]
        rows = np.arange(len(self)).repeat(columns.shape[1])
        return type(self)(
            self.boxes[rows],
            np.take_along_axis(scores, columns, axis=1).ravel(),
            np.asarray(brands, np.str_)[columns.ravel()],
            self._at(rows),
        )

    @cached_property
    def _corner_offsets(self) -> Floats:
        offsets = np.array([self.column(name, np.float32) for name in CORNERS])
        return offsets.T.copy().reshape(-1, 4, 2)

    @classmethod
    def _unchecked(
        cls, boxes: Array, scores: Array, labels: Array, data: Mapping[str, Array]
    ) -> Self:
        """For the parts of valid regions. Checking them again would take most of the time."""
        regions = object.__new__(cls)
        vars(regions).update(boxes=boxes, scores=scores, labels=labels, data=data)
        return regions

    def _at(self, rows: Array) -> dict[str, Array]:
        return {name: column[rows] for name, column in self.data.items()}


def _checked_columns(data: Mapping[str, ArrayLike], count: int) -> dict[str, Array]:
    columns = {name: np.asarray(column) for name, column in data.items()}
    for name, column in columns.items():
        if column.shape != (count,) or column.dtype.kind not in "biufU":
            raise ValueError(f"the column '{name}' must hold {count} numbers or texts")
    return columns


def as_columns(rows: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    """Return values by row as columns for `Regions`. What a row lacks is 0 or empty."""
    kinds = {name: type(value) for row in rows for name, value in row.items()}
    return {name: [row.get(name, kinds[name]()) for row in rows] for name in sorted(kinds)}
