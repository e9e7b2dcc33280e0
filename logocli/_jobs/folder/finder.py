"""What a job does with each picture, and with the tracks of a video."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from logocli._base import Array, Photo
from logocli._formats.results.drafts import Drafts
from logocli._pipeline.model import Findings, Model
from logocli._store.store import Store
from logocli._video.sampling import Sampled
from logocli._video.segment import Segment


@dataclass(frozen=True)
class Tracking:
    """`model` proposes and describes a video's tracks, and `find` turns them into findings."""

    model: Model
    find: Callable[[Segment], Sampled]
    exhaustive: bool = False


@dataclass(frozen=True)
class Finder:
    """Without `tracking`, each sampled frame of a video is searched as a photo is.

    Attributes:
        find: Takes a photo, and the store to extract it through.
        maps: Gives the score maps to draw for a photo and its findings.
        stills: Whether to draw a video's sampled frames too.
    """

    find: Callable[[Photo, Store], Findings]
    tracking: Tracking | None = None
    maps: Callable[[Photo, Findings], Mapping[str, Array]] | None = None
    draw: Path | None = None
    crops: Path | None = None
    stills: bool = False

    def write_pictures(
        self, drafts: Drafts, photo: Photo, findings: Findings, time: float | None = None
    ) -> None:
        drafts.write(photo, findings.detections, time)
        for title, scores in self.maps(photo, findings).items() if self.maps else ():
            drafts.write_map(photo, title, scores, time)
