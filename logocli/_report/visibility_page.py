"""The page of `logocli report`. Its script computes the totals, as a review changes them."""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any
from urllib.parse import quote

import numpy as np

from logocli._base import TEXT, TRACK, UNKNOWN, box_areas, to_xywh
from logocli._exposure.totals import Totals, totals_by_brand
from logocli._formats.marks import Marks, PictureMarks
from logocli._formats.results.corrections import marks_by_photo, reviewed_logos
from logocli._formats.results.reader import Results
from logocli._formats.storage import shown
from logocli._report import pictures
from logocli._report.clustering import EDGE_EMBEDDER, Embedder, cluster_unknown, select_crops
from logocli._report.page import write_page
from logocli._report.picture_folder import move_pictures, remove_stale_pictures
from logocli._report.rendering import ReportImage, render_images
from logocli._report.request import Report, Request

_MAX_EMPTY_PHOTOS = 2000


def write_visibility_page(
    request: Request, results: Results, marks: Marks, get_embedder: Callable[[], Embedder]
) -> Report:
    """Write the page. `get_embedder` is called only if there are unknown logos to cluster."""
    images = [
        ReportImage(index, photo, reviewed_logos(photo))
        for index, photo in enumerate(results.photos)
    ]
    select_crops(images)
    embedder = (
        get_embedder() if sum(len(image.unknown_rows) for image in images) > 1 else EDGE_EMBEDDER
    )
    original_root = shown(results.root or request.root)
    by_photo = marks_by_photo(results.photos, marks)
    data = _page_data(images, str(results.root or request.root))
    rendered = render_images(
        request,
        _images_to_render(images, by_photo),
        prefix=data["id"],
        preview_side=request.picture_size,
        embed=embedder.embed,
    )
    data |= {
        "root": shown(request.root),
        "searched": original_root,
        "listed": results.listed_brands,
        "price": request.price,
        "isTimed": results.is_timed,
        "origins": [(photo.digest, photo.shot) for photo in results.photos],
        "tracks": [row for image in images for row in _tracks(image)],
        "pictured": sorted(rendered.indices),
        "groups": cluster_unknown(images, rendered, embedder.max_distance),
        "texts": [row for image in images for row in _unknown_texts(image)],
        "turned": [row for image in images for row in _turned_shares(image)],
        "skipped": [(item.name, item.reason) for item in results.skipped],
        "unread": [(item.name, item.reason) for item in rendered.unread],
        "cropColumns": pictures.CROP_COLUMNS,
    }
    files = sorted(request.scratch.glob("*.jpg"))
    if sum(file.stat().st_size for file in files) <= request.max_inline_bytes:
        folder = None
        inline = {file.name: pictures.data_url(file.read_bytes()) for file in files}
        data["pictures"] = {"inside": inline}
    else:
        folder = move_pictures(files, request.output)
        data["pictures"] = {"folder": quote(folder.name, errors="surrogateescape")}
    stills = sum(photo.timestamp is None for photo in results.photos)
    write_page(
        request.output,
        request.job,
        "visibility.html",
        title=request.title,
        stills=stills,
        frames=len(images) - stills,
        videos=len({photo.name for photo in results.photos if photo.timestamp is not None}),
        brands_sought=sum(brand != UNKNOWN for brand in results.brands),
        price=request.price,
        is_timed=results.is_timed,
        data=data,
        marks=_saved_marks(images, by_photo, marks, original_root),
    )
    remove_stale_pictures(request.output, keep={file.name for file in files} if folder else ())
    return Report(request.output, folder, rendered.unread, request.corrected)


def _saved_marks(
    images: Sequence[ReportImage], by_photo: Mapping[int, PictureMarks], marks: Marks, root: str
) -> dict[str, Any]:
    """Return the marks as JSON data, under this page's root and file names."""
    moved = [
        photo_marks.model_copy(update={"root": root, "name": images[index].result.name})
        for index, photo_marks in by_photo.items()
    ]
    renames = marks.renames and marks.renames.model_copy(update={"root": root})
    return Marks(pictures=moved, renames=renames).model_dump()


def _tracks(image: ReportImage) -> list[tuple[int, int, int, float, float]]:
    """Return (image index, row, track, start, end) for each logo of a frame, in seconds."""
    if image.result.timestamp is None:
        return []
    tracks = image.logos.column(TRACK, int).tolist()
    spans = image.result.spans(image.logos).tolist()
    return [(image.index, row, tracks[row], start, end) for row, (start, end) in enumerate(spans)]


def _turned_shares(image: ReportImage) -> list[tuple[int, int, float]]:
    """Return (image index, row, the share of its upright box that it fills) for turned logos."""
    rows = np.flatnonzero(image.logos.is_turned)
    shares = box_areas(image.logos.corners[rows]) / box_areas(image.logos.boxes[rows])
    return [
        (image.index, int(row), round(float(x), 5)) for row, x in zip(rows, shares, strict=True)
    ]


def _unknown_texts(image: ReportImage) -> list[tuple[int, int, str]]:
    texts = np.where(image.logos.labels == UNKNOWN, image.logos.column(TEXT), "").tolist()
    return [(image.index, row, text) for row, text in enumerate(texts) if text]


def _images_to_render(images: Sequence[ReportImage], marked: Iterable[int]) -> list[ReportImage]:
    """Return every image with logos or marks, and an even sample of the rest, to show misses."""
    empty = [image.index for image in images if not len(image.logos)]
    positions = np.linspace(0, len(empty) - 1, min(len(empty), _MAX_EMPTY_PHOTOS)).round()
    chosen = {empty[int(position)] for position in positions} | set(marked)
    return [image for image in images if len(image.logos) or image.index in chosen]


def _page_data(images: Sequence[ReportImage], original_root: str) -> dict[str, Any]:
    """Return the photos and logos as `scripts/data.js` reads them, with a hash of the results."""
    totals = totals_by_brand(image.result for image in images)
    present = {label for image in images for label in image.logos.labels.tolist()}
    brands = sorted(present, key=lambda brand: (-totals.get(brand, Totals()).share_sum, brand))
    brand_ids = {brand: number for number, brand in enumerate(brands)}

    def photo_row(image: ReportImage) -> list[Any]:
        photo = image.result
        boxes = to_xywh(image.logos.boxes.astype(float)).round(2).tolist()
        rows = zip(image.logos.labels.tolist(), image.logos.scores.tolist(), boxes, strict=True)
        logo_rows = [[brand_ids[label], round(score, 6), *box] for label, score, box in rows]
        metadata = [photo.name, photo.width, photo.height, photo.timestamp, photo.duration]
        return [*metadata, len(photo.detections), logo_rows]

    data = {"brands": brands, "photos": [photo_row(image) for image in images]}
    # The hash prefixes the picture files, and is the key of version 1 marks in browser storage.
    digest = hashlib.sha256(json.dumps([original_root, data]).encode()).hexdigest()[:12]
    return {"id": digest, **data}
