"""The default method with its real networks, on drawn boards."""

import json
from collections import Counter

import numpy as np
import pytest
from PIL import Image

import logocli
from drawn_frames import ARTWORK, Frame
from logocli import Photo, at_one_place, box_overlaps
from support import run_cli

SPONSORS = ["Voltano", "Quillfin", "Peakline Mutual", "Orbéna", "Marsh", "Total", "Gap"]


@pytest.fixture(scope="module")
def model():
    bundled = logocli.info("deep")
    bundled.prepare()
    return bundled.looking_for(SPONSORS)


def find(model, frame):
    return model.find(Photo(np.array(frame.image))).detections


def assert_one_detection_each(found, truth):
    same = at_one_place(truth.boxes, found.boxes) & (truth.labels[:, None] == found.labels)
    assert Counter(found.labels.tolist()) == Counter(truth.labels.tolist())
    assert same.sum(axis=1).tolist() == [1] * len(truth)


def test_boards_that_are_repeated_stacked_slanted_upright_and_partly_hidden(model):
    frame, left = Frame(), 20
    for _ in range(3):
        left = frame.board("Voltano", left, 130)
    frame.board("Peakline Mutual", 620, 115, text="PEAKLINE\nMUTUAL", colour="#143c8c")
    frame.board("Quillfin", 60, 240, turn=22, colour="#202020")
    frame.board("Orbéna", 860, 230, text="ORBENA", turn=90, colour="#5a1e78")
    frame.board("Quillfin", 420, 300, 40, colour="#0c5a78")
    frame.image.paste("#e0b020", (528, 280, 548, 400))
    assert_one_detection_each(find(model, frame), frame.truth)


def test_two_slanted_boards_one_under_the_other_stay_two_and_are_turned(model):
    frame = Frame()
    frame.board("Voltano", 300, 150, turn=24)
    frame.board("Quillfin", 312, 206, turn=24, colour="#143c8c")
    found = find(model, frame)
    assert sorted(found.labels) == ["Quillfin", "Voltano"] and found.is_turned.all()
    assert box_overlaps(found.outlines, found.outlines)[0, 1] < 0.2


def test_a_name_as_a_contract_spells_it_and_a_name_in_a_slogan(model):
    frame = Frame()
    frame.board("Zelmira Logistics", 60, 150, text="ZELMIRA")
    frame.board("Just Order Korvath", 500, 150, text="Korvath.com", colour="#c86400")
    frame.board("Quillfin", 300, 300, text="Fly Quillfin", colour="#143c8c")
    assert_one_detection_each(find(model.looking_for(frame.brands), frame), frame.truth)


def test_a_symbol_and_its_word_are_one_detection_however_large(model):
    frame = Frame()
    frame.board("Voltano", 20, 60, 130, mark="voltano")
    frame.board("Quillfin", 300, 380, 36, mark="quillfin", colour="#143c8c")
    found = find(model, frame)
    assert_one_detection_each(found, frame.truth)
    assert (box_overlaps(frame.truth.boxes, found.boxes).max(axis=1) > 0.6).all()


def test_forty_small_logos_at_720p_need_no_option(model):
    frame = Frame((1280, 720))
    for number in range(40):
        colour = ["#b01828", "#143c8c", "#202020"][number % 3]
        left, top = 40 + number % 8 * 152, 150 + number // 8 * 90
        frame.board(SPONSORS[number % 2], left, top, 17, colour=colour)
    assert_one_detection_each(find(model, frame), frame.truth)


def test_a_name_in_a_score_bar_or_a_caption_is_no_logo(model):
    frame = Frame()
    frame.board("Voltano", 360, 200)
    frame.write("MARSH        35        QUILLFIN        7", 60, 30, band="#181820")
    frame.write("The coach says that Voltano will stay for another year.", 150, 480, band="black")
    assert_one_detection_each(find(model, frame), frame.truth)


def test_names_in_prose_and_everyday_words_alone_are_no_logos(model):
    page = Frame((800, 500), (245, 245, 240))
    prose = (
        "Shares in Voltano rose on Monday, while the marsh beside\nthe new plant was drained. "
        "There is still a gap between its\nprices and those of\nQuillfin."
    )
    page.write(prose, 40, 40, 26, "black")
    page.write("Total", 40, 330, 30, "black")
    assert not find(model, page)


def test_a_board_beside_the_pitch_is_told_from_paint_on_it_and_from_artwork(model, tmp_path):
    frame = Frame((1280, 720), (70, 130, 50))
    crowd = np.random.default_rng(0).integers(20, 200, (40, 256, 1)) * [1, 0.85, 0.8]
    frame.image.paste(Image.fromarray(crowd.astype(np.uint8)).resize((1280, 190)))
    frame.image.paste("#b01828", (0, 186, 1280, 238))
    frame.board("Voltano", 540, 186)
    frame.board("Quillfin", 480, 500, 44, colour=(70, 130, 50))
    frame.save(tmp_path / "in/frame.jpg")
    artwork = Frame((500, 300), (255, 255, 255))
    artwork.write("Orbéna", 70, 90, 100, "#5a1e78")
    artwork.save(tmp_path / "in/artwork.jpg")
    logocli.detect(tmp_path / "in", tmp_path / "found.json", model=model, jobs=1)
    found = logocli.Regions.merge(
        x.detections for x in logocli.read_results(tmp_path / "found.json").photos
    )
    assets = dict(zip(found.labels.tolist(), found.column("asset").tolist(), strict=True))
    assert assets == {"Voltano": "LED board", "Quillfin": "floor", "Orbéna": "graphic"}


def test_other_names_artwork_and_unlisted_sponsors_through_the_command(tmp_path):
    frame = Frame()
    frame.board("Balkan Tyre Works", 60, 150, 40, text="BATYWO")
    frame.board("unknown", 420, 150, 40, text="ZELMIRA", colour="#143c8c", mark="peakline")
    frame.board("unknown", 420, 330, 40, text="Zelmira", colour="#143c8c", mark="peakline")
    frame.board("Client 7", 100, 300, 110, text="i", colour="#202020", mark="voltano")
    frame.save(tmp_path / "frames/a.jpg")
    (tmp_path / "sponsors.csv").write_text(
        "Brand;Other names;Artwork\nBalkan Tyre Works;Batywo, BTW Tyres;\nЖильё;;\n"
        f"Client 7;;{ARTWORK / 'voltano.png'}\n",
        "utf-8",
    )
    done = run_cli("detect", "frames", "--brands", "sponsors.csv", cwd=tmp_path)
    (photo,) = logocli.read_results(tmp_path / "detections.json").photos
    assert_one_detection_each(photo.detections, frame.truth)
    assert "cannot read the script of Жильё" in done.stderr
    assert done.stdout.lower().partition("text read in them")[2].split()[4:7] == [
        "zelmira",
        "1",
        "2",
    ]

    run_cli("detect", "frames", "--brands", "Voltano", "--no-unknown", cwd=tmp_path)
    categories = json.loads((tmp_path / "detections.json").read_text())["categories"]
    assert [category["name"] for category in categories] == ["Voltano"]
