"""Regions with four corners, from their geometry to the results and the drawings."""

import json

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

import logocli
from logocli import Regions, box_areas, box_overlaps
from logocli._formats.results.drawing import draw_regions
from logocli._pipeline.suppression import suppress
from support import install_plugin

# Two boards, 10 pixels thick and one just under the other, whose upright boxes nearly coincide.
UPPER = [[10, 10], [110, 70], [110, 80], [10, 20]]
LOWER = [[10, 21], [110, 81], [110, 91], [10, 31]]
PLUGIN = f"""
import logocli


class Slanted(logocli.Proposer):
    '''Proposes two slanted boards and an upright one.'''

    name = "slanted"

    def propose(self, photo):
        boards = logocli.Regions.from_corners({[UPPER, LOWER]}, [0.9, 0.8])
        return logocli.Regions.merge([boards, logocli.Regions([[120, 100, 150, 110]], [0.7])])


@logocli.hookimpl
def register_proposers():
    return [Slanted]
"""


@pytest.fixture
def boards():
    return Regions.from_corners([UPPER, LOWER], [0.9, 0.8])


def test_areas_and_overlaps_go_by_the_corners(boards):
    assert boards.boxes.tolist() == [[10, 10, 110, 80], [10, 21, 110, 91]]
    assert box_areas(boards.outlines) == pytest.approx([1000, 1000], rel=1e-4)
    assert box_overlaps(boards.boxes, boards.boxes)[0, 1] > 0.7
    assert box_overlaps(boards.outlines, boards.outlines) == pytest.approx(np.eye(2), abs=1e-4)
    assert box_overlaps(boards.outlines, boards.boxes)[0, 0] == pytest.approx(1 / 7, rel=1e-4)


def test_corners_follow_a_box_that_is_scaled_merged_or_cut(boards):
    assert boards.scaled((2, 0.5)).corners[0] == pytest.approx(
        np.multiply(UPPER, (2, 0.5)), abs=1e-4
    )
    merged = Regions.merge([Regions([[0, 0, 4, 2]]), boards])
    assert merged.is_turned.tolist() == [False, True, True]
    assert merged.corners[0].tolist() == [[0, 0], [4, 0], [4, 2], [0, 2]]
    assert merged.clipped(200, 75).corners[1] == pytest.approx(
        np.minimum(UPPER, (200, 75)), abs=1e-4
    )


def test_two_slanted_boards_of_one_brand_stay_two_and_keep_their_boxes(boards):
    kept = suppress(boards, logocli.SuppressionOptions(vote_margin=1))
    assert kept.boxes == pytest.approx(boards.boxes)
    assert len(suppress(Regions(boards.boxes, boards.scores), logocli.SuppressionOptions())) == 1
    assert logocli.nms(boards.outlines, 0.5).tolist() == [0, 1]


def test_size_is_that_of_the_boards_and_not_of_their_upright_boxes(boards):
    named = Regions(boards.boxes, boards.scores, ["Ruby"] * 2, boards.data)
    photo = logocli.PhotoResult("a.png", 200, 100, named, Regions.empty())
    assert logocli.totals_by_brand([photo])["Ruby"].mean_share == pytest.approx(0.1, rel=1e-4)


def test_they_are_written_as_a_segmentation_and_read_again(cli, tmp_path):
    plugin = install_plugin(tmp_path / "plugins", "logocli-slanted", PLUGIN)
    Image.new("RGB", (160, 120), "white").save(tmp_path / "a.png")
    cli("propose", "a.png", "--proposer", "slanted", plugins=[plugin])
    upper, _, upright = json.loads((tmp_path / "proposals.json").read_text())["annotations"]
    assert upper["segmentation"] == [np.ravel(UPPER).tolist()]
    assert (upper["bbox"], upper["area"]) == ([10, 10, 100, 70], 1000)
    assert "segmentation" not in upright and not any("corner" in key for key in upper)
    assert COCO(tmp_path / "proposals.json").annToMask(upper).sum() == pytest.approx(1000, rel=0.02)
    (photo,) = logocli.read_results(tmp_path / "proposals.json").photos
    assert photo.detections.corners[:2] == pytest.approx(np.array([UPPER, LOWER]), abs=0.01)


def test_the_corners_are_drawn_and_not_the_upright_box(boards):
    drawn = draw_regions(logocli.Photo(np.full((120, 160, 3), 255, np.uint8)), boards)
    is_inked = drawn.min(axis=2) < 200
    assert is_inked[61, 60] and not is_inked[91, 20]


@pytest.mark.parametrize(
    "segmentation", [[], [[0, 0, 9, 0, 9, 9]], {"counts": [], "size": [9, 9]}, [[1e9] * 8]]
)
def test_another_tools_outline_leaves_its_box_upright(segmentation, tmp_path):
    box = {"image_id": 1, "category_id": 1, "bbox": [0, 0, 9, 9], "segmentation": segmentation}
    document = {
        "images": [{"id": 1, "file_name": "a.png", "width": 9, "height": 9}],
        "categories": [{"id": 1, "name": "Ruby"}],
        "annotations": [box],
    }
    (tmp_path / "found.json").write_text(json.dumps(document))
    (photo,) = logocli.read_results(tmp_path / "found.json").photos
    assert photo.detections.is_turned.tolist() == [False]
