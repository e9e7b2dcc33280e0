from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logocli_ess.bounds import edge_bounds
from logocli_ess.pyramid import cell_count, cells_of
from logocli_ess.search import best_window, best_windows

UNLIMITED = 100_000
KINDS = {
    "noise": lambda rng, shape: rng.normal(0, 1, shape),
    "ties": lambda rng, shape: rng.integers(-1, 2, shape),
    "negative": lambda rng, shape: -rng.random(shape) - 0.01,
    "negative ties": lambda rng, shape: rng.integers(-2, 0, shape),
    "sparse": lambda rng, shape: 5.0 * (rng.random(shape) < 0.08) - 0.25,
    "flat": lambda rng, shape: np.full(shape, rng.integers(-1, 2)),
}


@st.composite
def pyramids(draw, longest=7):
    levels, kind = draw(st.integers(1, 3)), draw(st.sampled_from(list(KINDS)))
    shape = cell_count(levels), draw(st.integers(1, longest)), draw(st.integers(1, longest))
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    return KINDS[kind](rng, shape).astype(np.float32), levels


def score(maps, box, levels):
    cells = cells_of(box, levels)
    return sum(own[cell].sum(dtype=float) for own, cell in zip(maps, cells, strict=True))


def all_boxes(maps):
    return [
        (left, top, right, bottom)
        for top, bottom in combinations(range(maps.shape[1] + 1), 2)
        for left, right in combinations(range(maps.shape[2] + 1), 2)
    ]


def overlap(one, other):
    return all(max(one[axis], other[axis]) < min(one[axis + 2], other[axis + 2]) for axis in (0, 1))


def test_cells_are_half_open_and_tile_the_box():
    assert cells_of((1, 2, 6, 4), 2) == [
        np.s_[2:4, 1:6], np.s_[2:3, 1:3], np.s_[2:3, 3:6], np.s_[3:4, 1:3], np.s_[3:4, 3:6],
    ]  # fmt: skip


@settings(max_examples=400)
@given(pyramids())
def test_search_returns_the_brute_force_optimum(pyramid):
    maps, levels = pyramid
    window = best_window(maps, levels, -1e9, UNLIMITED)
    assert window.proven
    assert window.box in all_boxes(maps)
    assert window.score == pytest.approx(max(score(maps, box, levels) for box in all_boxes(maps)))
    assert window.score == pytest.approx(score(maps, window.box, levels))


@given(pyramids(longest=5))
def test_each_further_box_is_the_best_of_those_clear_of_the_earlier(pyramid):
    maps, levels = pyramid
    windows, free = best_windows(maps, levels, 0.0, UNLIMITED, 3), all_boxes(maps)
    for window in windows:
        assert window.box in free
        assert window.score == pytest.approx(max(score(maps, box, levels) for box in free))
        free = [box for box in free if not overlap(box, window.box)]
    if len(windows) < 3:
        assert all(score(maps, box, levels) <= 1e-9 for box in free)


@pytest.mark.parametrize("value", [0, 1])
def test_a_flat_map_is_settled_at_once(value):
    window = best_window(np.full((5, 200, 200), value, np.float32), 2, -1.0, 100)
    assert (window.score, window.proven) == (2 * 200 * 200 * value, True)


def test_a_noisy_map_stops_at_the_limit_with_a_true_score():
    maps = np.random.default_rng(0).normal(0, 1, (14, 150, 150)).astype(np.float32)
    window = best_window(maps, 3, -1e9, 500)
    assert (window.splits, window.proven) == (500, False)
    assert window.score == pytest.approx(score(maps, window.box, 3))


@pytest.mark.parametrize("shape", [(1, 1), (4, 16), (5, 17), (10, 35)])
@pytest.mark.parametrize("mean", [0, -2])
def test_edge_bounds_are_the_best_sums_through_each_edge(shape, mean):
    scores = np.random.default_rng(1).normal(mean, 1, shape)
    expected = np.zeros((2, shape[1] + 1))
    for left, top, right, bottom in all_boxes(scores[None]):
        edges = [0, 1], [left, right]
        expected[edges] = np.maximum(expected[edges], scores[top:bottom, left:right].sum())
    assert edge_bounds(scores) == pytest.approx(expected)
