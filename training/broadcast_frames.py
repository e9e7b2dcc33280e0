"""The frames of `unlabelled`, with the model-labelled boxes in `frame_labels.csv`.

The boxes are regions of the networks of logocli 0.2.0, and a vision-language model named each from
its crop. A box is a brand's logo, `unknown` for a logo that could not be named, `doubtful`, or a
`graphic`: a score bar, a caption or a watermark. Many of the smallest boards have no box.
"""

import csv
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import logocli
from logocli import Array, Photo, Regions

_LABELS = Path(__file__).with_name("frame_labels.csv")
_DOUBTFUL, _GRAPHIC = "doubtful", "graphic"
# Whole matches, so that the proposer has not learned the boards that the scorer is fitted on.
_HELD_OUT = {
    *(f"football-{number:02}.jpg" for number in (13, 14, 15, 32, 33, 34, 35)),
    *(f"tennis-{number:02}.jpg" for number in (1, 2, 3, 13)),
}


@dataclass(frozen=True)
class Frame:
    """`doubtful` and `graphics` are (N, 4) boxes."""

    path: Path
    logos: Regions
    doubtful: Array
    graphics: Array

    def load(self) -> Photo:
        return logocli.read_photo(self.path)


def unlabelled_frames(data: Path, held_out: bool) -> list[Frame]:
    """Return the frames that the proposer learns from, or those that are kept from it."""
    rows = defaultdict(list)
    with _LABELS.open(encoding="utf-8") as file:
        for name, *row in list(csv.reader(file))[1:]:
            rows[name].append(row)
    frames = []
    for name in sorted(name for name in rows if (name in _HELD_OUT) == held_out):
        table = np.array(rows[name])
        boxes, labels = table[:, :4].astype(np.float32), table[:, 4]
        is_logo = ~np.isin(labels, [_DOUBTFUL, _GRAPHIC])
        logos = Regions(boxes[is_logo], labels=labels[is_logo])
        others = boxes[labels == _DOUBTFUL], boxes[labels == _GRAPHIC]
        frames.append(Frame(data / "unlabelled" / name, logos, *others))
    return frames
