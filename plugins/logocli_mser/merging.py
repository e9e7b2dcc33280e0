"""Iterative region integration: section 2.1.2 of Aoki et al."""

import numpy as np
from numba import njit

from logocli import Floats

_REMOVED = np.float32(-1e30)


@njit(cache=True, fastmath=True)
def merge_regions(boxes: Floats, histograms: Floats, sizes: Floats, near: bool) -> Floats:
    """Merge the most similar pair until one region is left; return the (N - 1, 4) new boxes.

    Args:
        boxes: (N, 4) corners.
        histograms: (N, bins) shares that sum to 1.
        sizes: (N,) pixel counts, which weight a merged region's histogram.
        near: Depart from the paper, which goes by histogram intersection alone, and also prefer
            pairs whose joint box is small and well filled.
    """
    count = len(boxes)
    corners, shares, sizes = boxes.T.copy(), histograms.T.copy(), sizes.copy()
    penalties = np.zeros(count, np.float32)
    similarities = np.empty(count, np.float32)
    # Best partners are cached. A merge raises a region's version, which marks the cache as stale.
    partners, partner_versions = np.zeros(count, np.int64), np.zeros(count, np.int64)
    best = np.empty(count, np.float32)
    versions = np.zeros(count, np.int64)

    def find_partner(region: int) -> None:
        _similarities(corners, shares, penalties, region, near, similarities)
        partners[region] = _argmax(similarities)
        best[region] = similarities[partners[region]]
        partner_versions[region] = versions[partners[region]]

    for region in range(count):
        find_partner(region)
    merged = np.empty((count - 1, 4), np.float32)
    for step in range(count - 1):
        first = _argmax(best)
        while partner_versions[first] != versions[partners[first]]:
            find_partner(first)
            first = _argmax(best)
        second = partners[first]
        total = sizes[first] + sizes[second]
        shares[:, first] += (shares[:, second] - shares[:, first]) * (sizes[second] / total)
        corners[:2, first] = np.minimum(corners[:2, first], corners[:2, second])
        corners[2:, first] = np.maximum(corners[2:, first], corners[2:, second])
        sizes[first] = total
        merged[step] = corners[:, first]
        penalties[second] = best[second] = _REMOVED
        versions[first] += 1
        versions[second] += 1
        find_partner(first)
    return merged


@njit(cache=True, fastmath=True, error_model="numpy")
def _similarities(
    corners: Floats, shares: Floats, penalties: Floats, region: int, near: bool, out: Floats
) -> None:
    """Write one region's similarity to all N into `out`. Regions are the arrays' columns."""
    for other in range(len(out)):
        out[other] = penalties[other]
    for level in range(len(shares)):
        row = shares[level]
        share = row[region]
        for other in range(len(out)):
            out[other] += min(share, row[other])
    if near:
        left, top, right, bottom = corners[0], corners[1], corners[2], corners[3]
        x0, y0, x1, y1 = left[region], top[region], right[region], bottom[region]
        for other in range(len(out)):
            joint = (max(x1, right[other]) - min(x0, left[other])) * (
                max(y1, bottom[other]) - min(y0, top[other])
            )
            area_sum = (x1 - x0) * (y1 - y0) + (right[other] - left[other]) * (
                bottom[other] - top[other]
            )
            filled = min(area_sum / joint, np.float32(1))
            out[other] = (out[other] + np.float32(0.3)) * filled / np.sqrt(np.sqrt(joint))
    out[region] = _REMOVED


@njit(cache=True)
def _argmax(values: Floats) -> int:
    """A vectorisable `argmax` for a non-negative maximum: such floats sort as their bits do."""
    bits = values.view(np.int32)
    top = np.int64(-1 << 63)
    for index in range(len(bits)):
        top = max(top, (np.int64(bits[index]) << 32) - index)
    return int(-top & 0xFFFFFFFF)
