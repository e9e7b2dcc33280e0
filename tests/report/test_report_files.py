"""What `logocli report` reads and writes, without a browser."""

import base64
import io
import re

import numpy as np
import pytest
from PIL import Image

import logocli
from logocli_toy import Blobs, MeanColour, NearestMean
from pages import looking_like
from support import write_toy_folder

LOGO = "Ruby", 10, 20, 50, 40, 0.9
FOUND = {"a.png": [LOGO], "b.png": []}


def pictures_in(page):
    found = re.findall(r'src="data:image/jpeg;base64,(.*?)"', page.read_text("utf-8"))
    return [base64.b64decode(text) for text in found]


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def test_the_page_is_one_file_whose_pictures_keep_to_their_limit(write_found, cli, tmp_path):
    write_found({f"{x}.png": [(f"Brand {x // 2}", *LOGO[1:], looking_like(x))] for x in range(50)})
    cli("report", "--jobs", "2")
    assert len(pictures_in(tmp_path / "report.html")) == 50
    cli("report", "--inside", "0.02")
    assert 18_000 < sum(map(len, pictures_in(tmp_path / "report.html"))) <= 20_000
    assert names_in(tmp_path) == ["detections.json", "photos", "report.html"]


def test_a_crop_has_its_logo_in_the_middle(write_found, tmp_path):
    logos = [("Ruby", 10, 20, 50, 40), ("Navy Blue", 140, 60, 20, 50)]
    write_toy_folder(tmp_path / "photos", {"a.png": logos})
    outside = ("Moss", 500, -90, 10, 10, 0.9)
    found = write_found({"a.png": [*((*logo, 0.9) for logo in logos), outside]})
    page = logocli.report(found, tmp_path / "report.html").output
    middles = [np.asarray(Image.open(io.BytesIO(jpeg)))[67, 120] for jpeg in pictures_in(page)]
    expected = np.array([(220, 30, 30), (30, 30, 200), (238, 238, 238)])
    assert np.array(middles) == pytest.approx(expected, abs=4)


def test_a_users_own_page_and_one_of_other_results_are_kept(write_found, tmp_path):
    (tmp_path / "report.html").write_text("<p>Mine")
    for found in FOUND, FOUND, {"b.png": []}:
        logocli.report(write_found(found), tmp_path / "report.html")
    assert (tmp_path / "report.1.html").read_text() == "<p>Mine"
    assert len(list(tmp_path.glob("*.html"))) == 3


def test_moved_missing_and_changed_photos(write_found, cli, tmp_path):
    write_found({f"{name}.png": [(name, *LOGO[1:])] for name in "abc"})
    moved = (tmp_path / "photos").rename(tmp_path / "moved")
    assert "give their folder with --photos" in cli("report", status=1).stderr
    assert names_in(tmp_path) == ["detections.json", "moved"]
    (moved / "b.png").unlink()
    Image.new("RGB", (120, 160)).save(moved / "c.png")
    assert "Counted but not shown: 2 files" in cli("report", "--photos", "moved", status=3).stdout
    assert len(pictures_in(tmp_path / "report.html")) == 1
    assert "it has changed since it was searched" in (tmp_path / "report.html").read_text("utf-8")


def test_a_model_groups_the_unknown_logos_of_older_results(write_found, toy_model, tmp_path):
    box, brands = (10, 20, 50, 40), ["Ruby", "Moss", "Ruby", "Ruby"]
    write_toy_folder(tmp_path / "photos", {f"{n}.png": [(brands[n], *box)] for n in range(4)})
    found = write_found({f"{n}.png": [("unknown", *box, 0.9)] for n in range(4)})
    for model, groups in (None, ["1"] * 4), (toy_model, ["3", "1"]):
        page = logocli.report(found, tmp_path / "report.html", model=model).output
        assert re.findall(r"<span>(\d) photo", page.read_text("utf-8")) == groups


def test_a_feature_chooses_the_columns_that_say_what_is_alike():
    class Choosy(MeanColour):
        name = "choosy"

        def appearance(self, rows):
            return rows[:, :2]

    parts = logocli.Parts(Blobs(), (MeanColour(), Choosy()), NearestMean())
    features = logocli.Features({"mean-colour": np.ones((1, 3)), "choosy": np.ones((1, 3))})
    assert parts.descriptors(features).shape == (1, 5)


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
