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
from logocli._report.pictures import crop_sheet, preview

Describe = Callable[[Photo, Regions], Floats]
"""Takes a photo and boxes in it, and gives a row for each box."""

_FRAMES_AT_ONCE = 24
_MOST_SECONDS = 600.0
# So few are done before workers would have started.
_FEW_PICTURES = 40


@dataclass(frozen=True)
class Shot:
    """One photo or frame to picture.

    Attributes:
        logos: The boxes that the page holds: the detections, then the likelier candidates.
        unknown: Which of them to describe, for grouping.
        plain: Boxes around nothing special, to describe after those.
    """

    number: int
    result: PhotoResult
    logos: Regions
    unknown: list[int] = field(default_factory=list)
    plain: list[Array] = field(default_factory=list)

    @property
    def size(self) -> tuple[int, int]:
        return self.result.width, self.result.height


@dataclass
class Album:
    """What came of the shots, by their numbers."""

    pictured: set[int] = field(default_factory=set)
    faults: dict[int, str] = field(default_factory=dict)
    rows: dict[int, Floats] = field(default_factory=dict)


@dataclass(frozen=True)
class Camera:
    """Writes `PREFIX-N-crops.jpg` for each shot and, given its `longest` side, `PREFIX-N.jpg`."""

    root: Location
    folder: Path
    prefix: str
    longest: int | None
    describe: Describe | None = None

    def __call__(self, shots: Sequence[Shot]) -> Album:
        """Picture one photo, or some frames of one video."""
        album = Album()
        try:
            for shot, photo in zip(shots, self._read(shots), strict=True):
                self._take(shot, photo, album)
        except PhotoError as error:
            album.faults = {s.number: str(error) for s in shots if s.number not in album.pictured}
        return album

    def _read(self, shots: Sequence[Shot]) -> Iterable[Photo]:
        return read_again([shot.result for shot in shots], locate(self.root, shots[0].result.name))

    def _take(self, shot: Shot, photo: Photo, album: Album) -> None:
        stem = f"{self.prefix}-{shot.number}"
        if self.longest:
            self._save(f"{stem}.jpg", preview(photo, self.longest))
        if len(shot.logos):
            self._save(f"{stem}-crops.jpg", crop_sheet(photo, shot.logos.boxes))
        if shot.unknown and self.describe:
            boxes = Regions([*shot.logos.boxes[shot.unknown], *shot.plain]).clipped(*shot.size)
            file, _ = split_page(locate(self.root, shot.result.name))
            photo.source = canonical_name(file)
            album.rows[shot.number] = self.describe(photo, boxes)
        album.pictured.add(shot.number)

    def _save(self, name: str, jpeg: bytes) -> None:
        try:
            (self.folder / name).write_bytes(jpeg)
        except OSError as error:
            raise cannot_write(self.folder / name, error) from None


def take_pictures(camera: Camera, shots: Sequence[Shot], pool: Pool) -> Album:
    album = Album()
    if len(shots) <= _FEW_PICTURES:
        done: Iterable[tuple[Sequence[Shot], Album | Failure]]
        done = ((batch, camera(batch)) for batch in _batches(shots))
    else:
        done = pool.as_completed(camera, ((batch, _MOST_SECONDS) for batch in _batches(shots)))
    with pool, progress_bar("Picturing", len(shots), pool.progress) as bar:
        for batch, part in done:
            if isinstance(part, Failure):
                part = Album(faults={shot.number: part.reason for shot in batch})
            album.pictured |= part.pictured
            album.faults |= part.faults
            album.rows |= part.rows
            bar.update(len(batch))
    return album


def _batches(shots: Iterable[Shot]) -> Iterator[list[Shot]]:
    for (_, is_still), group in groupby(
        shots, lambda shot: (shot.result.name, shot.result.timestamp is None)
    ):
        listed, step = list(group), 1 if is_still else _FRAMES_AT_ONCE
        yield from (listed[start : start + step] for start in range(0, len(listed), step))
