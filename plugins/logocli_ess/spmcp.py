"""The `spmcp` feature (Feng et al., section 4.1). Its compiled parts are imported on first use."""

import numpy as np

from logocli import Feature, Floats, Options, Photo, Regions, option

_CHUNK = 64


class SpmcpOptions(Options):
    levels: int = option(3, "Levels of the pyramid over a region; 1 for none.", ge=1, le=4)
    colour: bool = option(True, "Join each patch's 38 colour values to its 128 of SIFT.")


class Spmcp(Feature):
    """Dense SIFT and colour proportions, pooled over a spatial pyramid."""

    name = "spmcp"
    cache_version = 1
    options_type = SpmcpOptions
    options: SpmcpOptions

    def describe(self, photo: Photo, regions: Regions) -> Floats:
        from logocli_ess.region_codes import pool_patches, region_patches

        chunks = np.split(regions.boxes, range(_CHUNK, len(regions), _CHUNK))
        patches = (region_patches(photo, boxes, self.options.colour) for boxes in chunks)
        return np.concatenate([pool_patches(chunk, self.options.levels) for chunk in patches])
