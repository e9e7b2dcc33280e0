"""A linear model with gradient-boosted trees on top (Friedman, 2001), stored as arrays."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from logocli import Array, Floats, Labels
from logocli_deep.record import Record


@dataclass(frozen=True)
class BoostedModel(Record):
    """Its logit is `terms(...) @ weights`. Training on a user's boxes refits just the `weights`.

    Attributes:
        columns: The names of its inputs, which are standardised by `means` and `scales`.
        weights: One for each column, one for the sum of the trees, and a bias.
        roots: The first node of each tree.
        features: The column that each node compares with its entry of `thresholds`.
        children: (nodes, 2) the next node, at or under the threshold and over it. A leaf is its
            own child, and adds its entry of `values`.
        depth: The most comparisons on the way to a leaf.
    """

    columns: Labels
    means: Floats
    scales: Floats
    weights: Floats
    roots: Array
    features: Array
    thresholds: Floats
    children: Array
    values: Floats
    depth: Array

    def terms(self, columns: Mapping[str, Array]) -> Floats:
        """Return (rows, columns + 2), given each column's (rows,) values by name."""
        inputs = np.column_stack([columns[name] for name in self.columns]).astype(np.float32)
        inputs = (inputs - self.means) / self.scales
        offsets = np.arange(0, inputs.size, inputs.shape[1])[:, None]
        nodes = np.tile(self.roots, (len(inputs), 1))
        for _ in range(self.depth):  # `take` on flat arrays is twice as quick as indexing.
            is_over = inputs.take(offsets + self.features.take(nodes)) > self.thresholds.take(nodes)
            nodes = self.children.take(2 * nodes.astype(np.intp) + is_over)
        return np.column_stack(
            [inputs, self.values.take(nodes).sum(axis=1), np.ones_like(inputs[:, 0])]
        )
