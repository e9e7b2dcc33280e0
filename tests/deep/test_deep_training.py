"""Learning from a few frames of a fixed camera, with the real networks."""

import shutil

import numpy as np
import pytest
from PIL import Image

import logocli
from drawn_frames import ARTWORK, Frame
from logocli import Photo, box_overlaps

PATTERN = np.array([[300, 170, 372, 194]])
QUICK = {"training": {"scenes": 0, "closeups": 2}, "adapted": {"steps": 300}}


def frame(number):
    """Return a board, a faint weave that looks like no logo, and a player who moves."""
    own = Frame((480, 270))
    own.board("Zelmira", 40, 40, 24)
    weave = np.random.default_rng(1).integers(-25, 25, (4, 12, 1)) + np.array([60, 110, 80])
    own.image.paste(Image.fromarray(weave.astype(np.uint8)).resize((72, 24)), (300, 170))
    own.image.paste("#305030", (40 + 50 * number, 170, 52 + 50 * number, 210))
    return own


def found_in(model, number):
    model.prepare()
    return model.find(Photo(np.array(frame(number).image))).detections


def best(found, brand, box):
    own = found[found.labels == brand]
    return own.scores[box_overlaps(own.boxes, box)[:, 0] > 0.5].max(initial=0)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Add three frames to a model of one name. The last frame's board is not boxed."""
    folder, rows = tmp_path_factory.mktemp("frames"), ["file,brand,xmin,ymin,xmax,ymax"]
    for number in range(3):
        frame(number).save(folder / f"{number}.jpg")
        boxes = {"Client 7": PATTERN[0]} | ({"Zelmira": frame(0).boxes[0]} if number < 2 else {})
        rows += [",".join(map(str, [f"{number}.jpg", x, *box])) for x, box in boxes.items()]
    (folder / "labels.csv").write_text("\n".join(rows))
    logocli.add_brand(folder / "old.model", "Voltano", other_names=["Volta"])
    path = folder / "new.model"
    return path, logocli.train(
        folder / "labels.csv", path, model=folder / "old.model", settings=QUICK, jobs=1
    )


def test_what_the_head_does_not_propose_is_learned_and_the_old_brands_stay(trained):
    model, later = logocli.load_model(trained[0]), frame(4)
    later.board("Voltano", 250, 40, 24, text="VOLTA", colour="#143c8c")
    model.prepare()
    found = model.find(Photo(np.array(later.image))).detections
    assert sorted(found.labels) == ["Client 7", "Voltano", "Zelmira"]
    assert best(found, "Client 7", PATTERN) > 0.5


def test_the_unboxed_logo_and_the_single_shot_are_told(trained):
    assessment = trained[1].assessment
    assert {(one.photo[-5:], one.brand) for one in assessment.unboxed} == {("2.jpg", "Zelmira")}
    assert assessment.is_one_shot and assessment.brands["Client 7"].recall == 1


def test_artwork_without_the_name_does_not_lower_a_trained_brand(trained, tmp_path):
    path, board = shutil.copy(trained[0], tmp_path), np.array(frame(0).boxes)
    before = best(found_in(logocli.load_model(path), 4), "Zelmira", board)
    after = logocli.add_brand(path, "Zelmira", [ARTWORK / "peakline.png"], use_name=False)
    assert best(found_in(after, 4), "Zelmira", board) >= before - 1e-4 > 0.5


def test_a_crop_is_found_again_in_other_frames(tmp_path):
    frame(0).image.crop(PATTERN[0].tolist()).save(tmp_path / "crop.png")
    model = logocli.add_brand(tmp_path / "m.model", "Client 7", [tmp_path / "crop.png"])
    found = found_in(model, 4)
    assert len(found) == 1 and best(found, "Client 7", PATTERN) > 0.5


def test_search_finds_words_and_crops(tmp_path):
    frame(0).save(tmp_path / "photos/a.jpg")
    other = Frame((480, 270))
    other.board("Korvath", 200, 100, 30, colour="#143c8c")
    other.save(tmp_path / "photos/b.jpg")
    other.image.crop(np.add(other.boxes[0], [-4, -4, 4, 4]).tolist()).save(tmp_path / "crop.png")
    for query, name in ({"text": "zelmíra"}, "a.jpg"), ({"like": tmp_path / "crop.png"}, "b.jpg"):
        found = logocli.search(tmp_path / "photos", tmp_path / "found.json", jobs=1, **query)
        assert found.matches[0].name == name


def test_another_proposers_scores_are_not_taken_for_chances(tmp_path):
    seats = Frame((200, 120), (30, 30, 40))
    for number in range(8):
        left, top = 20 + number % 4 * 42, 20 + number // 4 * 44
        seats.image.paste("#c02020", (left, top, left + 28, top + 30))
    seats.save(tmp_path / "seats.jpg")
    model = logocli.info("deep")
    summary = logocli.detect(
        tmp_path / "seats.jpg", tmp_path / "f.json", model=model, proposer="mser", jobs=1
    )
    assert summary.found == {}
