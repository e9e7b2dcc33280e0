"""Plain plugins that fill the places which the plugins under test leave open."""

import cv2
import numpy as np

from logocli._base import Floats, Photo, Regions
from logocli._plugins import Classifier, Feature, Proposer, Samples


class Tiles(Proposer):
    """Half-overlapping boxes, each a third of the photo a side."""

    name = "stand-in-tiles"

    def propose(self, photo: Photo) -> Regions:
        sixths = [(x, y, x + 2, y + 2) for x in range(5) for y in range(5)]
        return Regions(sixths).scaled((photo.width / 6, photo.height / 6))


class Thumbnail(Feature):
    """The region at 4 by 4 pixels."""

    name = "stand-in-thumbnail"

    def describe(self, photo: Photo, regions: Regions) -> Floats:
        crops = (
            photo.pixels[int(top) : int(bottom) + 1, int(left) : int(right) + 1]
            for left, top, right, bottom in regions.boxes
        )
        small = [cv2.resize(crop, (4, 4), interpolation=cv2.INTER_AREA).ravel() for crop in crops]
        return np.array(small, np.float32) / np.float32(255)


class Nothing(Classifier):
    """Names no region."""

    name = "stand-in-nothing"

    def fit(self, samples: Samples) -> None:
        pass

    def classify(self, features: Floats, regions: Regions) -> Regions:
        return Regions.empty()
