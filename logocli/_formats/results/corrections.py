"""Putting a review's marks on results. `_report/scripts/corrections.js` does the same in a page."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from logocli._base import Array, Regions, box_overlaps, brand_key, from_xywh
from logocli._formats.marks import Mark, Marks, PictureMarks
from logocli._formats.results.entries import PhotoResult
from logocli._formats.results.reader import Results

LEAST_CANDIDATE = 0.05
"""Weaker candidates are not put before a reviewer."""

_SAME_BRAND, _OTHER_BRAND, _SAME_BOX = 0.3, 0.5, 0.99


def marks_by_photo(photos: Sequence[PhotoResult], marks: Marks) -> dict[int, PictureMarks]:
    """Return the newest marks of each photo that has any, by its number.

    A photo is known by its content, or by its name where either side has no digest.
    """
    by_name, by_digest = defaultdict(list), defaultdict(list)
    present = {(photo.name, photo.digest) for photo in photos}
    for own in marks.pictures:
        by_name[own.name, own.timestamp, own.size].append(own)
        if own.digest and (own.name, own.digest) not in present:
            by_digest[own.digest, own.timestamp].append(own)
    found = {}
    for number, photo in enumerate(photos):
        named = by_name.get((photo.name, photo.timestamp, (photo.width, photo.height)), [])
        same = [x for x in named if not (x.digest and photo.digest) or x.digest == photo.digest]
        if same := same + by_digest.get((photo.digest, photo.timestamp), []):
            found[number] = max(reversed(same), key=lambda own: own.changed)
    return found


def corrected(results: Results, marks: Marks, min_score: float | None = None) -> Results:
    """Return the results as the review has them, with no candidates left."""
    renames = {brand_key(old): new for old, new in (marks.renames.pairs if marks.renames else ())}
    names = {brand: renames.get(brand_key(brand), brand) for brand in results.brands}
    spellings = {brand_key(name): name for name in names.values()}
    by_photo = marks_by_photo(results.photos, marks)
    for mark in (mark for own in by_photo.values() for mark in own.logos if not mark.wrong):
        spellings.setdefault(brand_key(mark.brand), mark.brand)
    photos = [
        replace(
            photo,
            detections=_logos(photo, by_photo.get(number), names, spellings, min_score),
            candidates=Regions.empty(),
        )
        for number, photo in enumerate(results.photos)
    ]
    return replace(results, photos=photos, brands=list(spellings.values()))


def reviewed_logos(photo: PhotoResult) -> Regions:
    """Return the boxes that a reviewer meets: the detections, then the likelier candidates."""
    likely = photo.candidates.scores >= LEAST_CANDIDATE
    if not likely.any():
        return photo.detections
    return Regions.merge([photo.detections, photo.candidates[likely]])


def _logos(
    photo: PhotoResult,
    own: PictureMarks | None,
    names: Mapping[str, str],
    spellings: Mapping[str, str],
    min_score: float | None,
) -> Regions:
    def renamed(logos: Regions) -> Regions:
        labels = [spellings[brand_key(names[label])] for label in logos.labels.tolist()]
        return Regions(logos.boxes, logos.scores, labels, logos.data)

    if own is None:
        return renamed(photo.scoring(min_score))
    found = reviewed_logos(photo)
    detected = np.arange(len(found)) < len(photo.detections)
    claims = _claims(own.logos, found, detected)
    stays = (detected if min_score is None else found.scores >= min_score) & (not own.confirmed)
    stays[list(claims.values())] = False
    logos = [renamed(found[stays])]
    for number, mark in enumerate(own.logos):
        if not mark.wrong:
            box = _corners([mark.box])
            origin = found[[claims[number]]] if number in claims else Regions(box, [1.0])
            logos.append(
                Regions(box, origin.scores, [spellings[brand_key(mark.brand)]], origin.data)
            )
    return Regions.merge(logos)


def _claims(marks: Sequence[Mark], found: Regions, detected: Array) -> dict[int, int]:
    """Return the row of `found` that each mark is about. Another model may have moved it."""
    keys = [brand_key(label) for label in found.labels.tolist()]
    pairs = []
    for number, mark in enumerate(marks):
        before, after = box_overlaps(_corners([mark.at or mark.box, mark.box]), found.boxes)
        called, brand = brand_key(mark.called or ""), brand_key(mark.brand)
        for row, overlap in enumerate(np.maximum(before, after).tolist()):
            is_brand = keys[row] in (called, brand)
            if overlap >= _SAME_BRAND if is_brand else overlap >= _OTHER_BRAND and not mark.wrong:
                is_exact = keys[row] == called and before[row] > _SAME_BOX
                rank = 8 * is_exact + 4 * detected[row] + 2 * is_brand + overlap
                pairs.append((-rank, number, row))
    claims: dict[int, int] = {}
    for _, number, row in sorted(pairs):
        if row not in claims.values():
            claims.setdefault(number, row)
    return claims


def _corners(boxes: Sequence[Sequence[float]]) -> Array:
    table = np.array(boxes, np.float32)
    table[:, 2:] = table[:, 2:].clip(min=0.01)
    return from_xywh(table)
