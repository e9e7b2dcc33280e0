"""PP-OCRv6's recogniser, which comes in the `rapidocr` package, on our own ONNX Runtime session.

We decode it here by CTC (Graves et al., 2006), since splitting a row of boards needs the place of
each letter.
"""

import unicodedata
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution, version
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from logocli import Array, Floats, Pixels
from logocli_deep.backbones import runtime
from logocli_deep.text import detection

HEIGHT = 48
_MAX_WIDTH = 40 * HEIGHT


@dataclass(frozen=True)
class Transcript:
    """One line's `text`, with each character's confidence and its centre as a share of the line."""

    text: str
    confidences: Floats
    centres: Floats

    @property
    def soft_length(self) -> float:
        """The number of letters and digits, each weighted by its confidence cubed."""
        is_alphanumeric = np.array([letter.isalnum() for letter in self.text], bool)
        return float((self.confidences[is_alphanumeric] ** 3).sum())

    @property
    def confidence(self) -> float:
        return float(self.confidences.mean()) if self.text else 0.0


def recognise(pixels: Pixels, corners: Floats) -> Transcript:
    """Read the line that runs from the first corner to the second."""
    strip = _rectify(pixels, corners)
    # The recogniser learned from padded lines, and misreads a short one without.
    padded = np.pad(strip, ((0, 0), (0, HEIGHT // 2), (0, 0)), constant_values=128)
    probabilities = run("rec", padded)
    best, confidences = probabilities.argmax(axis=1), probabilities.max(axis=1)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    ends = np.r_[starts[1:], len(best)]
    kept = best[starts] != 0
    centres = (starts + ends)[kept] / 2 / len(best) * padded.shape[1] / strip.shape[1]
    return Transcript(
        "".join(_alphabet()[index] for index in best[starts][kept]),
        np.maximum.reduceat(confidences, starts)[kept],
        np.minimum(centres, 1).astype(np.float32),
    )


def fingerprint() -> str:
    return f"{version('rapidocr')} {runtime.version()} {detection.fingerprint()}"


def can_read(name: str) -> bool:
    """Return whether the recogniser knows most of a name's letters."""
    letters = [letter for letter in unicodedata.normalize("NFKC", name) if letter.isalpha()]
    return 2 * sum(letter in _known_letters() for letter in letters) >= len(letters)


def _rectify(pixels: Pixels, corners: Floats) -> Pixels:
    length, height = np.maximum(np.linalg.norm(corners[[1, 3]] - corners[0], axis=1), 1)
    # Tall, narrow lettering reads better when widened to a usual shape.
    width = int(np.clip(HEIGHT * length / height, 1.5 * HEIGHT, _MAX_WIDTH))
    # A warp does not average, so a large line is cut out large and then shrunk.
    factor = int(np.clip(np.ceil(height / HEIGHT), 1, 6))
    target = np.array([[0, 0], [width, 0], [0, HEIGHT]], np.float32) * factor
    affine = cv2.getAffineTransform(corners[[0, 1, 3]].astype(np.float32) - 0.5, target - 0.5)
    size = width * factor, HEIGHT * factor
    large = cv2.warpAffine(pixels, affine, size, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
    return np.asarray(cv2.resize(large, (width, HEIGHT), interpolation=cv2.INTER_AREA), np.uint8)


def run(network: str, pixels: Array) -> Floats:
    """Run the `rec` network or, to teach our own detector, the `det` one."""
    bgr = pixels[..., ::-1].transpose(2, 0, 1)[None].astype(np.float32, order="C")
    return _session(network).run(None, {"x": bgr / 127.5 - 1})[0][0]


@cache
def _session(network: str) -> Any:
    file = distribution("rapidocr").locate_file(f"rapidocr/models/PP-OCRv6_{network}_small.onnx")
    return runtime.open_session(Path(str(file)))


@cache
def _alphabet() -> list[str]:
    """The character of each of the recogniser's classes. The first is CTC's blank."""
    return ["", *_session("rec").get_modelmeta().custom_metadata_map["character"].split("\n"), " "]


@cache
def _known_letters() -> frozenset[str]:
    return frozenset(_alphabet())
