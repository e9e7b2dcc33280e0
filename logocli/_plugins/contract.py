"""The three kinds of plugin, and the method that names a choice of them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from logocli._base import BACKGROUND, Array, Features, Floats, Labels, Photo, Regions
from logocli._plugins.options import Options
from logocli._plugins.training_data import Brand, Describer, Samples, TrainingSet

if TYPE_CHECKING:
    from logocli._plugins.parts import Parts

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
    follows: ClassVar[tuple[str, ...]] = ()
    """Options of other plugins, as `plugin.option`. Setting one sets its own of that name too."""
    state_version: ClassVar[int] = 1
    """Raise this when the layout of `state` changes, and teach `migrate` the step."""
    learns_on: ClassVar[bool] = False
    """Whether `fit` adds to what was learned before, as `train --model` needs."""

    def __init__(self, options: Options | None = None) -> None:
        self.options = options or self.options_type()

    def objection(self, parts: "Parts") -> str | None:
        """Return why this plugin cannot work among `parts`, if so. No photo has been read yet."""
        return None

    def prepare(self) -> None:
        """Fetch or build what the workers will need. Runs in the main process, before them."""

    def fingerprint(self) -> str:
        """Return text that changes with whatever else bears on its output, such as its weights.

        The store already tells plugins apart by their options, state and code.
        """
        return ""

    def state(self) -> State:
        """Return all that was learned, as named arrays of numbers or of text."""
        return {}

    def restore(self, state: State) -> None:
        """Take back what `state` returned."""

    @classmethod
    def migrate(cls, state: State, version: int) -> State:
        """Return a stored state of this `version` in the layout of the next version."""
        return state

    @classmethod
    def rebuilt(cls, options: Options, state: State) -> Self:
        """Return a plugin with these options and, unless it is empty, this state."""
        plugin = cls(options)
        if state:
            plugin.restore(state)
        return plugin

    def copy(self) -> Self:
        return self.rebuilt(self.options, self.state())

    def __reduce__(self) -> tuple[Any, ...]:
        return self.rebuilt, (self.options, self.state())


class Stage(Plugin):
    """A plugin that looks at photos, and may learn from them."""

    cache_version: ClassVar[int | None] = None
    """Without one, any edit to the plugin's source voids what the store holds of its output. With
    one, only a new number does: raise it whenever the output changes."""

    def fit(self, data: TrainingSet) -> None:
        """Learn from photos. The output of a stage that leaves this alone is computed only once."""

    @property
    def learns(self) -> bool:
        return type(self).fit is not Stage.fit


class Proposer(Stage, ABC):
    """Finds the regions of a photo that may hold a logo."""

    kind = "proposer"
    gives_probabilities: ClassVar[bool] = False
    """Whether a score is the probability that the region is a logo. Otherwise it is only a hint."""

    @abstractmethod
    def propose(self, photo: Photo) -> Regions:
        """Return regions within the photo. Scores and labels are optional hints."""

    def score_maps(self, photo: Photo) -> Mapping[str, Array]:
        """Return named 2-D maps that span the photo, positive where a logo is likely."""
        return {}

    def add_brands(self, brands: Sequence[Brand]) -> None:
        """Hear of brands that are added without training, in case it can use their artwork."""

    def remove_brands(self, names: Sequence[str]) -> None:
        """Hear that these brands are removed from the model."""


class Feature(Stage, ABC):
    """Turns regions into vectors, or into several named blocks of numbers or text."""

    kind = "feature"
    blocks: ClassVar[tuple[str, ...]] = ()
    """The names of its blocks, if `describe` returns them by name. One array is named `name`."""
    gives_appearance: ClassVar[bool] = True
    """Whether it says what a region looks like, and so helps to group unknown logos."""

    @property
    def block_names(self) -> tuple[str, ...]:
        return self.blocks or (self.name,)

    def as_blocks(self, described: Array | Mapping[str, Array]) -> Features:
        """Return what `describe` or `describe_text` gave, by name."""
        return Features(described if isinstance(described, Mapping) else {self.name: described})

    @abstractmethod
    def describe(self, photo: Photo, regions: Regions) -> Array | Mapping[str, Array]:
        """Return (regions, D) values, or each of its `blocks`. There is at least one region."""

    def describe_text(self, texts: Sequence[str]) -> Array | Mapping[str, Array] | None:
        """Return (texts, D) values in the same space, or just the blocks that can place text."""
        return None

    def appearance(self, rows: Any) -> Floats:
        """Return the columns of what `describe` gave by which unknown logos are grouped."""
        return self.as_blocks(rows).joined()

    def descriptors(self, rows: Any) -> Floats:
        """Return vectors around the origin, which `search` compares by their cosine."""
        return self.appearance(rows)


class Classifier(Plugin, ABC):
    """Names described regions."""

    kind = "classifier"
    reads: ClassVar[tuple[str, ...]] = ()
    """The blocks that it needs. Its `features` are then `Features`; with none named, they are
    one (N, D) array of all the numeric blocks."""
    may_read: ClassVar[tuple[str, ...]] = ()
    """Further blocks, which it is given if a feature makes them."""
    gives_log_odds: ClassVar[bool] = False
    """Whether scores are log-odds already. Training then corrects them only as far as held-back
    photos contradict them, and sets the threshold at 0.5."""
    ignores_position: ClassVar[bool] = False
    """Whether its scores stay the same if all regions move sideways. The regions of several frames
    of a video are then classified in one call, side by side, which is quicker."""

    def remarks(self) -> list[str]:
        """Return what a user should be told before a run with its present brands."""
        return []

    def find_unboxed(self, samples: Samples) -> Labels:
        """Return, for each row, the brand whose clear logo it shows though nobody boxed that.

        Training reports those rows and leaves them out. For all others, return `BACKGROUND`.
        """
        return np.full(len(samples.labels), BACKGROUND)

    @abstractmethod
    def fit(self, samples: Samples) -> None:
        """Learn the brands of `samples`, and to tell them from background."""

    @abstractmethod
    def classify(self, features: Any, regions: Regions) -> Regions:
        """Return the regions labelled by brand, or `UNKNOWN`; see `Regions.named`.

        A score is any number that grows with confidence, at best the log-odds of being right:
        training maps it to a probability. Regions may be dropped, moved or named more than once.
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


@dataclass(frozen=True)
class Method:
    """A named default choice of plugins.

    Attributes:
        settings: Option values that suit the method, in place of the plugins' own defaults.
        model: A bundled model, for use without training.
        priority: The installed method with the highest is the default.
        further_proposers: Joined to `proposer`, wherever that one alone is asked for.
        train: Its own way to train, built from the steps of `Trainer`. The default, and the
            pattern to follow, is `train_with_validation`.
    """

    name: str
    summary: str
    proposer: str
    features: Sequence[str]
    classifier: str
    settings: Settings = field(default_factory=dict)
    model: Path | None = None
    priority: int = 0
    further_proposers: Sequence[str] = ()
    train: Callable[..., Any] | None = None

    @property
    def proposers(self) -> tuple[str, ...]:
        return self.proposer, *self.further_proposers
