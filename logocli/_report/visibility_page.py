"""The page of `logocli report`. Its script adds up the totals, since they follow the review."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from logocli._base.boxes import to_xywh
from logocli._base.errors import LogocliError
from logocli._base.names import UNKNOWN
from logocli._base.regions import TEXT, Regions
from logocli._batch.pool import Pool
from logocli._formats.results.entries import PhotoResult, Skipped
from logocli._formats.results.exposure import Totals, totals_by_brand
from logocli._formats.results.reader import Results
from logocli._formats.storage import Location, without_password
from logocli._report import pictures
from logocli._report.album import Camera, Shot, take_pictures
from logocli._report.likeness import Likeness, by_edges, choose_crops, group_alike
from logocli._report.page import write_page
from logocli._report.picture_store import picture_store

_LEAST_CANDIDATE = 0.05
_MOST_EMPTY_PHOTOS = 2000


@dataclass(frozen=True)
class Report:
    """A page that was written.

    Attributes:
        pictures: The folder that must stay beside the page; None if they are inside it.
        unread: Photos that are counted but not shown, since they could not be read again.
    """

    output: Path
    pictures: Path | None
    unread: list[Skipped]


@dataclass(frozen=True)
class PageOptions:
    title: str
    picture_size: int
    inside_bytes: float


def write_visibility_page(
    path: Path,
    results: Results,
    root: Location,
    options: PageOptions,
    find_likeness: Callable[[], Likeness],
    pool: Pool,
) -> Report:
    """Write the page. `find_likeness` is called only if there are unknown logos to group."""
    shots = [Shot(number, photo, _logos_of(photo)) for number, photo in enumerate(results.photos)]
    choose_crops(shots)
    likeness = find_likeness() if sum(len(shot.unknown) for shot in shots) > 1 else by_edges()
    data = _data(shots, str(results.root or root)) | {"root": without_password(root)}
    with picture_store(path) as store:
        camera = Camera(root, store.staging, data["id"], options.picture_size, likeness.describe)
        album = take_pictures(camera, _worth_picturing(shots), pool)
        faults = {shots[number].result.name: why for number, why in sorted(album.faults.items())}
        unread = [Skipped(name, reason) for name, reason in faults.items()]
        if unread and not album.pictured:
            raise LogocliError(
                f"No photo can be read in {data['root']} ({unread[0].name}: {unread[0].reason}). "
                "If they have moved, give their folder with --photos."
            )
        data |= {
            "pictured": sorted(album.pictured),
            "groups": group_alike(shots, album, likeness.distance),
            "texts": [
                (shot.number, *read) for shot in shots for read in _unknown_texts(shot.logos)
            ],
            "skipped": [(item.name, item.reason) for item in results.skipped],
            "unread": list(faults.items()),
            "cropColumns": pictures.CROP_COLUMNS,
            "pictures": store.place(options.inside_bytes),
        }
        stills = sum(photo.timestamp is None for photo in results.photos)
        write_page(
            path,
            "visibility.html",
            title=options.title,
            stills=stills,
            frames=len(shots) - stills,
            videos=len({photo.name for photo in results.photos if photo.timestamp is not None}),
            brands_sought=sum(brand != UNKNOWN for brand in results.brands),
            data=data,
        )
    return Report(path, store.folder, unread)


def _logos_of(photo: PhotoResult) -> Regions:
    likely = photo.candidates.scores >= _LEAST_CANDIDATE
    if not likely.any():
        return photo.detections
    return Regions.merge([photo.detections, photo.candidates[likely]])


def _unknown_texts(logos: Regions) -> list[tuple[int, str]]:
    texts = np.where(logos.labels == UNKNOWN, logos.column(TEXT), "").tolist()
    return [(row, text) for row, text in enumerate(texts) if text]


def _worth_picturing(shots: Sequence[Shot]) -> list[Shot]:
    """Return every shot with a logo, and an even spread of the rest, to review for misses."""
    empty = [shot.number for shot in shots if not len(shot.logos)]
    places = np.linspace(0, len(empty) - 1, min(len(empty), _MOST_EMPTY_PHOTOS)).round()
    chosen = {empty[int(place)] for place in places}
    return [shot for shot in shots if len(shot.logos) or shot.number in chosen]


def _data(shots: Sequence[Shot], searched: str) -> dict[str, Any]:
    """Return the photos and logos as `scripts/data.js` reads them, with a hash of the results."""
    totals = totals_by_brand(shot.result for shot in shots)
    present = {label for shot in shots for label in shot.logos.labels.tolist()}
    brands = sorted(present, key=lambda brand: (-totals.get(brand, Totals()).share_sum, brand))
    numbers = {brand: number for number, brand in enumerate(brands)}

    def photo_row(shot: Shot) -> list[Any]:
        photo, logos = shot.result, shot.logos
        boxes = to_xywh(logos.boxes.astype(float)).round(2).tolist()
        rows = zip(logos.labels.tolist(), logos.scores.tolist(), boxes, strict=True)
        listed = [[numbers[label], round(score, 6), *box] for label, score, box in rows]
        place = [photo.name, photo.width, photo.height, photo.timestamp, photo.duration]
        return [*place, len(photo.detections), listed]

    data = {"brands": brands, "photos": [photo_row(shot) for shot in shots]}
    # Marks are stored under the hash, so they return with the same results and with no others.
    digest = hashlib.sha256(json.dumps([searched, data]).encode()).hexdigest()[:12]
    return {"id": digest, **data}
