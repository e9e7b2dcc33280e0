"""The `mser` proposer: section 2.1 of Aoki et al."""

from typing import Literal

import numpy as np

from logocli import Array, Options, Photo, Proposer, Regions, nms, option
from logocli_mser.salience import Salience
from logocli_mser.stable_regions import histograms, make_detector, planes_of, smooth


class MserOptions(Options):
    planes: Literal["rgb", "grey"] = option(
        "rgb", "Search each colour plane, or the grey photo alone.", tunable=True
    )
    merge: Literal["near", "anywhere", "none"] = option(
        "near", "Merge alike regions that lie near, anywhere as in the paper, or not.", tunable=True
    )
    size: int = option(800, "Shrink photos to this longest side.", tunable=True, ge=64, le=4096)
    smoothing: int = option(5, "The bilateral filter's diameter.", tunable=True, ge=1, le=25)
    delta: int = option(4, "Grey levels that a region is stable over.", tunable=True, ge=1, le=64)
    min_area: int = option(20, "The fewest pixels in a stable region.", tunable=True, ge=1)
    max_share: float = option(
        0.4, "The largest stable region, as a share of the photo.", tunable=True, gt=0, le=1
    )
    max_variation: float = option(
        0.5, "How much a stable region may grow over `delta` levels.", tunable=True, gt=0
    )
    min_side: int = option(16, "The smallest region: the root of its area.", tunable=True, ge=1)
    max_regions: int = option(700, "The most regions a photo.", tunable=True, ge=1, le=20_000)


_MSER_NMS_IOU = 0.85
_PROPOSAL_NMS_IOU = 0.8
_MAX_MSERS = 1000
_MAX_ASPECT = 8


class MserProposer(Proposer):
    """Maximally stable regions of each colour plane, merged by histogram intersection."""

    name = "mser"
    cache_version = 1
    options_type = MserOptions
    options: MserOptions

    def propose(self, photo: Photo) -> Regions:
        options = self.options
        pixels, factors = photo.shrunk(options.size)
        if min(pixels.shape[:2]) < 3:
            return Regions.empty()
        smoothed = smooth(pixels, options.smoothing)
        salience = Salience(smoothed)
        planes = planes_of(smoothed, options.planes == "grey")
        boxes = np.vstack([self._search(plane, salience) for plane in planes])
        sides = boxes[:, 2:] - boxes[:, :2]
        plausible = (sides.prod(axis=1) >= options.min_side**2) & (
            sides.max(axis=1) <= _MAX_ASPECT * sides.min(axis=1)
        )
        ranked = Regions(boxes, salience(boxes))[plausible].best_first()
        kept = ranked[nms(ranked.boxes, _PROPOSAL_NMS_IOU, options.max_regions)]
        return kept.scaled(factors).clipped(photo.width, photo.height)

    def _search(self, plane: Array, salience: Salience) -> Array:
        from logocli_mser.merging import merge_regions

        options = self.options
        largest = round(options.max_share * plane.size)
        detector = make_detector(options.delta, options.min_area, largest, options.max_variation)
        points, rectangles = detector.detectRegions(plane)
        boxes = np.array(rectangles, np.float32).reshape(-1, 4)
        boxes[:, 2:] += boxes[:, :2]
        order = np.argsort(-salience(boxes), kind="stable")
        kept = order[nms(boxes[order], _MSER_NMS_IOU, _MAX_MSERS)]
        if options.merge == "none" or len(kept) < 2:
            return boxes[kept]
        msers = [points[index] for index in kept]
        sizes = np.fromiter(map(len, msers), np.float32, len(msers))
        merged = merge_regions(
            boxes[kept], histograms(plane, msers), sizes, options.merge == "near"
        )
        return np.vstack([boxes[kept], merged])
