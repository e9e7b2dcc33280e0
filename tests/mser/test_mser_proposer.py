import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logocli import Photo, box_overlaps
from logocli_mser.merging import merge_regions
from logocli_mser.proposer import MserOptions, MserProposer
from logocli_mser.stable_regions import histograms


def best_overlap(pixels, box, **options):
    regions = MserProposer(MserOptions(**options)).propose(Photo(pixels))
    return box_overlaps(np.array([box]), regions.boxes).max(initial=0)


def test_colour_planes_find_a_mark_that_grey_hides():
    pixels = np.full((200, 300, 3), (0, 130, 0), np.uint8)
    pixels[50:110, 80:170] = (255, 0, 0)
    assert best_overlap(pixels, [80, 50, 170, 110]) == 1
    assert best_overlap(pixels, [80, 50, 170, 110], planes="grey") == 0


@pytest.mark.parametrize(("merge", "whole"), [("near", True), ("anywhere", True), ("none", False)])
def test_merging_joins_the_stripes_of_one_mark(merge, whole):
    pixels = np.full((200, 300, 3), 230, np.uint8)
    for left in 100, 125, 150:
        pixels[60:120, left : left + 15] = 20
    assert (best_overlap(pixels, [100, 60, 165, 120], merge=merge) == 1) == whole


def test_a_large_soft_edged_mark_on_a_flat_ground_is_found_in_full_size_pixels():
    pixels = np.full((1600, 2400, 3), 230, np.uint8)
    pixels[300:1200, 600:1800] = 20
    assert best_overlap(pixels, [600, 300, 1800, 1200]) > 0.98


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (40, 40)])
def test_a_flat_or_tiny_photo_has_no_regions(shape):
    assert len(MserProposer().propose(Photo(np.zeros((*shape, 3), np.uint8)))) == 0


def test_histograms_have_sixteen_bins_of_the_planes_values():
    plane = np.array([[0, 15], [16, 255]], np.uint8)
    (shares,) = histograms(plane, [np.array([[0, 0], [1, 0], [0, 1], [1, 1]])])
    assert shares.tolist() == [0.5, 0.25, *[0] * 13, 0.25]


def merge_as_the_paper_says(boxes, shares, sizes):
    regions, merged = list(zip(boxes, shares, sizes, strict=True)), []
    while len(regions) > 1:
        pairs = itertools.combinations(range(len(regions)), 2)
        i, j = max(pairs, key=lambda p: np.minimum(regions[p[0]][1], regions[p[1]][1]).sum())
        (b, h_b, n_b), (a, h_a, n_a) = regions.pop(j), regions.pop(i)
        merged.append([*np.minimum(a, b)[:2], *np.maximum(a, b)[2:]])
        regions.append((merged[-1], (h_a * n_a + h_b * n_b) / (n_a + n_b), n_a + n_b))
    return merged


@settings(max_examples=30)
@given(st.integers(2, 20), st.integers(0, 10**6))
def test_merging_anywhere_follows_the_papers_steps(count, seed):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(0, 100, (count, 2))
    boxes = np.hstack([corners, corners + rng.uniform(1, 30, (count, 2))]).astype(np.float32)
    shares = rng.dirichlet(np.ones(16), count).astype(np.float32)
    sizes = rng.uniform(1, 500, count).astype(np.float32)
    expected = merge_as_the_paper_says(boxes, shares, sizes)
    np.testing.assert_array_equal(merge_regions(boxes, shares, sizes, False), expected)
