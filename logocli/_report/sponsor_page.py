"""One sponsor's page. It has no script, and holds nothing that it does not show."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from logocli._base import to_xywh
from logocli._exposure.totals import (
    Appearance,
    covered_area,
    totals_by_file,
)
from logocli._formats.results.entries import PhotoResult
from logocli._formats.results.reader import Results
from logocli._formats.storage import Location
from logocli._report import pictures
from logocli._report.client_names import client_names
from logocli._report.figures import figures_of
from logocli._report.page import write_page
from logocli._report.rendering import Renderer, ReportImage, render_images
from logocli._report.request import Report, Request, unread_files

_BEST_PICTURES = 9
_MAX_SIDE = 960
_TICK_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)


def write_sponsor_page(request: Request, results: Results, root: Location, brand: str) -> Report:
    """`results` are corrected already, and `brand` is spelt as they have it."""
    info = {**results.info, "listed": True}
    listed = replace(results, brands=[*results.listed_brands, brand], info=info)
    figures = figures_of(listed, request.price)
    images, names = _best_images(results.photos, brand), client_names(results.photos)
    renderer = Renderer(root, request.scratch, "best", min(request.picture_size, _MAX_SIDE))
    rendered = render_images(renderer, images, request.pool)
    unread = unread_files(images, rendered, root)
    best = [
        _picture(image, names, (request.scratch / f"best-{image.index}.jpg").read_bytes())
        for image in images
        if image.index in rendered.indices
    ]
    write_page(
        request.output,
        request.job,
        "sponsor.html",
        title=request.title,
        brand=brand,
        figures=figures,
        price=request.price,
        stills=sum(photo.timestamp is None for photo in results.photos),
        videos=_videos(results.photos, names, brand) if results.is_timed else [],
        is_timed=results.is_timed,
        best=best,
        skipped=len({item.name for item in results.skipped}),
        corrected=request.corrected,
    )
    return Report(request.output, None, unread, request.corrected)


def _best_images(photos: Sequence[PhotoResult], brand: str) -> list[ReportImage]:
    """Return the pictures where the brand is largest and surest. Shots of a video take turns."""
    images = []
    for index, photo in enumerate(photos):
        logos = photo.detections[photo.detections.labels == brand]
        if len(logos):
            share = covered_area(logos.boxes) / (photo.width * photo.height)
            images.append(
                (-math.sqrt(share) * logos.scores.mean() ** 2, ReportImage(index, photo, logos))
            )
    counts: Counter[tuple[str, int | None]] = Counter()
    ranked = []
    for _, image in sorted(images, key=lambda pair: pair[0]):
        shot = image.result.name, image.result.shot
        counts[shot] += 1
        # A third frame of one shot shows nothing new.
        ranked += [(counts[shot], image)] * (counts[shot] <= 2)
    best = sorted(ranked, key=lambda pair: pair[0])[:_BEST_PICTURES]
    return sorted((image for _, image in best), key=lambda image: image.index)


def _picture(image: ReportImage, names: Mapping[str, str], jpeg: bytes) -> dict[str, Any]:
    return {
        "address": pictures.data_url(jpeg),
        "name": names[image.result.name],
        "timestamp": image.result.timestamp,
        "shape": image.size[0] / image.size[1],
        "boxes": (to_xywh(image.logos.boxes) / (image.size * 2)).tolist(),
    }


def _videos(
    photos: Sequence[PhotoResult], names: Mapping[str, str], brand: str
) -> list[dict[str, Any]]:
    frames = [photo for photo in photos if photo.timestamp is not None]
    lengths: dict[str, float] = defaultdict(float)
    for frame in frames:
        lengths[frame.name] = (frame.timestamp or 0) + (frame.duration or 0) or 1
    videos = []
    for name, totals in totals_by_file(frames):
        length = lengths[name]
        appearances: list[Appearance] = totals[brand].appearances if brand in totals else []
        step = next(
            (step for step in _TICK_STEPS if length / step <= 4), 3600 * math.ceil(length / 14400)
        )
        ticks = range(0, int(length) + 1, step)
        videos.append({"name": names[name], "length": length, "runs": appearances, "ticks": ticks})
    return videos
