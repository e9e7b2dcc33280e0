"""What a review has taught: its confirmed pictures as labels, and a model for the next match."""

import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from logocli._base import UNKNOWN, Array, Photo, Pixels, Regions, UsageError
from logocli._batch.pool import Pool
from logocli._formats.labels.coco import write_coco
from logocli._formats.model_file import encode_model
from logocli._formats.outputs import publishing
from logocli._formats.results.entries import PhotoResult
from logocli._formats.storage import Location
from logocli._jobs.train import train
from logocli._pipeline.brand_names import brands_by_key, names_beside
from logocli._pipeline.model import Model
from logocli._plugins import Brand, OpenClassifier, Registry
from logocli._report.pictures import crop_box
from logocli._report.rendering import render_rows
from logocli._review.cards import Cards
from logocli._review.places import as_boxes
from logocli._store.database import open_store

_CROPS_A_BRAND = 3
_SURE = 0.9  # A logo that the model named with this score has nothing to teach it.
_MIN_SIDE = 8


def save_labels(cards: Cards, root: Location, output: Path) -> int:
    """Write the confirmed pictures as COCO labels, and return how many they are.

    Any other picture may hold a logo without a box, and would teach a model its own mistakes.
    """
    corrected = cards.verdicts.corrected(cards.corrections.results)
    photos = [corrected.photos[number] for number in sorted(cards.verdicts.confirmed)]
    if not (photos := photos + _unsampled_frames(cards)):
        raise UsageError("No picture is confirmed yet. Open one under Pictures, and confirm it.")
    # A brand whose every box was wrong is listed too, so that `eval` judges it.
    is_confirmed = np.isin(cards.verdicts.table.photo_numbers, list(cards.verdicts.confirmed))
    wrong = cards.verdicts.labels(np.flatnonzero(is_confirmed & cards.verdicts.is_wrong))
    brands = sorted({*wrong, *(label for x in photos for label in x.detections.labels.tolist())})
    with publishing(output) as temporary:
        write_coco(temporary, photos, brands, root)
    return len(photos)


def save_model(
    cards: Cards, root: Location, model: Model, output: Path, registry: Registry | None
) -> Model:
    """Write a model that knows what the review has added, with the review's names and threshold.

    One that can take artwork gets crops of the corrected logos. Any other is trained anew, by its
    method, on the confirmed pictures.
    """
    if isinstance(model.parts.classifier, OpenClassifier):
        model.prepare()
        with open_store() as store:
            taught = model.looking_for(_brands(cards, root), store)
        taught = _renamed(taught, cards).with_unknown(model.thresholds.get(UNKNOWN))
    else:
        with tempfile.TemporaryDirectory() as folder:
            save_labels(cards, root, labels := Path(folder, "labels.json"))
            taught = train(labels, method=model.method, registry=registry).model
    if (threshold := cards.verdicts.threshold) is not None:
        taught = replace(taught.with_threshold(threshold), default_threshold=threshold)
    with publishing(output) as temporary:
        temporary.write_bytes(encode_model(taught, registry or Registry.installed()))
    return taught


def _unsampled_frames(cards: Cards) -> list[PhotoResult]:
    """Return the confirmed frames that results of another `--fps` lack, as they were confirmed."""
    index, names = cards.corrections.matcher.pictures, cards.verdicts.brands
    frames = {}
    for action in cards.corrections.standing("marks"):
        for picture in action.confirms:
            if (name := index.name_of(picture)) and not index.photo_numbers(picture):
                marks = [mark for mark in action.marks if not mark.wrong]
                boxes = as_boxes([mark.moved_to or mark.path[0][1] for mark in marks])
                labels = [names.names[names.number(mark.brand, action.replaces)] for mark in marks]
                logos = Regions(boxes, labels=labels)
                frame = PhotoResult(name, *picture.size, logos, logos[:0], picture.timestamp)
                frames[frame.title] = frame
    return list(frames.values())


def _brands(cards: Cards, root: Location) -> list[Brand]:
    """Return the results' brands under their old names, and the review's, each with its crops."""
    verdicts, results = cards.verdicts, cards.corrections.results
    crops, _ = render_rows(verdicts.table, _lessons(cards), _artwork, root, Pool(1))
    artwork = defaultdict[int, list[Pixels]](list)
    for row, crop in sorted(crops.items()):
        artwork[int(verdicts.brand_numbers[row])].append(crop)
    numbers = {name: verdicts.brands.number(name) for name in results.brands}
    named = set(verdicts.brand_numbers[verdicts.is_marked & verdicts.is_counted].tolist())
    numbers |= {verdicts.brands.names[x]: x for x in sorted(named - set(numbers.values()))}
    return [
        Brand(name, artwork.pop(number, []), other_names=results.other_names.get(name, ()))
        for name, number in numbers.items()
        if name != UNKNOWN
    ]


def _renamed(model: Model, cards: Cards) -> Model:
    """Return a model that reports its brands under the review's names for them."""
    brands, found = cards.verdicts.brands, cards.corrections.results.brands
    thresholds, other_names = {}, defaultdict[str, list[str]](list)
    for old in model.brands:
        new = brands.names[brands.number(old)] if old in found else old
        thresholds[new] = model.thresholds[old]
        other_names[new] += names_beside(new, [old, *model.other_names.get(old, ())])
    brands_by_key(thresholds, other_names)  # Refuses a name that now stands for two brands.
    kept = {name: others for name, others in other_names.items() if others}
    return replace(model, thresholds=thresholds, other_names=kept)


def _lessons(cards: Cards) -> Array:
    """Return the largest box of each brand's longest cards that the model had missed or doubted."""
    verdicts, table = cards.verdicts, cards.verdicts.table
    names, numbers = table.vocabulary
    called = np.array([verdicts.brands.number(name) for name in names], int)[numbers]
    was_sure = (
        table.is_detection & (called == verdicts.brand_numbers) & (table.logos.scores >= _SURE)
    )
    is_lesson = verdicts.is_marked & verdicts.is_counted & ~was_sure
    is_lesson &= verdicts.brand_numbers != verdicts.brands.number(UNKNOWN)
    boxes, sizes = table.logos.boxes, table.photo_sizes[table.photo_numbers]
    is_lesson &= (np.minimum(boxes[:, 2:], sizes) - boxes[:, :2].clip(0)).min(axis=1) >= _MIN_SIDE
    is_whole: Array = np.all((boxes[:, :2] > 1) & (boxes[:, 2:] < sizes - 1), axis=1)
    chosen = defaultdict[int, list[int]](list)
    for key in cards.ranked(is_lesson):
        rows = np.flatnonzero(is_lesson & (cards.keys == key))
        best = int(rows[np.lexsort((table.areas[rows], is_whole[rows]))[-1]])
        chosen[int(verdicts.brand_numbers[best])].append(best)
    return np.array([row for rows in chosen.values() for row in rows[:_CROPS_A_BRAND]], int)


def _artwork(photo: Photo, logos: Regions) -> Sequence[Pixels]:
    crops = (crop_box(photo, box).pixels for box in logos.boxes)
    return [np.pad(crop, ((0, 0), (0, 0), (0, 1)), constant_values=255) for crop in crops]
