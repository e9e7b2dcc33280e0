"""Subwindow search against a compiled exhaustive search, on real score maps of several sizes."""

import time
from collections import defaultdict

import numpy as np
from numba import njit

import logocli
from common import make_parser, print_table
from ess_accuracy import trained_model
from logocli_ess.proposer import Ess
from logocli_ess.search import best_window

_PHOTO_EVERY = 96
_ABSENT_BRANDS = 2
_UNLIMITED = 2_000_000


@njit(cache=True, fastmath=True, error_model="numpy")
def exhaustive(sums: np.ndarray, levels: int) -> float:
    """Score every box from integral images, with all that a pair of rows shares done once."""
    _, rows, columns = sums.shape
    edges = np.zeros((columns, len(sums), 2), np.uint32)
    bands = np.empty((len(sums), columns))
    best = -1e300
    for top in range(rows):
        for bottom in range(top + 1, rows):
            cell = 0
            for level in range(1, levels + 1):
                for part in range(level * level):
                    upper = top + part // level * (bottom - top) // level
                    lower = top + (part // level + 1) * (bottom - top) // level
                    for column in range(columns):
                        bands[cell, column] = sums[cell, lower, column] - sums[cell, upper, column]
                    if bottom == 1:
                        edges[:, cell, 0] = part % level * np.arange(columns) // level
                        edges[:, cell, 1] = (part % level + 1) * np.arange(columns) // level
                    cell += 1
            for width in range(1, columns):
                for left in range(columns - width):
                    score = 0.0
                    for cell in range(len(sums)):
                        score += bands[cell, np.uint32(left + edges[width, cell, 1])]
                        score -= bands[cell, np.uint32(left + edges[width, cell, 0])]
                    best = max(best, score)
    return best


def race(maps: np.ndarray, levels: int, splits: int) -> tuple[float, float, bool]:
    """Return both searches' seconds, integral images included, and whether the scores agree.

    Like detection, both look for a box that scores above 0.
    """
    start = time.perf_counter()
    window = best_window(maps, levels, 0.0, splits)
    middle = time.perf_counter()
    sums = np.pad(maps.cumsum(axis=1, dtype=float).cumsum(axis=2), ((0, 0), (1, 0), (1, 0)))
    best = max(exhaustive(sums, levels), 0)
    agree = abs(best - (window.score if window else 0)) < 1e-6
    return middle - start, time.perf_counter() - middle, agree


def summary(races: list[tuple[float, float, bool]]) -> list[str]:
    ours, theirs, agreed = np.mean(races, axis=0)
    return [f"{1000 * ours:.2f}", f"{1000 * theirs:.1f}", f"{theirs / ours:.0f}", f"{agreed:.0%}"]


def main() -> None:
    arguments = make_parser(__doc__).parse_args()
    model = logocli.load_model(trained_model(arguments.data, arguments.work)[0])
    proposer = model.parts.proposer
    assert isinstance(proposer, Ess)
    rng = np.random.default_rng(0)
    levels = proposer.options.levels
    brands = proposer.state()["brands"]
    examples = logocli.read_dataset([arguments.data / "flickr32" / "val"]).examples
    race(np.ones((proposer.scorer.weights.shape[1], 4, 4), np.float32), levels, 10)

    by_side, by_kind = defaultdict(list), defaultdict(list)
    for example in examples[::_PHOTO_EVERY]:
        present = np.isin(brands, example.truth.labels)
        absent = rng.permutation(np.flatnonzero(~present))[:_ABSENT_BRANDS]
        for codes in proposer.encode(example.load())[1]:
            maps = list(proposer.scorer.maps(codes))
            for brand in [*np.flatnonzero(present), *absent]:
                result = race(maps[brand], levels, _UNLIMITED)
                by_side[codes.shape[0]].append(result)
                by_kind["in the photo" if present[brand] else "absent"].append(result)

    headers = ["ESS, ms", "Exhaustive, ms", "Times as fast", "Same optimum"]
    rows = [
        [f"{side}x{side}", f"{(side * (side + 1) // 2) ** 2:,}", *summary(races)]
        for side, races in sorted(by_side.items())
    ]
    rows += [[f"All, brand {kind}", "", *summary(races)] for kind, races in by_kind.items()]
    print_table("Real maps, with no limit on splits", ["Grid", "Boxes", *headers], rows)

    shape = (len(maps[0]), max(by_side), max(by_side))
    awkward = {
        "Flat, positive": np.ones(shape),
        "Flat, negative": -np.ones(shape),
        "Noise": rng.normal(0, 1, shape),
    }
    rows = [
        [title, *summary([race(scores.astype(np.float32), levels, proposer.options.splits)])]
        for title, scores in awkward.items()
    ]
    print_table("Awkward maps of the largest size, with the default limit", ["Map", *headers], rows)


if __name__ == "__main__":
    main()
