"""Applying a review's marks to results, as `_report/scripts/corrections.js` does in a page."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from logocli._base import Array, Regions, box_overlaps, brand_key, from_xywh
from logocli._formats.marks import Mark, Marks, PictureMarks
from logocli._formats.results.entries import PhotoResult
from logocli._formats.results.reader import Results

MIN_CANDIDATE_SCORE = 0.05
"""Weaker candidates are not put before a reviewer."""

_SAME_BRAND_IOU, _OTHER_BRAND_IOU, _SAME_BOX_IOU = 0.3, 0.5, 0.99


def marks_by_photo(photos: Sequence[PhotoResult], marks: Marks) -> dict[int, PictureMarks]:
    """Return the newest marks of each photo that has any, by its number.

    A photo is known by its content, or by its name where either side has no digest.
    """
    by_name, by_digest = defaultdict(list), defaultdict(list)
    present = {(photo.name, photo.digest) for photo in photos}
    for picture in marks.pictures:
        by_name[picture.name, picture.timestamp, picture.size].append(picture)
        if picture.digest and (picture.name, picture.digest) not in present:
            by_digest[picture.digest, picture.timestamp].append(picture)
    found = {}
    for number, photo in enumerate(photos):
        named = by_name.get((photo.name, photo.timestamp, (photo.width, photo.height)), [])
        matching = [
            picture
            for picture in named
            if not (picture.digest and photo.digest) or picture.digest == photo.digest
        ]
        if matching := matching + by_digest.get((photo.digest, photo.timestamp), []):
            found[number] = max(reversed(matching), key=lambda picture: picture.changed)
    return found


def corrected(results: Results, marks: Marks, min_score: float | None = None) -> Results:
    """Return the results with the marks and renames applied, and without candidates."""
    renames = {brand_key(old): new for old, new in (marks.renames.pairs if marks.renames else ())}
    names = {brand: renames.get(brand_key(brand), brand) for brand in results.brands}
    spellings = {brand_key(name): name for name in names.values()}
    by_photo = marks_by_photo(results.photos, marks)
    for mark in (mark for picture in by_photo.values() for mark in picture.logos if not mark.wrong):
        spellings.setdefault(brand_key(mark.brand), mark.brand)
    photos = [
        replace(
            photo,
            detections=_corrected_logos(photo, by_photo.get(number), names, spellings, min_score),
            candidates=Regions.empty(),
        )
        for number, photo in enumerate(results.photos)
    ]
    return replace(results, photos=photos, brands=list(spellings.values()))


def reviewed_logos(photo: PhotoResult) -> Regions:
    """Return the boxes shown to a reviewer: the detections, then the stronger candidates."""
    likely = photo.candidates.scores >= MIN_CANDIDATE_SCORE
    if not likely.any():
        return photo.detections
    return Regions.merge([photo.detections, photo.candidates[likely]])


def _corrected_logos(
    photo: PhotoResult,
    marks: PictureMarks | None,
    names: Mapping[str, str],
    spellings: Mapping[str, str],
    min_score: float | None,
) -> Regions:
    def renamed(logos: Regions) -> Regions:
        labels = [spellings[brand_key(names[label])] for label in logos.labels.tolist()]
        return Regions(logos.boxes, logos.scores, labels, logos.data)

    if marks is None:
        return renamed(photo.scoring(min_score))
    found = reviewed_logos(photo)
    detected = np.arange(len(found)) < len(photo.detections)
    matches = _match_marks(marks.logos, found, detected)
    keep = (detected if min_score is None else found.scores >= min_score) & (not marks.confirmed)
    keep[list(matches.values())] = False
    logos = [renamed(found[keep])]
    for number, mark in enumerate(marks.logos):
        if not mark.wrong:
            box = _corners([mark.box])
            origin = found[[matches[number]]] if number in matches else Regions(box, [1.0])
            logos.append(
                Regions(box, origin.scores, [spellings[brand_key(mark.brand)]], origin.data)
            )
    return Regions.merge(logos)


def _match_marks(marks: Sequence[Mark], found: Regions, detected: Array) -> dict[int, int]:
    """Match marks to rows of `found` greedily, and return {mark index: row}.

    Matching is by IoU, since the results may come from another model than the one reviewed.
    """
    keys = [brand_key(label) for label in found.labels.tolist()]
    pairs = []
    for number, mark in enumerate(marks):
        before, after = box_overlaps(_corners([mark.at or mark.box, mark.box]), found.boxes)
        called, brand = brand_key(mark.called or ""), brand_key(mark.brand)
        for row, iou in enumerate(np.maximum(before, after).tolist()):
            is_brand = keys[row] in (called, brand)
            if iou >= _SAME_BRAND_IOU if is_brand else iou >= _OTHER_BRAND_IOU and not mark.wrong:
                is_exact = keys[row] == called and before[row] > _SAME_BOX_IOU
                rank = 8 * is_exact + 4 * detected[row] + 2 * is_brand + iou
                pairs.append((-rank, number, row))
    matches: dict[int, int] = {}
    for _, number, row in sorted(pairs):
        if row not in matches.values():
            matches.setdefault(number, row)
    return matches


def _corners(boxes: Sequence[Sequence[float]]) -> Array:
    table = np.array(boxes, np.float32)
    table[:, 2:] = table[:, 2:].clip(min=0.01)
    return from_xywh(table)
