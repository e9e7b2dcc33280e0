"""Further abilities that a plugin may have. It need not inherit from them: the method is enough."""

from collections.abc import Mapping, Sequence
from typing import Protocol, runtime_checkable

from logocli._base import Array, Features, Photo, Regions


@runtime_checkable
class ProposesBatches(Protocol):
    """A proposer that gains from having several photos at once."""

    def propose_batch(self, photos: Sequence[Photo]) -> Sequence[Regions]:
        """Return what `propose` would give for each photo."""


@runtime_checkable
class DescribesBatches(Protocol):
    """A feature that gains from having several photos at once."""

    def describe_batch(
        self, photos: Sequence[Photo], regions: Sequence[Regions]
    ) -> Sequence[Array | Mapping[str, Array]]:
        """Return what `describe` would give for each photo and its regions."""


@runtime_checkable
class ProposesQuickly(Protocol):
    """A proposer with a cheaper way for a video, in which each logo gets many chances."""

    def propose_quickly(self, photo: Photo) -> Regions:
        """Return the likelier regions of one frame. It is called several times a second."""


@runtime_checkable
class DescribesQuickly(Protocol):
    """A feature that can skip work on the whole photo, when only a few regions are asked for."""

    def describe_quickly(self, photo: Photo, regions: Regions) -> Array | Mapping[str, Array]:
        """Return nearly what `describe` would, for the views of a video's tracks."""


@runtime_checkable
class RecognisesAssets(Protocol):
    """A feature that tells what logos are on. Its own blocks play no part in naming them."""

    def recognise_assets(self, features: Features, regions: Regions) -> Mapping[str, Array]:
        """Return each asset's (N,) probabilities, given all the blocks of N described regions.

        In a video, the regions have the columns `MOTION`, `TRAVEL` and `REPLACED` of their tracks.
        """


@runtime_checkable
class Focuses(Protocol):
    """An open classifier whose scores depend on which of its brands are asked for."""

    def focus(self, names: Sequence[str]) -> None:
        """Hear that only these brands will be reported; the others are distractors."""


@runtime_checkable
class HoldsPictures(Protocol):
    """A plugin whose state holds crops of the user's pictures. Users are told when it is saved."""

    def count_pictures(self) -> int:
        """Return the number of crops."""
