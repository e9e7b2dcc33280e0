import cv2
import numpy as np
import pytest

import logocli
from logocli_ess.colour_proportion import ColourProportion, ColourProportionOptions
from logocli_ess.palette import PALETTE, nearest_colours
from logocli_ess.patches import dense_patches
from logocli_ess.words import symmetries

RED, BLUE, BLACK, WHITE = 2, 25, 32, 37


def cosines(one, other):
    return (one * other).sum(-1) / np.linalg.norm(one, axis=-1) / np.linalg.norm(other, axis=-1)


def texture(side):
    noise = np.random.default_rng(0).random((side // 6, side // 6, 3), np.float32)
    return np.clip(
        255 * cv2.resize(noise, (side, side), interpolation=cv2.INTER_CUBIC), 0, 255
    ).astype("u1")


@pytest.mark.parametrize(
    ("rgb", "number"),
    [
        ((255, 0, 0), RED),
        ((0, 0, 255), BLUE),
        ((0, 255, 0), 7),
        ((0, 0, 0), BLACK),
        ((255,) * 3, WHITE),
    ],
)
def test_pure_colours_have_their_places_in_the_papers_table(rgb, number):
    assert nearest_colours(np.array([[rgb]], np.uint8)) == number


def test_the_table_follows_the_weighted_distance():
    pixels = np.random.default_rng(0).integers(0, 256, (1, 3000, 3), np.uint8)
    lab = cv2.cvtColor(pixels.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)[0]
    squares = (lab[:, None] - PALETTE) ** 2
    found = nearest_colours(pixels)[0]
    assert (found == (squares @ [1, 7, 7]).argmin(axis=1)).mean() > 0.96
    assert (found == squares.sum(axis=2).argmin(axis=1)).mean() < 0.9


def test_colour_proportion_is_each_colours_share_of_the_region():
    pixels = np.zeros((300, 600, 3), np.uint8)
    pixels[:, :150] = (255, 0, 0)
    feature = ColourProportion(ColourProportionOptions(root=False))
    regions = logocli.Regions([[0, 0, 600, 300], [140, 5, 160, 6], [599.5, 299.5, 600, 300]])
    shares = feature.describe(logocli.Photo(pixels), regions)
    assert shares[:, [RED, BLACK]].tolist() == [[0.25, 0.75], [0.5, 0.5], [0, 1]]


def test_a_patch_counts_the_colours_within_its_four_cells():
    pixels = np.full((48, 48, 3), 255, np.uint8)
    pixels[:, :26] = (0, 0, 255)
    shares = (dense_patches(pixels, 4)[..., 128:] / 255) ** 2
    assert shares.sum(axis=2) == pytest.approx(1, abs=0.01)
    assert shares[0, 4:9, BLUE] == pytest.approx([1, 0.75, 0.5, 0.25, 0], abs=0.01)
    assert not dense_patches(pixels, 4, colour=False)[..., 128:].any()


def test_sift_values_agree_with_opencvs():
    pixels, cells = texture(120), [(row, column) for row in range(4, 20) for column in range(4, 20)]
    points = [cv2.KeyPoint(5 * column + 2, 5 * row + 2, 5 / 1.5, 0) for row, column in cells]
    theirs = cv2.SIFT_create().compute(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), points)[1]
    # OpenCV numbers its directions the other way round.
    theirs = theirs.reshape(-1, 16, 8)[..., -np.arange(8)].reshape(-1, 128)
    ours = dense_patches(pixels, 5)[4:20, 4:20, :128].reshape(-1, 128).astype(float) ** 2
    assert cosines(ours, theirs).min() > 0.9


def test_reordered_values_are_those_of_a_turned_mirrored_or_inverted_patch():
    pixels = texture(35)
    pictures = [
        255 - turned if inverted else turned
        for start in (pixels, pixels[:, ::-1])
        for turned in (np.rot90(start, turns).copy() for turns in range(4))
        for inverted in (False, True)
    ]
    middles = np.array([dense_patches(picture, 5)[3, 3, :128] for picture in pictures], float)
    assert cosines(middles[0][symmetries()], middles).min() > 0.995
