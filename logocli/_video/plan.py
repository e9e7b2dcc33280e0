"""What a scan finds in one segment of a video. Times are seconds from the video's start."""

from typing import NamedTuple

Box = tuple[int, int, int, int]


class Shot(NamedTuple):
    """Frames without a cut or a lost stretch between them."""

    start: float
    end: float


class Sample(NamedTuple):
    """A frame that gets an entry in the results. Samples of one `camera` show much the same."""

    timestamp: float
    shot: int
    camera: int


class Patch(NamedTuple):
    """A `box` of a sample that has changed, and where its top left `corner` goes in a mosaic."""

    sample: int
    box: Box
    corner: tuple[int, int]


class Look(NamedTuple):
    """One picture to search: a whole `sample`, or else a mosaic of `patches`."""

    sample: int | None = None
    patches: tuple[Patch, ...] = ()

    @property
    def samples(self) -> list[int]:
        return (
            sorted({patch.sample for patch in self.patches})
            if self.sample is None
            else [self.sample]
        )


class Plan(NamedTuple):
    """With `continues`, the first shot began in the segment before. `lost` cannot be decoded."""

    size: tuple[int, int]
    shots: list[Shot]
    continues: bool
    lost: list[Shot]
    samples: list[Sample]
    looks: list[Look]
