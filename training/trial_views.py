"""The training photos and shrunk copies of them, searched by heads that never saw their brands."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from deep_bench import Seen, look, parts_with
from halves import read_photos
from logocli._metrics.comparison import best_overlaps
from logocli._training.options import TrainingOptions
from logocli._training.views import make_views
from logocli_deep import METHOD
from logocli_deep.scoring.claims import same_place
from logocli_deep.backbones.embedding import split
from logocli_deep.scoring.record import among
from logocli_deep.vectors import logistic


class TrialView(Seen):
    """One photo, or a shrunk copy of one, and what its labels say of each region."""

    @property
    def looks(self) -> np.ndarray:
        return split(self.features)[0]

    @property
    def overlaps(self) -> np.ndarray:
        """Each region's best IoU with a true box."""
        return best_overlaps(self.regions, self.truth)

    @cached_property
    def on_a_logo(self) -> np.ndarray:
        together = same_place(np.vstack([self.regions.boxes, self.truth.boxes]))
        return together[: len(self.regions), len(self.regions) :].any(axis=1)

    @property
    def settled(self) -> np.ndarray:
        """The regions whose brand is known. Beside a labelled logo may be unlabelled ones."""
        return self.on_a_logo | (len(self.truth) == 0)

    def shows(self, brands: np.ndarray) -> np.ndarray:
        """Return (regions, brands). Only one brand is labelled in a photo."""
        return self.on_a_logo[:, None] & among(brands, self.truth.labels)


def read_views(data: Path, half_heads: Sequence[Path], backbone: str) -> list[TrialView]:
    """Return each half's views, as the other half's head sees them."""
    options, seen = TrainingOptions(**METHOD.settings["training"]), []
    for half, head in enumerate(reversed(half_heads)):
        labelled, plain = read_photos(data, half)
        options = options.model_copy(update={"most_scenes": 2 * len(labelled)})
        photos = make_views([*labelled, *plain], plain, options, 0)
        views = [view for photo in photos for view in photo.searched]
        seen += look(parts_with(head, backbone), views)
    return [TrialView(v.example, v.regions, v.features) for v in seen if len(v.regions)]


def fit_weights(clues: Sequence[np.ndarray], targets: Sequence[np.ndarray]) -> np.ndarray:
    """Return the logistic regression over all views' clues."""
    rows = np.vstack([part.reshape(-1, part.shape[-1]) for part in clues])
    wanted = np.concatenate([part.ravel() for part in targets])
    return logistic(rows, wanted, np.zeros(rows.shape[1]), 0.1)
