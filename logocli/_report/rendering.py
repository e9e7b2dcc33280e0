"""Reading the photos of a results file again, to write a report's previews and crops."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from pathlib import Path

from logocli._base import Array, Floats, LogocliError, Photo, PhotoError, Regions
from logocli._batch.progress import progress_bar
from logocli._batch.worker import Failure
from logocli._formats.media.pages import split_page
from logocli._formats.results.entries import PhotoResult, Skipped, read_again
from logocli._formats.scratch import cannot_write
from logocli._formats.storage import Location, canonical_name, locate
from logocli._report.pictures import preview, sprite_sheet
from logocli._report.request import Request

Embed = Callable[[Photo, Regions], Floats]
"""Takes a photo and N boxes in it, and returns their (N, D) embeddings."""

_FRAMES_PER_BATCH = 24
_TIMEOUT_SECONDS = 600.0
# Up to this many images take less time than starting the workers.
_MAX_IN_PROCESS = 40


@dataclass(frozen=True)
class ReportImage:
    """One photo or frame in a report.

    Attributes:
        index: Its position in `Results.photos`.
        logos: The boxes that the report shows.
        unknown_rows: The rows of `logos` to embed, for clustering.
        background_boxes: Random (4,) boxes, which are embedded after those rows.
    """

    index: int
    result: PhotoResult
    logos: Regions
    unknown_rows: list[int] = field(default_factory=list)
    background_boxes: list[Array] = field(default_factory=list)

    @property
    def size(self) -> tuple[int, int]:
        return self.result.width, self.result.height


@dataclass
class Rendered:
    """The images that were rendered or failed, and their embeddings, by `ReportImage.index`."""

    indices: set[int] = field(default_factory=set)
    errors: dict[int, Skipped] = field(default_factory=dict)
    embeddings: dict[int, Floats] = field(default_factory=dict)

    @property
    def unread(self) -> list[Skipped]:
        """The errors, one for each file."""
        return list({error.name: error for _, error in sorted(self.errors.items())}.values())


def images_with_detections(photos: Iterable[PhotoResult], brand: str | None) -> list[ReportImage]:
    """Return the photos and frames that have detections, of `brand` alone if one is given."""
    images = (
        ReportImage(
            index,
            photo,
            photo.detections[photo.detections.labels == brand] if brand else photo.detections,
        )
        for index, photo in enumerate(photos)
    )
    return [image for image in images if len(image.logos)]


def render_images(
    request: Request,
    images: Sequence[ReportImage],
    prefix: str,
    preview_side: int | None = None,
    embed: Embed | None = None,
) -> Rendered:
    """Write each image's sprite sheet to `request.scratch`, as `PREFIX-INDEX-crops.jpg`.

    With `preview_side`, also write `PREFIX-INDEX.jpg`, at most that many pixels a side.
    Raises `LogocliError` if every image fails, since the photos have then probably moved.
    """
    render = partial(_render_batch, request.root, request.scratch / prefix, preview_side, embed)
    if len(images) > _MAX_IN_PROCESS:
        timed = ((batch, _TIMEOUT_SECONDS) for batch in _batches(images))
        done = request.pool.as_completed(render, timed)
    else:
        done = ((batch, render(batch)) for batch in _batches(images))
    rendered = Rendered()
    with request.pool, progress_bar("Picturing", len(images), request.pool.progress) as bar:
        for batch, part in done:
            if isinstance(part, Failure):
                error = Skipped(batch[0].result.name, part.reason)
                part = Rendered(errors={image.index: error for image in batch})
            rendered.indices |= part.indices
            rendered.errors |= part.errors
            rendered.embeddings |= part.embeddings
            bar.update(len(batch))
    if (unread := rendered.unread) and not rendered.indices:
        raise LogocliError(
            f"No photo can be read in {request.root} ({unread[0].name}: "
            f"{unread[0].reason}). If they have moved, give their folder with --photos."
        )
    return rendered


def _batches(images: Iterable[ReportImage]) -> Iterator[list[ReportImage]]:
    """Yield one photo at a time, or several frames of one video."""
    for (_, is_still), group in groupby(
        images, lambda image: (image.result.name, image.result.timestamp is None)
    ):
        members = list(group)
        step = 1 if is_still else _FRAMES_PER_BATCH
        yield from (members[start : start + step] for start in range(0, len(members), step))


def _render_batch(
    root: Location,
    prefix: Path,
    preview_side: int | None,
    embed: Embed | None,
    images: list[ReportImage],
) -> Rendered:
    rendered = Rendered()
    location = locate(root, images[0].result.name)
    try:
        photos = read_again([image.result for image in images], location)
        for image, photo in zip(images, photos, strict=True):
            if preview_side:
                _save(Path(f"{prefix}-{image.index}.jpg"), preview(photo, preview_side))
            if len(image.logos):
                sheet = sprite_sheet(photo, image.logos.boxes)
                _save(Path(f"{prefix}-{image.index}-crops.jpg"), sheet)
            if image.unknown_rows and embed:
                boxes = Regions([*image.logos.boxes[image.unknown_rows], *image.background_boxes])
                photo.source = canonical_name(split_page(location)[0])
                rendered.embeddings[image.index] = embed(photo, boxes.clipped(*image.size))
            rendered.indices.add(image.index)
    except PhotoError as error:
        rendered.errors = {
            image.index: Skipped(image.result.name, str(error))
            for image in images
            if image.index not in rendered.indices
        }
    return rendered


def _save(path: Path, jpeg: bytes) -> None:
    try:
        path.write_bytes(jpeg)
    except OSError as error:
        raise cannot_write(path, error) from None
