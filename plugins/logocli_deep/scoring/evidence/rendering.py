"""Shows a brand's artwork as photos would: in other colours, on other grounds, askew and soft."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from logocli import Array, Describer, Floats, Photo, Pixels, Regions, augmentation
from logocli_deep.backbones.embedding import EMBEDDING

VIEWS = 24
_CANVAS = 256
_WHITE, _BLACK = (245, 245, 245), (20, 20, 20)
_COLOURS = [(205, 25, 35), (20, 60, 160), (250, 205, 20), (15, 115, 60), (150, 150, 155)]


def embed_artwork(artwork: Pixels, describer: Describer, views: int = VIEWS) -> Floats:
    """Return the embedding of each view of an RGBA picture."""
    return np.vstack([describer.describe(*view)[EMBEDDING] for view in render(artwork, views)])


def render(artwork: Pixels, views: int) -> Iterator[tuple[Photo, Regions]]:
    """Yield photos of the mark, each with its box. Every mark gets the same poses and colours."""
    colours, alpha = _cut_out(artwork)
    rng = np.random.default_rng(0)
    for view in range(views):
        colour = _COLOURS[view // 4 % len(_COLOURS)]
        if view % 2 == 0:
            grounds = [_WHITE, _BLACK] if view % 4 == 0 else [colour, _WHITE, _BLACK]
            ink, ground = colours, _first_that_shows(grounds, colours, alpha)
        else:
            pair = (_WHITE, colour) if view % 4 == 1 else (colour, _WHITE)
            if view % 3 == 0:
                pair = (_WHITE, _BLACK) if view % 4 == 1 else (_BLACK, colour)
            ink, ground = _recoloured(colours, alpha, *pair), np.array(pair[1])
        yield _photograph(ink, alpha, np.array(ground, np.float32), rng)


def _cut_out(artwork: Pixels) -> tuple[Array, Array]:
    """Return the mark's colours and opacity, trimmed. A plain border is taken for paper."""
    colours, alpha = artwork[..., :3].astype(np.float32), artwork[..., 3].astype(np.float32) / 255
    if alpha.min() > 0.9:
        border = np.concatenate([colours[0], colours[-1], colours[:, 0], colours[:, -1]])
        paper = np.median(border, axis=0)
        if np.mean(np.abs(border - paper).max(axis=1) < 20) > 0.6:
            difference = np.abs(colours - paper).max(axis=2)
            alpha = np.clip(difference / min(100, max(difference.max(), 1)) * 1.2 - 0.2, 0, 1)
    alpha = alpha / max(alpha.max(), 1e-6)
    left, top, width, height = cv2.boundingRect((alpha > 0.3).astype(np.uint8))
    inside = np.s_[top : top + height, left : left + width]
    return (colours[inside], alpha[inside]) if width else (colours, np.ones_like(alpha))


def _first_that_shows(grounds: Sequence[Sequence[int]], colours: Array, alpha: Array) -> Array:
    options = np.array(grounds)
    lost = [(alpha * (np.abs(colours - ground).max(axis=2) < 70)).sum() for ground in options]
    # White letters on a plate are not lost on a white ground, so a small share may match.
    return options[np.argmin(np.maximum(lost, 0.3 * alpha.sum()))]


def _recoloured(colours: Array, alpha: Array, ink: Sequence[int], ground: Sequence[int]) -> Array:
    """Print the mark in one ink. If it has two clear tones, the rarer one becomes the ground."""
    grey = colours.mean(axis=2)
    solid = grey[alpha > 0.9]
    apart = np.abs(grey - np.median(solid)) if solid.size else np.zeros_like(grey)
    # Only what the mark encloses: a symbol beside a word of another tone must not vanish.
    enclosed = cv2.distanceTransform(np.pad(alpha > 0.5, 1).astype(np.uint8), cv2.DIST_L1, 3)
    count, pieces = cv2.connectedComponents((apart * alpha > 70).astype(np.uint8))
    exposed = np.bincount(pieces[enclosed[1:-1, 1:-1] == 1], minlength=count) > 0
    cleared = (pieces > 0) & ~exposed[pieces]
    return np.where(cleared[..., None], ground, ink).astype(np.float32)


def _photograph(
    ink: Array, alpha: Array, ground: Array, rng: np.random.Generator
) -> tuple[Photo, Regions]:
    height, width = alpha.shape
    corners = augmentation.corners(width, height).astype(np.float32)
    angle, stretch = rng.normal(0, 0.15), np.exp(rng.normal(0, 0.12))
    turn = augmentation.rotation(angle)
    bent = (corners / (width, height) - 0.5 + rng.uniform(-0.06, 0.06, (4, 2))) * (width, height)
    seen = bent * (stretch, 1 / stretch) @ turn * (0.55 * _CANVAS / max(width, height))
    move = cv2.getPerspectiveTransform(corners, (seen + _CANVAS / 2).astype(np.float32))
    layers: Array = np.dstack([ink * alpha[..., None], alpha]).astype(np.float32)
    layers = cv2.blur(layers, (max(1, round(max(width, height) / 160)),) * 2)
    layers = cv2.warpPerspective(layers, move, (_CANVAS, _CANVAS))
    picture = layers[..., :3] + (1 - layers[..., 3:]) * ground

    light = cv2.resize(rng.uniform(0.55, 1.05, (3, 3)), (_CANVAS,) * 2, None, 0, 0, cv2.INTER_CUBIC)
    side = int(rng.choice([80, 112, 160, 256]))
    small = cv2.resize(picture * light[..., None] + 12, (side, side), interpolation=cv2.INTER_AREA)
    grain = np.random.default_rng(side).normal(0, 4, small.shape)
    pixels = augmentation.jpeg_round_trip(cv2.GaussianBlur(small, (0, 0), 0.6) + grain, 75)
    left, top, wide, high = cv2.boundingRect((layers[..., 3] > 0).astype(np.uint8))
    box = Regions([[left, top, left + max(wide, 1), top + max(high, 1)]]).scaled(side / _CANVAS)
    return Photo(pixels), box
