"""One sponsor's page. It has no script and no hidden data."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from logocli._base import to_xywh
from logocli._exposure.totals import covered_area, totals_by_file
from logocli._formats.results.entries import PhotoResult
from logocli._formats.results.reader import Results
from logocli._report import pictures
from logocli._report.figures import base_names, figures_of
from logocli._report.page import write_page
from logocli._report.rendering import ReportImage, images_with_detections, render_images
from logocli._report.request import Report, Request

_BEST_PICTURES = 9
_MAX_SIDE = 960
_TICK_STEPS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)


def write_sponsor_page(request: Request, results: Results, brand: str) -> Report:
    """Write the page. `results` must be corrected already, and `brand` spelt as in them."""
    info = {**results.info, "listed": True}
    listed = replace(results, brands=[*results.listed_brands, brand], info=info)
    figures = figures_of(listed, request.price)
    names = base_names(results.photos)
    images = _best_images(images_with_detections(results.photos, brand))
    rendered = render_images(request, images, "best", min(request.picture_size, _MAX_SIDE))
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
    return Report(request.output, None, rendered.unread, request.corrected)


def _best_images(images: Sequence[ReportImage]) -> list[ReportImage]:
    """Return the images with the largest, most confident logos. Each shot's best comes first."""

    def quality(image: ReportImage) -> float:
        share = covered_area(image.logos.boxes.tolist()) / math.prod(image.size)
        return math.sqrt(share) * image.logos.scores.mean() ** 2

    counts: Counter[tuple[str, int | None]] = Counter()
    ranked = []
    for image in sorted(images, key=quality, reverse=True):
        shot = image.result.name, image.result.shot
        counts[shot] += 1
        if counts[shot] <= 2:  # A third frame of one shot shows nothing new.
            ranked.append((counts[shot], image))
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
    # A video ends with its last frame, whose entry overwrites the others.
    lengths = {frame.name: (frame.timestamp or 0) + (frame.duration or 0) or 1 for frame in frames}
    videos = []
    for name, totals in totals_by_file(frames):
        length = lengths[name]
        appearances = totals[brand].appearances if brand in totals else []
        step = next(
            (step for step in _TICK_STEPS if length / step <= 4), 3600 * math.ceil(length / 14400)
        )
        ticks = range(0, int(length) + 1, step)
        videos.append({"name": names[name], "length": length, "runs": appearances, "ticks": ticks})
    return videos
