"""What a run over a folder came to."""

from dataclasses import dataclass, field
from pathlib import Path

from logocli._exposure.totals import Totals
from logocli._exposure.unlisted import Unlisted, nearest_name
from logocli._formats.results.entries import Entry, Skipped


@dataclass
class Summary:
    """The totals of a run. The detections themselves are in `output`.

    Attributes:
        model: Which model, or which proposer, ran.
        brands: The brands that were looked for.
        frames: The sampled frames of the `videos`, which are given by name.
        seconds: The length of the videos.
        regions: The detections, or the proposals.
        reused: The photos and frames that an earlier run had done.
        stored: The pictures of which the store held all that was needed.
        listed: The brands that were asked for, as opposed to all those of a bundled model.
        found: Totals for the brands that were found.
        unlisted: Totals for the unknown logos, by the `brand_key` of the text read in them.
        moved_aside: The new name of each output that a different job had written.
    """

    output: Path
    model: str
    brands: list[str]
    photos: int = 0
    videos: set[str] = field(default_factory=set)
    frames: int = 0
    seconds: float = 0.0
    regions: int = 0
    reused: int = 0
    found: dict[str, Totals] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)
    moved_aside: dict[Path, Path] = field(default_factory=dict)
    unlisted: dict[str, Unlisted] = field(default_factory=dict)
    stored: int = 0
    listed: list[str] = field(default_factory=list)

    def suggestion(self, text: str) -> str | None:
        """Return the `listed` brand that the text of an unknown logo may stand for."""
        return nearest_name(text, self.listed)

    def count(self, entry: Entry) -> None:
        if isinstance(entry, Skipped):
            self.skipped.append(entry)
            return
        self.regions += len(entry.detections)
        if entry.timestamp is None:
            self.photos += 1
        else:
            self.videos.add(entry.name)
            self.frames += 1
            self.seconds += entry.duration or 0
