"""The `selective-search` proposer. Its compiled parts are imported on first use.

This is the single strategy of Uijlings et al. (2013): one colour space, one segmentation, and
all four similarities.
"""

import cv2
import numpy as np

from logocli import Options, Photo, Proposer, Regions, box_areas, option


class SelectiveSearchOptions(Options):
    size: int = option(500, "Shrink photos to this longest side.", tunable=True, ge=16, le=1200)
    scale: float = option(
        100, "Felzenszwalb's k: higher makes larger segments.", tunable=True, gt=0
    )
    min_area: int = option(100, "The fewest pixels in a first segment.", tunable=True, ge=20)
    min_side: int = option(16, "The smallest region: the root of its area.", tunable=True, ge=1)
    max_regions: int = option(700, "The most regions a photo.", tunable=True, ge=1)


class SelectiveSearch(Proposer):
    """Segments merged by colour, texture, size and fill, as in R-CNN."""

    name = "selective-search"
    cache_version = 1
    options_type = SelectiveSearchOptions
    options: SelectiveSearchOptions

    def propose(self, photo: Photo) -> Regions:
        from logocli_baselines.grouping import group_segments
        from logocli_baselines.segmentation import segment

        options = self.options
        pixels, factors = photo.shrunk(options.size)
        planes = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV_FULL), np.uint8)
        boxes = group_segments(planes, segment(planes, options.scale, options.min_area))[::-1]
        boxes = boxes[np.sort(np.unique(boxes, axis=0, return_index=True)[1])]
        # The last merges are the likeliest to be whole objects.
        regions = Regions(boxes, 1 - np.arange(len(boxes)) / len(boxes)).scaled(factors)
        regions = regions[box_areas(regions.boxes) >= options.min_side**2][: options.max_regions]
        return regions.clipped(photo.width, photo.height)
