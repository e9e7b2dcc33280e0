"""Pairing results with the truth: photos by path and brands by name."""

import difflib
import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from logocli._base.errors import LogocliError, UsageError, suggest
from logocli._base.names import UNKNOWN, brand_key
from logocli._formats.labels.dataset import Dataset
from logocli._formats.results import PhotoResult
from logocli._formats.results_reader import Results

_NEAR_MATCH = 0.84


def pair_photos(truth: Dataset, results: Results) -> list[PhotoResult | None]:
    """Return the result for each labelled photo, where there is one.

    Photos pair by their place on disk. If none does, one side has been moved or copied: then a
    result pairs with the one photo whose name is its own, or ends with it, or is the end of it.
    """
    pairs = _pair_by_place(truth, results)
    if not any(pairs):
        pairs = _pair_by_name([example.name for example in truth.examples], results.photos)
    if not any(pairs):
        sample = truth.examples[0].name if truth.examples else "nothing"
        other = results.photos[0].name if results.photos else "nothing"
        raise LogocliError(
            f"The ground truth and the results share no photo: one starts with {sample}, the "
            f"other with {other}. Run 'logocli detect' on the labelled folder."
        )
    for example, photo in zip(truth.examples, pairs, strict=True):
        if photo and (photo.width, photo.height) != (example.width, example.height):
            raise LogocliError(
                f"{example.name} is {example.width}x{example.height} in the ground truth but "
                f"{photo.width}x{photo.height} in the results. Detect on the labelled photos."
            )
    return pairs


def pair_brands(
    truth: Sequence[str], found: Sequence[str], aliases: Mapping[str, str]
) -> dict[str, str]:
    """Return the ground truth's name for each found brand that it has.

    An alias joins two names, in either order. One from a name to itself declares it distinct.
    """
    true_names = {brand_key(name): name for name in truth}
    found_keys = {brand_key(name) for name in found}
    settled: set[str] = set()
    for pair in aliases.items():
        first, second = keys = [brand_key(name) for name in pair]
        for key, name in zip(keys, pair, strict=True):
            if key not in true_names and key not in found_keys:
                hint = suggest(name, [*truth, *found])
                raise UsageError(f"The alias names '{name}', a brand on neither side. {hint}")
        settled.update(keys)
        if second in true_names:
            true_names[first] = true_names[second]
        elif first in true_names:
            true_names[second] = true_names[first]

    paired = {name: true_names[key] for name in found if (key := brand_key(name)) in true_names}
    _refuse_near_matches(
        (name for name in truth if name not in paired.values() and brand_key(name) not in settled),
        {key: name for name in found if (key := brand_key(name)) not in {*true_names, *settled}},
    )
    return paired


def _refuse_near_matches(lone_truth: Iterable[str], lone_found: dict[str, str]) -> None:
    lone_found.pop(UNKNOWN, None)
    for name in lone_truth:
        if near := difflib.get_close_matches(brand_key(name), lone_found, 1, _NEAR_MATCH):
            other = lone_found[near[0]]
            raise LogocliError(
                f"The ground truth has '{name}' and the results have '{other}'. If they are one "
                f'brand, add --alias "{name}={other}"; if not, --alias "{name}={name}".'
            )


def _pair_by_place(truth: Dataset, results: Results) -> list[PhotoResult | None]:
    if not isinstance(root := results.root, Path):
        return [None] * len(truth.examples)
    places = {_place(root / photo.name): photo for photo in results.photos}
    return [places.get(_place(path)) for path in truth.paths]


def _pair_by_name(names: Sequence[str], photos: Sequence[PhotoResult]) -> list[PhotoResult | None]:
    whole = {_endings(photo.name)[0]: index for index, photo in enumerate(photos)}
    longer = defaultdict(list)
    for index, photo in enumerate(photos):
        for ending in _endings(photo.name)[1:]:
            longer[ending].append(index)

    def choices(name: str) -> list[int]:
        own, *shorter = _endings(name)
        if own in whole:
            return [whole[own]]
        return longer.get(own) or [whole[ending] for ending in shorter if ending in whole][:1]

    chosen = [choices(name) for name in names]
    takers = Counter(index for indexes in chosen for index in indexes)
    for name, indexes in zip(names, chosen, strict=True):
        if len(indexes) > 1 or (indexes and takers[indexes[0]] > 1):
            raise LogocliError(
                f"Cannot tell which result belongs to {name}: several photos share its name. "
                "Run 'logocli detect' on the labelled folder itself."
            )
    return [photos[indexes[0]] if indexes else None for indexes in chosen]


def _place(path: Path) -> str:
    return unicodedata.normalize("NFC", os.path.realpath(path))


def _endings(name: str) -> list[str]:
    """Return `a/b/c`, `b/c` and `c`."""
    steps = unicodedata.normalize("NFC", name).split("/")
    return ["/".join(steps[start:]) for start in range(len(steps))]
