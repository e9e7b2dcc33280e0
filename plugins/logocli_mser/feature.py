"""The `gradient` feature."""

import numpy as np

from logocli import Feature, Floats, Options, Photo, Regions, option


class GradientOptions(Options):
    signed: bool = option(False, "Tell light-on-dark from dark-on-light, as the paper does.")
    power: float = option(0.5, "The power that each value is raised to.", gt=0, le=1)
    faint: float = option(
        2.0, "The mean gradient, in grey levels, below which a region's values fade.", gt=0
    )


class GradientFeature(Feature):
    """A 400-value histogram of grey gradients: 5 by 5 blocks and 16 directions."""

    name = "gradient"
    cache_version = 1
    options_type = GradientOptions
    options: GradientOptions

    def describe(self, photo: Photo, regions: Regions) -> Floats:
        from logocli_mser.gradient_histogram import gradient_histograms, grey_pyramid

        options = self.options
        pyramid = photo.shared("grey pyramid", lambda: grey_pyramid(photo.pixels))
        values = gradient_histograms(pyramid, regions.boxes, options.signed) ** options.power
        # Dividing out the contrast would otherwise make flat noise look like a pattern.
        floor = values.shape[1] * (options.faint / 32) ** (2 * options.power)
        return values / np.sqrt(np.square(values).sum(axis=1, keepdims=True) + floor)
