import numpy as np
import pytest
from scipy.optimize import minimize
from sklearn.metrics.pairwise import rbf_kernel

from logocli import Regions, Samples
from logocli_mser.classifier import RbfSvm, RbfSvmOptions
from logocli_mser.kernel_svm import solve
from logocli_mser.rbf_kernel import RbfKernel


def test_the_kernel_equals_scikit_learns():
    rng = np.random.default_rng(0)
    points, centres, weights = (rng.random(s, np.float32) for s in [(2500, 5), (700, 5), (700, 3)])
    expected, kernel = rbf_kernel(points, centres, gamma=1), RbfKernel(centres)
    np.testing.assert_allclose(kernel.matrix(points), expected, atol=1e-5)
    np.testing.assert_allclose(kernel.parallel_sums(points, weights), expected @ weights, rtol=1e-4)


def test_the_solver_reaches_the_optimum_of_the_dual():
    rng = np.random.default_rng(1)
    points = rng.normal(0, 1, (80, 2)).astype(np.float32)
    signs = np.where(np.linalg.norm(points, axis=1) + rng.normal(0, 0.3, 80) < 1, 1, -1)
    kernel, column = RbfKernel(points).matrix(points), signs[:, None].astype(np.float32)

    def dual(coefficients):
        sums = kernel.astype(float) @ coefficients
        return coefficients @ (sums / 2 - signs - 1), sums - signs - 1

    bounds = [sorted((0, 4 * sign)) for sign in signs]
    optimum = minimize(dual, np.zeros(80), jac=True, bounds=bounds).fun
    ours = solve(kernel, column, 4, np.zeros_like(column))[:, 0]
    assert dual(ours)[0] == pytest.approx(optimum, rel=0.002)


def trained(rounds):
    """Brand `a` is at (1, 0), and a rare kind of background beside it at (1, 0.5)."""
    rng = np.random.default_rng(0)
    centres, counts = [(1, 0), (-1, 0), (0, -3), (1, 0.5)], [40, 40, 5000, 5]
    features = np.repeat(centres, counts, axis=0) + rng.normal(0, 0.05, (sum(counts), 2))
    labels, count = np.repeat(["a", "b", "", ""], counts), sum(counts)
    boxes = np.tile(np.float32([0, 0, 100, 100]), (count, 1))
    ones = np.ones(count)
    samples = Samples(
        np.float32(features),
        Regions(boxes),
        labels,
        ones,
        boxes,
        ones,
        ones,
        ["a", "b"],
        0,
        None,
        ones,
        ones,
    )
    classifier = RbfSvm(RbfSvmOptions(rounds=rounds, negatives=20))
    classifier.fit(samples)
    return lambda point: classifier.classify(np.float32([point]), Regions(boxes[:1]))


def test_hard_negatives_teach_a_rare_lookalike():
    assert trained(rounds=0)((1, 0.5)).scores[0] > 0 > trained(rounds=2)((1, 0.5)).scores[0]


def test_brands_are_named_and_far_points_are_background():
    classify = trained(rounds=2)
    first, second = classify((1, 0)), classify((-1, 0))
    assert (first.labels[0], second.labels[0]) == ("a", "b")
    assert min(first.scores[0], second.scores[0]) > 0.5
    assert classify((9, 9)).scores[0] == pytest.approx(-1)
