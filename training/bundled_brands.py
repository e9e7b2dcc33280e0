"""The brands that the bundled models know by name."""

from pathlib import Path

import logocli


def bundled_brands() -> list[str]:
    return [brand.name for brand in logocli.read_brands(Path(__file__).with_name("brands.txt"))]
