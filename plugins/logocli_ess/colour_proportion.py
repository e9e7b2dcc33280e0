"""The `color-proportion` feature (Feng et al., section 3)."""

import numpy as np

from logocli import Feature, Floats, Options, Photo, Regions, option
from logocli_ess.palette import COLOURS, nearest_colours

# A larger region is sampled on a grid of about this many pixels a side.
_SAMPLES = 128


class ColourProportionOptions(Options):
    root: bool = option(True, "Take square roots, which suits a linear classifier.")


class ColourProportion(Feature):
    """The share of a region that is nearest to each of 38 L*a*b* colours."""

    name = "color-proportion"
    cache_version = 1
    options_type = ColourProportionOptions
    options: ColourProportionOptions

    def describe(self, photo: Photo, regions: Regions) -> Floats:
        shares = np.empty((len(regions), COLOURS), np.float32)
        corners = np.hstack([np.floor(regions.boxes[:, :2]), np.ceil(regions.boxes[:, 2:])])
        for row, (left, top, right, bottom) in zip(shares, corners.astype(int), strict=True):
            y_step, x_step = (-(-side // _SAMPLES) for side in (bottom - top, right - left))
            colours = nearest_colours(photo.pixels[top:bottom:y_step, left:right:x_step])
            row[:] = np.bincount(colours.ravel(), minlength=COLOURS) / colours.size
        return np.sqrt(shares) if self.options.root else shares
