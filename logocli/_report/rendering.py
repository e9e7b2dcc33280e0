"""Reading the photos of a results file again, to make the pictures of its page."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from logocli._base import Array, Floats, Photo, PhotoError, Regions
from logocli._batch.pool import Pool
from logocli._batch.progress import progress_bar
from logocli._batch.worker import Failure
from logocli._formats.media.pages import split_page
from logocli._formats.results.entries import PhotoResult, read_again
from logocli._formats.scratch import cannot_write
from logocli._formats.storage import Location, canonical_name, locate
from logocli._report.pictures import preview, sprite_sheet

Embed = Callable[[Photo, Regions], Floats]
"""Takes a photo and boxes in it, and gives a row for each box."""

_FRAMES_PER_BATCH = 24
_TIMEOUT_SECONDS = 600.0
# So few are done before workers would have started.
_MAX_IN_PROCESS = 40


@dataclass(frozen=True)
class ReportImage:
    """One photo or frame to picture.

    Attributes:
        logos: The boxes that the page holds: the detections, then the likelier candidates.
        unknown: Which of them to describe, for grouping.
        plain: Boxes around nothing special, to describe after those.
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
    """What came of the shots, by their numbers."""

    indices: set[int] = field(default_factory=set)
    errors: dict[int, str] = field(default_factory=dict)
    embeddings: dict[int, Floats] = field(default_factory=dict)


@dataclass(frozen=True)
class Renderer:
    """Writes `PREFIX-N-crops.jpg` for each shot and, given its `longest` side, `PREFIX-N.jpg`."""

    root: Location
    folder: Path
    prefix: str
    preview_side: int | None
    embed: Embed | None = None

    def __call__(self, images: Sequence[ReportImage]) -> Rendered:
        """Picture one photo, or some frames of one video."""
        rendered = Rendered()
        try:
            for image, photo in zip(images, self._read(images), strict=True):
                self._render(image, photo, rendered)
        except PhotoError as error:
            rendered.errors = {
                image.index: str(error) for image in images if image.index not in rendered.indices
            }
        return rendered

    def _read(self, images: Sequence[ReportImage]) -> Iterable[Photo]:
        return read_again(
            [image.result for image in images], locate(self.root, images[0].result.name)
        )

    def _render(self, image: ReportImage, photo: Photo, rendered: Rendered) -> None:
        stem = f"{self.prefix}-{image.index}"
        if self.preview_side:
            self._save(f"{stem}.jpg", preview(photo, self.preview_side))
        if len(image.logos):
            self._save(f"{stem}-crops.jpg", sprite_sheet(photo, image.logos.boxes))
        if image.unknown_rows and self.embed:
            boxes = Regions(
                [*image.logos.boxes[image.unknown_rows], *image.background_boxes]
            ).clipped(*image.size)
            file, _ = split_page(locate(self.root, image.result.name))
            photo.source = canonical_name(file)
            rendered.embeddings[image.index] = self.embed(photo, boxes)
        rendered.indices.add(image.index)

    def _save(self, name: str, jpeg: bytes) -> None:
        try:
            (self.folder / name).write_bytes(jpeg)
        except OSError as error:
            raise cannot_write(self.folder / name, error) from None


def render_images(renderer: Renderer, images: Sequence[ReportImage], pool: Pool) -> Rendered:
    rendered = Rendered()
    if len(images) <= _MAX_IN_PROCESS:
        done: Iterable[tuple[Sequence[ReportImage], Rendered | Failure]]
        done = ((batch, renderer(batch)) for batch in _batches(images))
    else:
        done = pool.as_completed(
            renderer, ((batch, _TIMEOUT_SECONDS) for batch in _batches(images))
        )
    with pool, progress_bar("Picturing", len(images), pool.progress) as bar:
        for batch, part in done:
            if isinstance(part, Failure):
                part = Rendered(errors={image.index: part.reason for image in batch})
            rendered.indices |= part.indices
            rendered.errors |= part.errors
            rendered.embeddings |= part.embeddings
            bar.update(len(batch))
    return rendered


def _batches(images: Iterable[ReportImage]) -> Iterator[list[ReportImage]]:
    for (_, is_still), group in groupby(
        images, lambda image: (image.result.name, image.result.timestamp is None)
    ):
        members, step = list(group), 1 if is_still else _FRAMES_PER_BATCH
        yield from (members[start : start + step] for start in range(0, len(members), step))
