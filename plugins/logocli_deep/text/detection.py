"""Finding lines of text, on the bundled proposer's text map.

The map is that of a DBNet (Liao et al., 2020): the network learned it from PP-OCRv6's detector.
"""

from functools import cache

import cv2
import numpy as np
import scipy

from logocli import Array, Floats, Photo
from logocli_deep import bundle
from logocli_deep.corners import reading_order
from logocli_deep.detector.mobilenet import CELL, SIDE_MULTIPLE, TEXT_CELL
from logocli_deep.detector.small_network import SmallNetwork

# The least probability of a pixel of text, and the least mean of a line.
_PIXEL_THRESHOLD, _BOX_THRESHOLD = 0.25, 0.45
_UNCLIP = 1.6


def detect_lines(photo: Photo, scale: float) -> Floats:
    """Return (lines, 4, 2) rectangles, clockwise from the top left, searched at about `scale`."""
    full = np.array([photo.width, photo.height])
    width, height = np.maximum(np.rint(full * scale / SIDE_MULTIPLE), 1).astype(int) * SIDE_MULTIPLE
    key = width, height, (0, 0, width, height)  # As the proposer's, which may search this size too.
    squares = _network()(photo.resized(width, height), photo, key).text
    assert squares is not None
    side = CELL // TEXT_CELL
    logits = squares.reshape(side, side, *squares.shape[1:]).transpose(2, 0, 3, 1)
    enlarged = cv2.resize(logits.reshape(height // TEXT_CELL, -1), (width, height))
    return lines_of(scipy.special.expit(enlarged), full)


def lines_of(probabilities: Floats, full: Array) -> Floats:
    """Return the (lines, 4, 2) rectangles in a text map, for a photo of the `full` size."""
    size = probabilities.shape[::-1]
    mask = cv2.dilate(
        (probabilities > _PIXEL_THRESHOLD).astype(np.uint8), np.ones((2, 2), np.uint8)
    )
    lines = []
    for contour in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        centre, (rect_width, rect_height), angle = cv2.minAreaRect(contour)
        left, top, width, height = cv2.boundingRect(contour)
        window = np.s_[top : top + height, left : left + width]
        if (
            min(rect_width, rect_height) >= 2
            and probabilities[window][mask[window] > 0].mean() >= _BOX_THRESHOLD
        ):
            # The network marks only the core of a line.
            margin = _UNCLIP * rect_width * rect_height / (rect_width + rect_height)
            corners = cv2.boxPoints((centre, (rect_width + margin, rect_height + margin), angle))
            lines.append(reading_order(corners * full / size))
    return np.array(lines, np.float32).reshape(-1, 4, 2)


def fingerprint() -> str:
    return _network().identity.hex()


@cache
def _network() -> SmallNetwork:
    return SmallNetwork(bundle.parts().proposer.state())
