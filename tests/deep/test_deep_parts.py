"""Tiling, decoding, artwork and the evidence, on inputs whose answer is known."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logocli import (
    BACKGROUND,
    FRAME,
    Features,
    Photo,
    Regions,
    Samples,
    box_overlaps,
    read_photo,
    unit,
)
from logocli_deep import bundle
from logocli_deep.backbones import spaces, tuning
from logocli_deep.backbones.embedding import EMBEDDING, LAYOUT, Embedding, crop
from logocli_deep.corners import upright_unless_slanted
from logocli_deep.detector.fusion import fuse
from logocli_deep.detector.network import decode
from logocli_deep.detector.tiles import Tiling
from logocli_deep.detector.windows import nms_with_voting
from logocli_deep.options import EmbeddingOptions
from logocli_deep.scoring.boosting import BoostedModel
from logocli_deep.scoring.classifier import EvidenceClassifier
from logocli_deep.scoring.evidence import rendering
from logocli_deep.scoring.evidence.by_artwork import Artworks
from logocli_deep.scoring.evidence.by_name import Names
from logocli_deep.scoring.lockups import unions
from logocli_deep.scoring.region_columns import region_columns

LAYOUT_WIDTH = 16
BOX = np.array([100, 100, 200, 200], np.float32)
AXES = np.eye(48, dtype=np.float32)


TILINGS = Tiling(14, 518, 70), Tiling(32, 1536, 192)


@pytest.mark.parametrize("tiling", TILINGS)
@given(st.integers(1, 12_000), st.integers(1, 12_000), st.sampled_from([0, 20, 40, 100]))
def test_tiles_cover_each_level_in_whole_patches(tiling, width, height, smallest):
    for level in tiling.plan(width, height, 518, smallest):
        windows = np.array(level.windows)
        assert windows.min(axis=0)[:2].tolist() == [0, 0]
        assert windows.max(axis=0)[2:].tolist() == [level.width, level.height]
        sides = windows[:, 2:] - windows[:, :2]
        assert not (sides % tiling.multiple).any()
        assert sides.prod(axis=1).max() <= 2.3 * tiling.tile_size**2
        for axis in (0, 1):
            starts, ends = np.unique(windows[:, axis]), np.unique(windows[:, axis + 2])
            assert (ends[:-1] - starts[1:] >= tiling.overlap - 1).all()


def test_only_large_photos_are_tiled():
    tiles = TILINGS[0]
    assert len(tiles.plan(1280, 960, 518, 40)) == len(tiles.plan(4000, 3000, 518, 0)) == 1
    assert tiles.plan(4000, 3000, 518, 40)[-1].width * 40 / 4000 == pytest.approx(18, abs=0.1)


def test_a_cell_decodes_to_its_box():
    maps = np.full((5, 8, 8), -9, np.float32)
    maps[:, 2, 4] = [0, *np.log([1.5, 0.5, 2.5, 3.5])]
    found = decode(maps, 0.1, 7)
    np.testing.assert_allclose(found.boxes, [[21, 14, 49, 42]], atol=1e-4)
    assert found.scores.tolist() == [0.5]


def test_only_convex_corners_that_are_clearly_slanted_stay():
    slanted = [[0, 0], [90, 40], [90, 50], [0, 10]]
    nearly_level = [[0, 0], [90, 2], [90, 50], [0, 48]]
    crossed = [[0, 0], [90, 50], [90, 40], [0, 10]]
    regions = upright_unless_slanted(Regions.from_corners([slanted, nearly_level, crossed]))
    assert regions.is_turned.tolist() == [True, False, False]


def test_a_slanted_crop_is_straightened():
    y, x = np.indices((200, 200))
    is_upper = y < 55 + 0.5 * x
    photo = Photo(np.dstack([255 * is_upper] * 3).astype(np.uint8))
    straight = crop(photo, np.array([[40, 65], [160, 125], [160, 145], [40, 85]], float), 0.1, 64)
    assert straight[:29].min() > 200 and straight[35:].max() < 55


def test_a_symbol_and_its_word_get_a_union_but_two_boards_do_not():
    boxes = [[0, 0, 40, 40], [50, 5, 200, 35], [0, 100, 150, 130], [155, 100, 305, 130]]
    texts = np.array(["", "Voltano", "Quillfin", "Quillfin"])
    joined, words, others = unions(Regions(boxes), np.array([0.4, 0.9, 0.9, 0.9]), texts)
    assert (joined.boxes.tolist(), words.tolist(), others.tolist()) == ([[0, 0, 200, 40]], [1], [0])
    assert joined.scores == pytest.approx([0.6])


def test_fusion_trusts_the_small_network_fully_only_where_dinov2_cannot_see():
    photo = Photo(np.zeros((1000, 1000, 3), np.uint8))
    both, alone, tiny = [100, 100, 300, 200], [500, 500, 700, 600], [900, 900, 920, 920]
    fused = fuse([Regions([both, alone, tiny], [0.5] * 3), Regions([both], [0.6])], photo)
    np.testing.assert_allclose(fused.boxes, [both, tiny, alone], atol=1e-3)
    assert fused.scores == pytest.approx([0.6, 0.5, 0.4])


def test_two_slanted_boards_do_not_vote_on_each_other():
    upper = np.array([[0, 100], [200, 0], [205, 10], [5, 110]])
    boards = Regions.from_corners([upper, upper + np.array([0, 16])], [0.9, 0.8])
    np.testing.assert_allclose(nms_with_voting(boards, 5).boxes, boards.boxes, atol=1e-3)


def test_a_boosted_model_adds_its_leaves_to_its_linear_part():
    """One tree: -1 if a is at most 1, or else 2 or 3 as b is at most 0 or not."""
    model = BoostedModel(
        columns=np.array(["a", "b"]),
        means=np.array([1.0, 0]),
        scales=np.array([2.0, 1]),
        weights=np.array([1.0, 0, 1, 10]),
        roots=np.array([0]),
        features=np.array([0, 0, 1, 0, 0]),
        thresholds=np.zeros(5),
        children=np.array([[1, 2], [1, 1], [3, 4], [3, 3], [4, 4]]),
        values=np.array([9.0, -1, 9, 2, 3]),
        depth=np.array(2),
    )
    terms = model.terms({"a": np.array([1, 3, 3]), "b": np.array([5, 0, 5])})
    assert (terms @ model.weights).tolist() == [9, 13, 14]


def test_cells_that_agree_are_averaged():
    cells = Regions([BOX, BOX + 4, BOX + 300], [0.8, 0.8, 0.3])
    np.testing.assert_allclose(nms_with_voting(cells, 20).boxes, [BOX + 2, BOX + 300], atol=0.01)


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
    )
    classifier.scorer = bundle.parts().classifier.scorer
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
    named.evidence["artworks"] = Artworks(
        brands=np.array(["Cola"]),
        vectors=AXES[:1],
        whitening=AXES,
        photo_centre=np.zeros(48),
        artwork_centre=np.zeros(48),
        negatives=AXES[40:],
        weights={"likeness": 2.0, "bias": -7.0},
    )
    return named


def test_artwork_raises_a_logo_and_leaves_clutter_alone(drawn):
    with_artwork = score(drawn, AXES[0]), score(drawn, AXES[15])
    del drawn.evidence["artworks"]
    assert with_artwork[0] >= score(drawn, AXES[0]) and with_artwork[1] == score(drawn, AXES[15])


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


def test_the_tuned_siglip_comes_nearer_to_full_size_than_the_published_one():
    photo = read_photo(Path(__file__).parents[2] / "examples/photos/street-01.jpg")
    boxes = Regions([[286, 158, 391, 244], [500, 127, 565, 170]])
    full, tuned, published = (
        Embedding(EmbeddingOptions(size=size)).describe(photo, boxes)["embedding"]
        for size in (224, None, tuning.SIGLIP_SIZE)
    )
    assert ((full * tuned).sum(axis=1) > (full * published).sum(axis=1) + 0.05).all()


def test_frames_that_are_classified_together_do_not_add_up_to_a_crowd():
    boxes = np.array([[100 * n, 0, 100 * n + 50, 20] for n in range(6)])
    one_picture = Regions(boxes)
    three_frames = Regions(boxes, data={FRAME: np.array([0, 1, 1, 1, 2, 2])})
    crowds = [
        np.expm1(region_columns(regions, Features({}))["crowding"])
        for regions in (one_picture, three_frames)
    ]
    assert np.allclose(crowds, [[6] * 6, [3] * 6])
