"""Pairing results with the truth: photos by path and brands by name."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
from rapidfuzz import fuzz, process

from logocli._base import UNKNOWN, LogocliError, UsageError, brand_key, suggest
from logocli._formats.labels.dataset import Dataset
from logocli._formats.media.reading import picture_title
from logocli._formats.results.entries import PhotoResult
from logocli._formats.results.reader import Results
from logocli._formats.storage import Location, locate
from logocli._pipeline.brand_names import OtherNames

_NEAR_MATCH = 84
_WORD_BREAK = re.compile(r"[\s_./&-]+|(?<=[a-z])(?=[A-Z])")
_MAX_WORDS = 6
_SAMPLED_PHOTOS = 5
# Mean absolute difference of thumbnails: 1 or 2 for a re-encoded photo, 10 or more for another.
_COPY_DISTANCE = 6


def pair_photos(truth: Dataset, results: Results) -> list[PhotoResult | None]:
    """Return the result for each labelled photo, or None.

    Photos are paired by resolved path. If no path matches, one side was moved or copied; they are
    then paired by name, where one name may be a path suffix of the other.
    """
    pairs = _pair_by_path(truth, results)
    if not any(pairs):
        pairs = _pair_by_name([example.name for example in truth.examples], results.photos)
        if _are_other_photos(truth, results, pairs):
            raise LogocliError(
                f"The results are for the photos in {results.root}, which only share their names "
                "with the labelled ones. Run 'logocli detect' on the labelled folder."
            )
    if not any(pairs):
        sample = truth.examples[0].name if truth.examples else "nothing"
        other = results.photos[0].title if results.photos else "nothing"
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
    truth: Sequence[str], found: Sequence[str], aliases: Mapping[str, str], other_names: OtherNames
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

    for name in found:
        keys = [key for key in map(brand_key, other_names.get(name, ())) if key in true_names]
        if keys and brand_key(name) not in true_names:
            true_names[brand_key(name)] = true_names[keys[0]]
    paired = {name: true_names[key] for name in found if (key := brand_key(name)) in true_names}
    taken = set(paired.values())
    done = {*true_names, *settled}
    _refuse_near_matches(
        (name for name in truth if name not in taken and brand_key(name) not in settled),
        {key: name for name in found if (key := brand_key(name)) not in done},
    )
    return paired


def likely_aliases(unpaired_truth: Iterable[str], unpaired_found: Iterable[str]) -> dict[str, str]:
    """Return the pairs of unpaired names of which one is a short form of the other."""
    found = {brand_key(name): name for name in unpaired_found}
    shortened = {form: name for name in found.values() for form in _short_forms(name)}
    pairs = {}
    for name in unpaired_truth:
        shorter = (found[form] for form in _short_forms(name) if form in found)
        if other := shortened.get(brand_key(name)) or next(shorter, None):
            pairs[name] = other
    return pairs


def _short_forms(name: str) -> list[str]:
    """Return the `brand_key` of each run of a name's words, and of its initials."""
    words = [brand_key(word) for word in _WORD_BREAK.split(name) if word][:_MAX_WORDS]
    runs = ("".join(words[start:end]) for start, end in combinations(range(len(words) + 1), 2))
    forms = [run for run in runs if len(run) > 2]
    return [*forms, "".join(word[:1] for word in words)] if len(words) > 1 else []


def _refuse_near_matches(unpaired_truth: Iterable[str], unpaired_found: dict[str, str]) -> None:
    unpaired_found.pop(UNKNOWN, None)
    keys = list(unpaired_found)
    for name in unpaired_truth:
        if near := process.extractOne(
            brand_key(name), keys, scorer=fuzz.ratio, score_cutoff=_NEAR_MATCH
        ):
            other = unpaired_found[near[0]]
            raise LogocliError(
                f"The ground truth has '{name}' and the results have '{other}'. If they are one "
                f'brand, add --alias "{name}={other}"; if not, --alias "{name}={name}".'
            )


def _pair_by_path(truth: Dataset, results: Results) -> list[PhotoResult | None]:
    if (root := results.root) is None:
        return [None] * len(truth.examples)
    real_folder = cache(os.path.realpath)

    def resolve_folder(location: Location) -> str:
        folder, name = os.path.split(location)
        return str(location) if isinstance(location, str) else f"{real_folder(folder)}/{name}"

    pairs: list[PhotoResult | None] = [None] * len(truth.examples)
    times = truth.timestamps or [None] * len(pairs)
    # Resolving every file's symlink is slow, so try resolving only the folders first.
    for resolve in resolve_folder, os.path.realpath:
        known = {
            _nfc(picture_title(resolve(locate(root, photo.name)), photo.timestamp)): photo
            for photo in results.photos
        }
        pairs = [
            pair or known.get(_nfc(picture_title(resolve(path), time)))
            for pair, path, time in zip(pairs, truth.paths, times, strict=True)
        ]
        if all(pairs):
            break
    return pairs


def _are_other_photos(
    truth: Dataset, results: Results, pairs: Sequence[PhotoResult | None]
) -> bool:
    """True if the pairs share only their names, judged by the thumbnails of a few of them."""
    paired = [
        (example, photo) for example, photo in zip(truth.examples, pairs, strict=True) if photo
    ]
    distances = []
    for example, photo in paired[:: len(paired) // _SAMPLED_PHOTOS + 1]:
        with suppress(LogocliError):
            searched = results.picture(replace(photo, digest=""))
            first, second = (image.resized(16, 16) for image in (searched, example.load()))
            distances.append(np.abs(first.astype(int) - second).mean())
    return bool(distances) and np.median(distances) > _COPY_DISTANCE


def _pair_by_name(names: Sequence[str], photos: Sequence[PhotoResult]) -> list[PhotoResult | None]:
    by_full_name = {_suffixes(photo.title)[0]: index for index, photo in enumerate(photos)}
    by_suffix = defaultdict(list)
    for index, photo in enumerate(photos):
        for suffix in _suffixes(photo.title)[1:]:
            by_suffix[suffix].append(index)

    def choices(name: str) -> list[int]:
        full_name, *shorter = _suffixes(name)
        if full_name in by_full_name:
            return [by_full_name[full_name]]
        return (
            by_suffix.get(full_name)
            or [by_full_name[suffix] for suffix in shorter if suffix in by_full_name][:1]
        )

    chosen = [choices(name) for name in names]
    uses = Counter(index for indexes in chosen for index in indexes)
    for name, indexes in zip(names, chosen, strict=True):
        if len(indexes) > 1 or (indexes and uses[indexes[0]] > 1):
            raise LogocliError(
                f"Cannot tell which result belongs to {name}: several photos share its name. "
                "Run 'logocli detect' on the labelled folder itself."
            )
    return [photos[indexes[0]] if indexes else None for indexes in chosen]


def _nfc(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _suffixes(name: str) -> list[str]:
    """Return `a/b/c`, `b/c` and `c`."""
    steps = _nfc(name).split("/")
    return ["/".join(steps[start:]) for start in range(len(steps))]
