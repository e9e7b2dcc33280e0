"""A proposer: it has options and learns nothing."""

import cv2
import numpy as np

import logocli


class OutlineOptions(logocli.Options):
    size: int = logocli.option(800, "Search a copy this long at most.", tunable=True, ge=64)
    contrast: int = logocli.option(40, "The weakest edge to follow.", tunable=True, ge=1, le=255)
    smallest: int = logocli.option(14, "The shortest side of a box there.", tunable=True, ge=1)
    most: int = logocli.option(300, "The most boxes for one photo.", tunable=True, ge=1)


class Outlines(logocli.Proposer):
    """Boxes around connected edges, joined across gaps of several widths."""

    name = "outlines"
    options_type = OutlineOptions
    options: OutlineOptions

    def propose(self, photo: logocli.Photo) -> logocli.Regions:
        pixels, to_full_size = photo.shrunk(self.options.size)
        edges = cv2.Canny(pixels, 2 * self.options.contrast, 5 * self.options.contrast)
        found = []
        # Closing wider gaps joins the strokes of a mark, and then the letters of a word.
        for gap in (1, 3, 5, 9, 15):
            joined = cv2.morphologyEx(edges, cv2.MORPH_CLOSE, np.ones((gap, gap), np.uint8))
            found.append(cv2.connectedComponentsWithStats(joined)[2][1:, :4])
        boxes, gaps_survived = np.unique(np.vstack(found), axis=0, return_counts=True)
        large = boxes[:, 2:].min(axis=1) >= self.options.smallest
        boxes[:, 2:] += boxes[:, :2]
        regions = logocli.Regions(boxes[large], scores=gaps_survived[large])
        return regions.best_first()[: self.options.most].scaled(to_full_size)
