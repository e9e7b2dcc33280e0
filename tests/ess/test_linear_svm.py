import numpy as np
import pytest
from sklearn.svm import LinearSVC

import logocli
from logocli_ess.linear_svm import LinearSvm, LinearSvmOptions
from logocli_ess.svm import fit_svms

BOX = [10.0, 10, 30, 50]


def test_machines_match_liblinear():
    rng = np.random.default_rng(0)
    classes = rng.integers(3, size=400)
    rows = (0.2 * (rng.normal(size=(400, 12)) + 2 * np.eye(12)[classes] + 0.5)).astype(np.float32)
    signs = np.where(classes[:, None] == np.arange(3), 1, -1)
    weights = fit_svms(rows, signs, np.full(signs.shape, 0.5), np.ones(400), seed=0)
    peer = LinearSVC(C=0.5, tol=1e-8).fit(rows, classes)
    assert weights == pytest.approx(np.column_stack([peer.coef_, peer.intercept_]), abs=0.03)


def fitted(scale=1, **options):
    """Columns 0 to 2 tell the class, and the last how far a box lies left of its logo."""
    rng = np.random.default_rng(0)
    classes, strays = np.arange(600) % 3, rng.uniform(-0.2, 0.2, 600)
    samples = logocli.Samples(
        features=scale * np.column_stack([np.eye(3)[classes], 5 * strays]).astype(np.float32),
        regions=logocli.Regions([BOX] * 600),
        labels=np.array([logocli.BACKGROUND, "Ash", "Elm"])[classes],
        proposed=np.ones(600, bool),
        targets=BOX + 20 * strays[:, None] * [1, 0, 1, 0],
        overlaps=np.ones(600),
        photos=np.arange(600),
        brands=["Ash", "Elm"],
        seed=0,
        describer=None,
        folds=np.arange(600) % 4,
        views=np.arange(600),
    )
    classifier = LinearSvm(LinearSvmOptions(**options))
    classifier.fit(samples)
    return classifier


@pytest.mark.parametrize("scale", [0.01, 1, 1000])
def test_regions_are_named_and_moved_whatever_the_features_scale(scale):
    features = scale * np.array([[0, 0, 1, 0.5], [0, 1, 0, 0], [1, 0, 0, 0]], np.float32)
    named = fitted(scale).classify(features, logocli.Regions([BOX] * 3))
    assert named.labels[:2].tolist() == ["Elm", "Ash"]
    assert named.scores == pytest.approx([1, 1, -1], abs=0.1)
    assert named.boxes[:2] == pytest.approx(np.array([[12, 10, 32, 50], BOX]), abs=0.2)


def test_the_proposers_brand_counts_only_where_it_names_one():
    classifier, elm = fitted(proposer_share=1), np.array([[0, 0, 1, 0]], np.float32)
    assert classifier.classify(elm, logocli.Regions([BOX], [-5], ["Ash"])).labels == "Ash"
    assert classifier.classify(elm, logocli.Regions([BOX])).labels == "Elm"
