"""Brands that go by several names."""

from collections.abc import Iterable, Mapping, Sequence

from logocli._base import UsageError, brand_key

OtherNames = Mapping[str, Sequence[str]]
"""The further names of each brand that has any."""


def brands_by_key(brands: Iterable[str], other_names: OtherNames) -> dict[str, str]:
    """Return the brand that each name stands for, by `brand_key`. No name may stand for two."""
    owners = {brand_key(brand): brand for brand in brands}
    for brand, names in other_names.items():
        for name in names:
            if (owner := owners.setdefault(brand_key(name), brand)) != brand:
                raise UsageError(
                    f"'{name}' is a name of both '{owner}' and '{brand}'. Give it to just one."
                )
    return owners


def names_beside(brand: str, names: Iterable[str]) -> list[str]:
    """Return each of the names once, without the brand's own."""
    unique = {brand_key(brand): brand}
    for name in names:
        unique.setdefault(brand_key(name), name)
    return list(unique.values())[1:]
