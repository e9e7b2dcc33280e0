"""The kinds of evidence that a region shows a brand."""

from logocli_deep.scoring.evidence.base import Evidence
from logocli_deep.scoring.evidence.by_artwork import Artworks
from logocli_deep.scoring.evidence.by_name import Names
from logocli_deep.scoring.evidence.by_text import Spellings

KINDS: list[type[Evidence]] = [Names, Spellings, Artworks]
"""Those that need no training. What each training teaches is one `Examples` beside them."""
