import numpy as np
import pytest

from logocli import Regions, SuppressionOptions, box_overlaps, brand_key, nms
from logocli._pipeline.suppression import suppress


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (([1, 2, 3, 4],), "shape"),
        (([[0, 0, 0, 5]],), "positive width"),
        (([[0, 0, np.nan, 5]],), "finite"),
        (([[0, 0, 5, 5]], [1, 2]), "1 scores"),
        (([[0, 0, 5, 5]], [1], []), "1 labels"),
    ],
)
def test_malformed_regions_are_refused(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        Regions(*arguments)


def test_indexing_merging_and_clipping():
    regions = Regions([[-5, 0, 5, 5], [20, 0, 30, 5]], [0.1, 0.9], ["a", "longer"])
    assert Regions.merge([regions[0], Regions.empty(), regions[[1]]]) == regions
    assert regions.best_first().labels.tolist() == ["longer", "a"]
    assert regions.clipped(10, 4) == Regions([[0, 0, 5, 4]], [0.1], ["a"])
    assert regions[1].scaled((2, 3)).boxes.tolist() == [[40, 0, 60, 15]]
    assert len(regions[[]]) == 0


def test_naming_takes_the_best_brands():
    named = Regions([[0, 0, 1, 1]]).named(np.array([[1, 3, 2]]), ["a", "b", "c"], best=2)
    assert named == Regions([[0, 0, 1, 1]] * 2, [3, 2], ["b", "c"])


def test_overlaps():
    others = np.array([[0, 0, 2, 2], [1, 0, 3, 2], [5, 5, 6, 6]])
    assert box_overlaps(others[:1], others)[0] == pytest.approx([1, 1 / 3, 0])


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("Coca-Cola", "cocacola", True),
        ("Caf\u00e9", "CAFE\u0301", True),
        ("靴", "鞄", False),
        ("+", "&", False),
    ],
)
def test_brand_keys(first, second, same):
    assert (brand_key(first) == brand_key(second)) is same


@pytest.mark.parametrize(
    ("box", "brand", "kept"),
    [
        ([40, 0, 140, 100], "a", False),
        ([40, 0, 140, 100], "b", True),
        ([10, 0, 110, 100], "b", False),
        ([10, 10, 30, 30], "a", False),
        ([10, 10, 30, 30], "b", True),
        ([90, 0, 190, 100], "a", True),
    ],
)
def test_suppression_of_a_weaker_box(box, brand, kept):
    regions = Regions([box, [0, 0, 100, 100]], [1, 2], [brand, "a"])
    assert suppress(regions, SuppressionOptions()) == regions[[1, 0] if kept else [1]]


def test_neighbours_vote_by_how_near_their_score_is():
    regions = Regions([[0, 0, 90, 90], [9, 0, 99, 90], [0, 9, 90, 99]], [2, 1.5, 0], ["a"] * 3)
    voted = suppress(regions, SuppressionOptions(vote_margin=1))
    assert voted.boxes[0] == pytest.approx([3, 0, 93, 90])


def test_columns_follow_their_rows():
    boxes = [[0, 0, 9, 9], [20, 0, 29, 9], [90, 0, 99, 9]]
    regions = Regions(boxes, [1, 3, 2], data={"text": ["a", "b", "c"]})
    assert regions.best_first().scaled(2).clipped(100, 100).column("text").tolist() == ["b", "a"]
    named = regions[:2].named(np.eye(2), ["X", "Y"], best=2)
    assert named.column("text").tolist() == ["a", "a", "b", "b"]
    merged = Regions.merge([regions[0], Regions(boxes[:1], data={"track": [7]})])
    assert (merged.data["text"].tolist(), merged.data["track"].tolist()) == (["a", ""], [0, 7])
    assert regions != regions.without_columns("text")
    with pytest.raises(ValueError, match="'text' must hold 3"):
        Regions(boxes, data={"text": ["a"]})


def test_nms_drops_near_copies_up_to_a_limit():
    boxes = np.array([[0, 0, 10, 10], [0, 0, 10, 9], [0, 0, 10, 7], [50, 0, 60, 9]], np.float32)
    assert nms(boxes, 0.8).tolist() == [0, 2, 3]
    assert nms(boxes, 0.8, limit=2).tolist() == [0, 2]
    assert nms(boxes, lambda row: boxes[:, 0] == boxes[row, 0]).tolist() == [0, 3]
