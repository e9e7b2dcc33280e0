"""Help from a photo's other regions: a logo that is read clearly vouches for its blurred twins."""

import numpy as np
import scipy

from logocli import Array
from logocli_deep.scoring.claims import Claims
from logocli_deep.scoring.clues import Clues
from logocli_deep.scoring.observations import Observations

_ALIKE = 0.7  # The cosine from which two crops are alike.


def support_clues(seen: Observations, found: Claims, recognised: Array) -> tuple[Clues, Array]:
    """Return (regions, brands) clues, and where the brand is likely to be elsewhere in the photo.

    Args:
        found: The log-odds that each region is a logo of each brand, judged alone.
        recognised: The part of those that is about the brand.
    """
    chances = scipy.special.expit(found.odds)
    cosines, apart = seen.embeddings @ seen.embeddings.T, ~seen.together
    kernels = [apart, apart * np.maximum(cosines - _ALIKE, 0) * 10]
    present, alike = best = np.zeros((len(kernels), *chances.shape), np.float32)
    for brand in np.flatnonzero(chances.max(axis=0, initial=0) > 0.5):
        best[:, :, brand] = [(kernel * chances[:, brand]).max(axis=1) for kernel in kernels]
    another = seen.in_another_word(found.brands)
    clues = {
        "present": present,
        "only_brand": present / max(np.sum(chances.max(axis=0, initial=0) > 0.5), 1),
        "alike": alike,
        "recognised": np.clip(recognised, -10, 0),
        "name_share": seen.shares_of(found.brands, -10),
        # Boards of one style are much alike to the networks, whatever they spell.
        "spells_another": another,
    }
    return clues, (present > 0.5) & (another < 0.7)
