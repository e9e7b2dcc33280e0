"""What `logocli report` reads and writes, without a browser."""

import json
import re

import numpy as np
import pytest
from PIL import Image

import logocli
from logocli._report import visibility_page
from logocli._report.clustering import model_embedder
from logocli_toy import Blobs, MeanColour, NearestMean
from support import toy_pixels, write_toy_folder

FOUND = {"a.png": [("Ruby", 10, 20, 50, 40, 0.9)], "b.png": []}


def page_data(path):
    return json.loads(re.search(r'id="data">(.*?)</script>', path.read_text("utf-8"))[1])


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_many_pictures_go_beside_the_page_and_are_never_searched(
    write_found, cli, toy_model, tmp_path
):
    write_found({f"{number}.png": FOUND["a.png"] for number in range(50)})
    done = cli("report", "-o", "photos/report.html", "--inside", "0.01", "--jobs", "2")
    assert "Keep the folder photos/report-pictures beside it" in done.stdout
    assert len(list(tmp_path.glob("photos/report-pictures/*.jpg"))) == 100
    assert "base64" not in (tmp_path / "photos/report.html").read_text("utf-8")
    assert (
        logocli.detect(tmp_path / "photos", tmp_path / "again.json", model=toy_model).photos == 50
    )


def test_a_crop_sheet_holds_each_logo_in_its_cell(write_found, tmp_path):
    logos = [("Ruby", 10, 20, 50, 40), ("Navy Blue", 100, 60, 20, 50)]
    write_toy_folder(tmp_path / "photos", {"a.png": logos})
    outside = ("Moss", 500, -90, 10, 10, 0.9)
    found = write_found({"a.png": [*((*logo, 0.9) for logo in logos), outside]})
    written = logocli.report(found, tmp_path / "report.html", inside_megabytes=0)
    sheet = np.asarray(Image.open(next(written.pictures.glob("*-crops.jpg"))))
    assert sheet[64, 64::128] == pytest.approx(
        np.array([(220, 30, 30), (30, 30, 200), (77, 77, 77)]), abs=4
    )


def test_pictures_stay_for_as_long_as_a_page_shows_them(write_found, tmp_path):
    page = tmp_path / "out" / "report.html"
    folder = logocli.report(write_found(FOUND), page, inside_megabytes=0).pictures
    (folder / "mine.jpg").write_text("mine")
    other = write_found({"b.png": []})
    logocli.report(other, page, inside_megabytes=0)
    assert len(list(folder.glob("*.jpg"))) == 5
    (page.parent / "report.1.html").unlink()
    logocli.report(other, page, inside_megabytes=0)
    assert len(list(folder.glob("*.jpg"))) == 2
    (folder / "mine.jpg").unlink()
    assert logocli.report(other, page).pictures is None
    assert names_in(page.parent) == ["report.html"]


def test_a_users_own_page_and_folder_are_kept(write_found, tmp_path):
    (tmp_path / "report.html").write_text("<p>Mine")
    (tmp_path / "report-pictures").mkdir()
    written = logocli.report(write_found(FOUND), tmp_path / "report.html", inside_megabytes=0)
    assert (tmp_path / "report.1.html").read_text() == "<p>Mine"
    assert written.pictures.name == "report-pictures-2"
    assert names_in(tmp_path / "report-pictures") == []


def test_moved_missing_and_changed_photos(write_found, cli, tmp_path):
    write_found(FOUND | {"c.png": []})
    moved = (tmp_path / "photos").rename(tmp_path / "moved")
    assert "give their folder with --photos" in cli("report", status=1).stderr
    assert names_in(tmp_path) == ["detections.json", "moved"]
    (moved / "b.png").unlink()
    Image.new("RGB", (120, 160)).save(moved / "c.png")
    assert "Counted but not shown: 2 files" in cli("report", "--photos", "moved", status=3).stdout
    data = page_data(tmp_path / "report.html")
    assert (data["root"], data["pictured"]) == (str(moved), [0])
    assert data["unread"][1] == ["c.png", "it has changed since it was searched"]


def test_photos_without_a_logo_are_pictured_up_to_a_limit(write_found, tmp_path, monkeypatch):
    monkeypatch.setattr(visibility_page, "_MAX_EMPTY_PHOTOS", 3)
    found = write_found({f"{n}.png": FOUND["a.png"] * (n == 1) for n in range(8)})
    assert page_data(logocli.report(found, tmp_path / "r.html").output)["pictured"] == [0, 1, 4, 7]


def test_the_results_own_model_groups_the_unknown(write_found, toy_model, tmp_path, caplog):
    """The rectangles have the same edges, and only the toy model's feature sees their colour."""
    box, brands = (10, 20, 50, 40), ["Ruby", "Moss", "Ruby", "Moss"]
    write_toy_folder(tmp_path / "photos", {f"{n}.png": [(brands[n], *box)] for n in range(4)})
    info = {"root": str(tmp_path / "photos"), "model": {"name": "toy.model", "method": "toy"}}
    found = write_found({f"{n}.png": [("unknown", *box, 0.9)] for n in range(4)}, info=info)
    logocli.report(found, tmp_path / "report.html")
    assert "give a model with --model" in caplog.text

    (tmp_path / "toy.model").write_bytes(toy_model.read_bytes())
    rows = page_data(logocli.report(found, tmp_path / "report.html").output)["groups"]
    first, second, third, fourth = (group for *_, group in rows)
    assert first == third != second == fourth


def test_a_feature_chooses_the_columns_that_say_what_is_alike():
    class Choosy(MeanColour):
        def appearance(self, rows):
            return rows[:, :2]

    photo, box = logocli.Photo(toy_pixels([])), logocli.Regions([[0, 0, 9, 9]])
    for features, width in ((MeanColour(),), 3), ((MeanColour(), Choosy()), 5):
        embedder = model_embedder(logocli.Parts(Blobs(), features, NearestMean()))
        assert embedder.embed(photo, box).shape == (1, width)


@pytest.mark.parametrize(
    ("output", "more", "message"),
    [
        ("detections.json", {}, "ends in .html"),
        ("report.html", {"info": {"kind": "proposals"}}, "holds proposals"),
    ],
)
def test_wrong_requests_are_refused(write_found, tmp_path, output, more, message):
    with pytest.raises(logocli.UsageError, match=message):
        logocli.report(write_found(FOUND, **more), tmp_path / output)
