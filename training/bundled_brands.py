"""The brands that the bundled models know by name."""

from functools import cache
from pathlib import Path

import logocli


def bundled_brands() -> list[str]:
    return [brand.name for brand in logocli.read_brands(Path(__file__).with_name("brands.txt"))]


def usual_spelling(label: str) -> str:
    """Return a data set's label as people write the brand: `Stella Artois` for `stellaartois`."""
    return _spellings().get(logocli.brand_key(label), label.title() if label.islower() else label)


@cache
def _spellings() -> dict[str, str]:
    return {logocli.brand_key(name): name for name in bundled_brands()} | {"guiness": "Guinness"}
