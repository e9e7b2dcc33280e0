"""The `rbf-svm` classifier."""

from functools import cached_property

import numpy as np

from logocli import BACKGROUND, Array, Classifier, Floats, Options, Regions, Samples, State, option
from logocli_mser.rbf_kernel import RbfKernel

_PCA_ROWS = 8000


class RbfSvmOptions(Options):
    cost: float = option(4.0, "The SVM's C: the price of an example within the margin.", gt=0)
    gamma: float = option(1.5, "The kernel's sharpness, over the logos' variance.", gt=0)
    dimensions: int = option(128, "Principal components that the kernel sees.", ge=1)
    rounds: int = option(2, "Rounds of adding the background that scores highest.", ge=0, le=20)
    negatives: int = option(3000, "Background regions at the start, and added each round.", ge=1)
    positives: int = option(16_000, "The most logo regions; memory grows as the square.", ge=1)


class RbfSvm(Classifier):
    """An RBF SVM for each brand, against the other brands and a class of hard negatives."""

    name = "rbf-svm"
    options_type = RbfSvmOptions
    options: RbfSvmOptions

    def __init__(self, options: Options | None = None) -> None:
        super().__init__(options)
        self._learned: State = {}

    def state(self) -> State:
        return self._learned

    def restore(self, state: State) -> None:
        names = "brands", "mean", "axes", "vectors", "steps", "coefficients"
        self._learned = {name: state[name] for name in names}
        vars(self).pop("_svm", None)

    def fit(self, samples: Samples) -> None:
        rng = np.random.default_rng(samples.seed)
        logos = _balanced_sample(samples.labels, self.options.positives, rng)
        mean, axes = self._principal_axes(samples.features[rng.permutation(logos)[:_PCA_ROWS]])
        points = samples.features @ axes - mean @ axes
        rows, coefficients = self._train(points, samples, logos, rng)
        # Support vectors are quantised to int8; the error is far below the kernel's width.
        steps = np.maximum(np.abs(points[rows]).max(axis=0, initial=0), 1e-9) / 127
        self.restore(
            {
                "brands": np.array(samples.brands),
                "mean": mean,
                "axes": axes,
                "vectors": np.rint(points[rows] / steps).astype(np.int8),
                "steps": steps,
                "coefficients": coefficients.astype(np.float16),
            }
        )

    def classify(self, features: Floats, regions: Regions) -> Regions:
        kernel, coefficients = self._svm
        points = (features - self._learned["mean"]) @ self._learned["axes"]
        scores = kernel.weighted_sums(points, coefficients) - 1
        return regions.named(scores, self._learned["brands"].tolist())

    @cached_property
    def _svm(self) -> tuple[RbfKernel, Floats]:
        vectors = self._learned["vectors"] * self._learned["steps"]
        return RbfKernel(vectors), self._learned["coefficients"].astype(np.float32)

    def _principal_axes(self, features: Floats) -> tuple[Floats, Floats]:
        """Return the mean and (D, dimensions) axes, scaled so that the kernel's gamma is 1."""
        from sklearn.utils.extmath import randomized_svd

        mean = features.mean(axis=0)
        count = min(self.options.dimensions, *features.shape)
        _, singular_values, axes = randomized_svd(features - mean, count, n_iter=3, random_state=0)
        variance = max(float(np.square(singular_values).sum()) / len(features), 1e-12)
        return mean, (axes.T * np.sqrt(self.options.gamma / variance)).astype(np.float32)

    def _train(
        self, points: Floats, samples: Samples, logos: Array, rng: np.random.Generator
    ) -> tuple[Array, Floats]:
        """Return the support vectors' rows and their (rows, brands) coefficients."""
        from logocli_mser.kernel_svm import solve

        options = self.options
        background = rng.permutation(np.flatnonzero(samples.labels == BACKGROUND))
        rows, coefficients = np.empty(0, int), np.empty((0, len(samples.brands)), np.float32)
        for mining_round in range(options.rounds + 1):
            unused = background[~np.isin(background, rows)]
            if mining_round:
                # Early rounds find enough hard negatives in a part of the background.
                unused = unused[: len(unused) * mining_round**2 // options.rounds**2 + 1]
                if len(unused):
                    sums = RbfKernel(points[rows]).parallel_sums(points[unused], coefficients)
                    unused = unused[np.argsort(-sums.max(axis=1), kind="stable")]
            added = np.concatenate([np.setdiff1d(logos, rows), unused[: options.negatives]])
            rows = np.concatenate([rows, added])
            start = np.pad(coefficients, ((0, len(added)), (0, 0)))
            signs = np.where(samples.labels[rows, None] == np.array(samples.brands), 1, -1)
            kernel = RbfKernel(points[rows]).matrix(points[rows])
            coefficients = solve(kernel, signs.astype(np.float32), options.cost, start)
            del kernel
            supports = coefficients.any(axis=1)
            rows, coefficients = rows[supports], coefficients[supports]
        return rows, coefficients


def _balanced_sample(labels: Array, limit: int, rng: np.random.Generator) -> Array:
    """Return the rows of at most `limit` logos, taken from the brands in round-robin order."""
    rows = rng.permutation(np.flatnonzero(labels != BACKGROUND))
    ranks = np.empty(len(rows), int)
    for brand in np.unique(labels[rows]):
        of_brand = labels[rows] == brand
        ranks[of_brand] = np.arange(of_brand.sum())
    return rows[np.argsort(ranks, kind="stable")[:limit]]
