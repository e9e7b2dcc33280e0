"""A quick, exact method for testing the core: logos are coloured rectangles on a grey ground."""

import cv2
import numpy as np

import logocli


class Blobs(logocli.Proposer):
    """Boxes around whatever is coloured, and one in the corner."""

    class Options(logocli.Options):
        least_area: int = logocli.option(20, "The fewest pixels in a blob.", tunable=True, ge=1)

    name = "blobs"
    options_type = Options

    def propose(self, photo):
        coloured = (np.ptp(photo.pixels, axis=2) > 60).astype(np.uint8)
        stats = cv2.connectedComponentsWithStats(coloured)[2][1:]
        boxes = [(x, y, x + w, y + h) for x, y, w, h, n in stats if n >= self.options.least_area]
        return logocli.Regions([*boxes, (0, 0, 1, 1)])


class MeanColour(logocli.Feature):
    """The mean colour, less its brightness."""

    class Options(logocli.Options):
        gain: float = logocli.option(1.0, "Multiplies the values.")

    name = "mean-colour"
    options_type = Options

    def describe(self, photo, regions):
        corners = np.hstack([np.floor(regions.boxes[:, :2]), np.ceil(regions.boxes[:, 2:])])
        crops = [photo.pixels[y0:y1, x0:x1] for x0, y0, x1, y1 in corners.astype(int)]
        means = np.array([crop.mean(axis=(0, 1)) for crop in crops], np.float32) / 255
        return self.options.gain * (means - means.mean(axis=1, keepdims=True))


class NearestMean(logocli.Classifier):
    """The brand whose mean is nearest, scored by how much nearer than the background's."""

    name = "nearest-mean"
    brands = ()

    def fit(self, samples):
        self.brands = np.array(samples.brands)
        labels = [logocli.BACKGROUND, *samples.brands]
        self.means = np.array([samples.features[samples.labels == x].mean(axis=0) for x in labels])

    def classify(self, features, regions):
        distances = np.linalg.norm(features[:, None] - self.means, axis=2)
        return regions.named(10 * (distances[:, :1] - distances[:, 1:]), self.brands)

    def state(self):
        return {"brands": self.brands, "means": self.means} if len(self.brands) else {}

    def restore(self, state):
        self.brands, self.means = state["brands"], state["means"]


@logocli.hookimpl
def register_proposers():
    return [Blobs]


@logocli.hookimpl
def register_features():
    return [MeanColour]


@logocli.hookimpl
def register_classifiers():
    return [NearestMean]


@logocli.hookimpl
def register_methods():
    summary = "Coloured rectangles."
    return [logocli.Method("toy", summary, "blobs", ["mean-colour"], "nearest-mean", priority=-1)]
