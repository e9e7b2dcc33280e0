"""The three kinds of plugin, and the method that names a choice of them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from logocli._base.arrays import Array, Floats
from logocli._base.photo import Photo
from logocli._base.regions import Regions
from logocli._plugins.options import Options
from logocli._plugins.training_data import Brand, Describer, Samples, TrainingSet

State = dict[str, Array]
Settings = Mapping[str, Mapping[str, Any]]
"""Option values by section (a plugin's name, `training` or `suppression`), then by option."""


class Plugin:
    """What all three kinds share.

    A plugin is its class, its options and its `state`: from these alone it is rebuilt in each
    worker and from a model file. Load anything heavy on first use, not in `__init__`.
    The first line of the docstring is shown by `logocli plugins`.
    """

    kind: ClassVar[str]
    name: ClassVar[str]
    options_type: ClassVar[type[Options]] = Options
    options: Any

    def __init__(self, options: Options | None = None) -> None:
        self.options = options or self.options_type()

    def objection(self, parts: "Parts") -> str | None:
        """Return why this plugin cannot work among `parts`, if so. No photo has been read yet."""
        return None

    def prepare(self) -> None:
        """Fetch or build what the workers will need. Runs in the main process, before them."""

    def state(self) -> State:
        """Return all that was learned, as named arrays of numbers or of text."""
        return {}

    def restore(self, state: State) -> None:
        """Take back what `state` returned."""

    @classmethod
    def rebuilt(cls, options: Options, state: State) -> Self:
        """Return a plugin with these options and, unless it is empty, this state."""
        plugin = cls(options)
        if state:
            plugin.restore(state)
        return plugin

    def __reduce__(self) -> tuple[Any, ...]:
        return self.rebuilt, (self.options, self.state())


class Stage(Plugin):
    """A plugin that looks at photos, and may learn from them."""

    def fit(self, data: TrainingSet) -> None:
        """Learn from photos. The output of a stage that leaves this alone is computed only once."""

    @property
    def learns(self) -> bool:
        return type(self).fit is not Stage.fit


class Proposer(Stage, ABC):
    """Finds the regions of a photo that may hold a logo."""

    kind = "proposer"

    @abstractmethod
    def propose(self, photo: Photo) -> Regions:
        """Return regions within the photo. Scores and labels are optional hints."""

    def score_maps(self, photo: Photo) -> Mapping[str, Array]:
        """Return named 2-D maps that span the photo, positive where a logo is likely."""
        return {}


class Feature(Stage, ABC):
    """Turns regions into vectors."""

    kind = "feature"

    @abstractmethod
    def describe(self, photo: Photo, regions: Regions) -> Floats:
        """Return (regions, D) values. There is at least one region."""

    def describe_text(self, texts: Sequence[str]) -> Floats | None:
        """Return (texts, D) values in the same space, if this feature can place text there."""
        return None

    def appearance(self, rows: Floats) -> Floats:
        """Return the columns that say what a region shows, by which unknown logos are grouped."""
        return rows


class Classifier(Plugin, ABC):
    """Names described regions."""

    kind = "classifier"
    needs_background: ClassVar[bool] = True
    """Whether training is refused when the photos yield no background region."""
    gives_log_odds: ClassVar[bool] = False
    """Whether scores are log-odds already. Training then corrects them only as far as held-back
    photos contradict them, and sets the threshold at an even chance."""

    @abstractmethod
    def fit(self, samples: Samples) -> None:
        """Learn the brands of `samples`, and to tell them from background."""

    @abstractmethod
    def classify(self, features: Floats, regions: Regions) -> Regions:
        """Return the regions labelled by brand, or `UNKNOWN`; see `Regions.named`.

        A score is any number that grows with confidence, at best the log-odds of being right:
        training maps it to a chance. Regions may be dropped, moved or named more than once.
        """


class OpenClassifier(Classifier):
    """A classifier that takes further brands without labelled photos."""

    @abstractmethod
    def add_brands(self, brands: Sequence[Brand], describer: Describer) -> None:
        """Learn brands from their names and artwork, adding to whatever is known of them.

        Compare names by `brand_key`. Raise `UsageError` if a brand offers nothing to learn from.
        """

    @abstractmethod
    def remove_brands(self, names: Sequence[str]) -> None:
        """Forget what was learned of these brands."""

    def focus(self, names: Sequence[str]) -> None:
        """Hear that only these brands will be reported; the others that it knows are rivals."""


@dataclass(frozen=True)
class Parts:
    """One proposer, one or more features, and one classifier."""

    proposer: Proposer
    features: tuple[Feature, ...]
    classifier: Classifier

    def __iter__(self) -> Iterator[Plugin]:
        return iter((self.proposer, *self.features, self.classifier))

    def describe(self, photo: Photo, regions: Regions) -> Floats:
        """Return the features' rows side by side; with no regions, an array of no size."""
        if not len(regions):
            return np.empty((0, 0), np.float32)
        rows = [feature.describe(photo, regions) for feature in self.features]
        return np.hstack(rows, dtype=np.float32)

    def describe_text(self, texts: Iterable[str]) -> Floats | None:
        """Return rows for texts, with zeros in the columns of features that cannot place text."""
        listed = list(texts)
        placed = [feature.describe_text(listed) for feature in self.features]
        if all(rows is None for rows in placed):
            return None
        blocks = [
            np.zeros((len(listed), _width(feature))) if rows is None else rows
            for feature, rows in zip(self.features, placed, strict=True)
        ]
        return np.hstack(blocks, dtype=np.float32)


def _width(feature: Feature) -> int:
    blank = Photo(np.zeros((64, 64, 3), np.uint8))
    return int(feature.describe(blank, Regions([[0, 0, 64, 64]])).shape[1])


@dataclass(frozen=True)
class Method:
    """A named default choice of plugins.

    Attributes:
        settings: Option values that suit the method, in place of the plugins' own defaults.
        model: A bundled model, for use without training.
        priority: The installed method with the highest is the default.
    """

    name: str
    summary: str
    proposer: str
    features: Sequence[str]
    classifier: str
    settings: Settings = field(default_factory=dict)
    model: Path | None = None
    priority: int = 0
