"""Tiling, decoding, artwork and the evidence, on inputs whose answer is known."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logocli import BACKGROUND, Features, Regions, Samples, box_overlaps, unit
from logocli_deep.backbones import spaces
from logocli_deep.backbones.embedding import EMBEDDING, LAYOUT
from logocli_deep.detector import head, tiles
from logocli_deep.detector.windows import nms_with_voting
from logocli_deep.scoring.classifier import EvidenceClassifier
from logocli_deep.scoring.clues import Logistic
from logocli_deep.scoring.evidence import rendering
from logocli_deep.scoring.evidence.by_artwork import Artworks
from logocli_deep.scoring.evidence.by_name import Names

LAYOUT_WIDTH = 16
BOX = np.array([100, 100, 200, 200], np.float32)
AXES = np.eye(48, dtype=np.float32)


@given(st.integers(1, 12_000), st.integers(1, 12_000), st.sampled_from([0, 20, 40, 100]))
def test_tiles_cover_each_level_in_whole_patches(width, height, smallest):
    for level in tiles.plan(width, height, 518, smallest):
        windows = np.array(level.windows)
        assert windows.min(axis=0)[:2].tolist() == [0, 0]
        assert windows.max(axis=0)[2:].tolist() == [level.width, level.height]
        sides = windows[:, 2:] - windows[:, :2]
        assert not (sides % head.PATCH).any()
        assert sides.prod(axis=1).max() <= 2.2 * 518**2
        for axis in (0, 1):
            starts, ends = np.unique(windows[:, axis]), np.unique(windows[:, axis + 2])
            assert (ends[:-1] - starts[1:] >= 69).all()


def test_only_large_photos_are_tiled():
    assert len(tiles.plan(1280, 960, 518, 40)) == len(tiles.plan(4000, 3000, 518, 0)) == 1
    assert tiles.plan(4000, 3000, 518, 40)[-1].width * 40 / 4000 == pytest.approx(18, abs=0.1)


def test_a_cell_decodes_to_its_box():
    maps = np.full((5, 8, 8), -9, np.float32)
    maps[:, 2, 4] = [0, *np.log([1.5, 0.5, 2.5, 3.5])]
    boxes, scores = head.decode(maps, 0.1)
    np.testing.assert_allclose(boxes, [[21, 14, 49, 42]], atol=1e-4)
    assert scores.tolist() == [0.5]


def test_cells_that_agree_are_averaged():
    cells = Regions([BOX, BOX + 4, BOX + 300], [0.8, 0.8, 0.3])
    np.testing.assert_allclose(
        nms_with_voting(cells, 20, 0.65).boxes, [BOX + 2, BOX + 300], atol=0.01
    )


@pytest.mark.parametrize(
    ("ink", "paper"),
    [
        ((0, 0, 0, 255), (0, 0, 0, 0)),
        ((255, 255, 255, 255), (255, 255, 255, 0)),
        ((200, 0, 0, 255), (255, 255, 255, 255)),
        ((255, 255, 0, 255), (0, 0, 60, 255)),
    ],
)
def test_artwork_is_trimmed_and_shows_in_every_view(ink, paper):
    artwork = np.full((300, 300, 4), paper, np.uint8)
    artwork[20:60, 100:220] = ink
    inks = set()
    for photo, region in rendering.render(artwork, rendering.VIEWS):
        left, top, right, bottom = region.boxes[0].astype(int)
        assert 1.2 < (right - left) / (bottom - top) < 6
        middle, ground = photo.pixels[[(top + bottom) // 2, top - 3], (left + right) // 2].astype(
            int
        )
        assert np.abs(middle - ground).max() > 25
        inks.add(tuple(middle // 80))
    assert len(inks) >= 5


def rows(embeddings, layouts=0):
    layouts = np.broadcast_to(layouts, (len(embeddings), LAYOUT_WIDTH))
    return Features({EMBEDDING: unit(embeddings), LAYOUT: layouts})


def best(classifier, look, layout=0):
    return classifier.classify(rows(look[None], layout), Regions([BOX], [0.6])).best_first()[0]


def score(classifier, look):
    return classifier.classify(rows(look[None]), Regions([BOX], [0.6])).scores.max(initial=-np.inf)


@pytest.fixture
def named():
    """Cola, its distractor Fizz, and Cola Classic, whose name means nearly the same as Cola's."""
    classifier = EvidenceClassifier()
    brands = np.array(["Cola", "Fizz", "Cola Classic"])
    classifier.evidence["names"] = Names(
        brands=brands,
        spellings=brands,
        vectors=unit(np.array([AXES[0], AXES[0] + AXES[1], AXES[0] + 0.2 * AXES[2]])),
        wanted=np.ones(3, bool),
        generic=AXES[10:16],
        weights={"share": 1.0, "sureness": 0.5, "likeness": 0.5},
    )
    classifier.logistics = {
        "gate": Logistic({"objectness": 1.0, "bias": 1.0}),
        "support": Logistic({"bias": -30.0}),
        "unknown": Logistic({"logo_likeness": 1.5, "objectness": 1.0, "bias": 3.0}),
    }
    classifier.focus(["cola"])
    return classifier


def test_a_distractor_takes_its_own_logo_but_a_synonym_does_not(named):
    own, distractor = best(named, AXES[0] + 0.2 * AXES[2]), best(named, AXES[0] + AXES[1])
    assert own.labels[0] == "Cola" and own.scores[0] > 0
    assert distractor.labels[0] != "Cola" or distractor.scores[0] < -2


def test_a_logo_of_no_known_name_is_unknown_and_clutter_is_nothing(named):
    assert best(named, AXES[10]).labels[0] == "unknown"
    assert score(named, AXES[15]) < -2


@pytest.fixture
def drawn(named):
    """Cola has artwork too. Its name and its artwork are both sure of the first axis."""
    named.evidence["names"] = replace(named.evidence["names"], weights={"share": 1, "sureness": 2})
    named.evidence["artworks"] = Artworks(
        brands=np.array(["Cola"]),
        vectors=AXES[:1],
        whitening=AXES,
        photo_centre=np.zeros(48),
        artwork_centre=np.zeros(48),
        negatives=AXES[40:],
        weights={"likeness": 4.0, "bias": -10.0},
    )
    return named


def test_a_second_witness_to_the_brand_does_not_make_a_region_a_logo(drawn):
    assert best(drawn, AXES[0]).scores[0] == pytest.approx(np.log(0.6 / 0.4) + 1, abs=0.01)


def fitted(embeddings, labels):
    """Each photo has a true box, a stray one and clutter. The layout tells how far a box strays."""
    rng = np.random.default_rng(0)
    photos, roles = np.divmod(np.arange(360), 3)
    kinds = np.where(roles < 2, photos // 4 % 2, 2)
    strays = rng.normal(0, 0.1, (360, 4)) * (roles == 1)[:, None]
    boxes = BOX + 100 * strays + 500 * (roles == 2)[:, None]

    class Blind:
        features = (SimpleNamespace(name="axes", block_names=[EMBEDDING]),)

        def describe_text(self, texts):
            return None

    samples = Samples(
        features=rows(
            embeddings[kinds] + rng.normal(0, 0.06, (360, 48)), 5 * strays @ np.eye(4, LAYOUT_WIDTH)
        ),
        regions=Regions(boxes, np.full(360, 0.6)),
        labels=np.array([*labels, BACKGROUND])[kinds],
        proposed=roles > 0,
        targets=np.tile(BOX, (360, 1)),
        overlaps=box_overlaps(boxes, BOX[None])[:, 0] * (kinds < 2),
        photos=photos,
        brands=sorted(set(labels)),
        seed=0,
        describer=Blind(),
        folds=photos % 4,
        views=photos,
    )
    classifier = EvidenceClassifier()
    classifier.fit(samples)
    return classifier


@pytest.fixture(scope="module")
def learned():
    return fitted(AXES, ["A", "B"])


def test_invented_logos_keep_a_lone_brand_from_claiming_every_logo(monkeypatch):
    logos = 2 * AXES[0] + AXES  # All logos are alike in a way that clutter is not.
    embeddings, unseen = np.array([logos[1], logos[1], AXES[2]]), logos[47]
    assert score(fitted(embeddings, ["A", "A"]), unseen) > -1
    others = {"other_logos": unit(np.tile(logos[3:43], (3, 1)))}
    known = spaces.known_space
    monkeypatch.setattr(
        spaces, "known_space", lambda name: others if name == "axes" else known(name)
    )
    wary = fitted(embeddings, ["A", "A"])
    assert score(wary, unseen) < -1 < 0 < score(wary, logos[1])


def test_examples_name_their_brand_and_not_another_logo(learned):
    assert best(learned, AXES[1]).labels[0] == "B" and score(learned, AXES[1]) > 0
    assert score(learned, AXES[2]) < -2
    assert score(learned, AXES[30] + 0.3 * AXES[1]) < -1


def test_a_stray_box_is_moved_back(learned):
    stray = np.array([0.2, 0, -0.1, 0])
    moved = best(learned, AXES[0], 5 * stray @ np.eye(4, LAYOUT_WIDTH)).boxes[0]
    np.testing.assert_allclose(moved, BOX - 100 * stray, atol=4)
