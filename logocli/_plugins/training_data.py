"""What plugins are given to learn from."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from logocli._base import Array, Example, Floats, Labels, Photo, Pixels, Regions

if TYPE_CHECKING:
    from logocli._plugins.contract import Feature

FOLDS = 4
"""Training divides the photos into this many folds."""

Item = TypeVar("Item")
Result = TypeVar("Result")


class Mapper(Protocol):
    def __call__(
        self, task: Callable[[Item], Result], items: Sequence[Item], label: str
    ) -> Iterator[Result]:
        """Yield `task(item)` for each item in order, computed in the worker processes.

        `task` is sent to each worker once, and `label` titles the progress bar.
        """


@dataclass(frozen=True)
class TrainingSet:
    """The photos that a proposer or a feature learns from.

    Attributes:
        examples: The labelled photos, and those without logos.
        scenes: Shrunk, turned, skewed and blurred copies of whole photos.
        closeups: Such copies of single logos with a little of their surroundings.
        map: Runs a function over photos in parallel.
    """

    examples: Sequence[Example]
    scenes: Sequence[Example]
    closeups: Sequence[Example]
    brands: Sequence[str]
    seed: int
    map: Mapper


class Describer(Protocol):
    """The model's features, in the form that its classifier reads."""

    @property
    def features(self) -> Sequence["Feature"]:
        """The plugins that make the rows."""

    def describe(self, photo: Photo, regions: Regions) -> Any:
        """Return one row for each region."""

    def describe_text(self, texts: Iterable[str]) -> Any:
        """Return one row for each text, or None if the features cannot place text."""


@dataclass(frozen=True)
class Samples:
    """The described regions that a classifier learns from.

    Background far outnumbers the logos: a classifier picks the hard negatives that it needs.

    Attributes:
        features: (N, D) rows, or the `Features` of a classifier that names its blocks.
        regions: The regions with the proposer's scores and labels.
        labels: (N,) the true brand, or `BACKGROUND`.
        proposed: (N,) false for a true box or a jittered copy of one, whose score is 1.
        targets: (N, 4) the true box that each region overlaps most; its own box if none.
        overlaps: (N,) the intersection over union with that box.
        photos: (N,) numbers the source photos; augmentations keep their source's number.
        describer: Describes other pictures, or text, in the space of `features`.
        folds: (N,) for a classifier's own cross-validation. A shot's frames share a fold.
        views: (N,) numbers the pictures: each photo, and each of its augmentations.
    """

    features: Any
    regions: Regions
    labels: Labels
    proposed: Array
    targets: Floats
    overlaps: Floats
    photos: Array
    brands: Sequence[str]
    seed: int
    describer: Describer
    folds: Array
    views: Array


@dataclass(frozen=True)
class Brand:
    """A brand known by its name, and by any (height, width, 4) RGBA pictures of its mark.

    Without `use_name`, the name is only a label for the artwork and is no evidence itself.
    `other_names` are further names that its logos may spell, in any script.
    """

    name: str
    artwork: Sequence[Pixels] = ()
    use_name: bool = True
    other_names: Sequence[str] = ()
