"""Users' files are not misread, and none of them is lost."""

import json
import os
import shutil
import subprocess
import zipfile

import numpy as np
import openpyxl
import pytest
from PIL import Image

import logocli
from logocli._formats.results.drawing import draw_regions
from support import COMMAND, cli_environment, detections_in, toy_pixels, write_toy_folder

BOX = (20, 10, 40, 30)
PHOTOS = {"a.png": [("Ruby", *BOX)], "b.png": [("Moss", *BOX)]}


@pytest.fixture
def folder(tmp_path):
    return write_toy_folder(tmp_path / "photos", PHOTOS)


@pytest.fixture
def writers(folder, toy_data, toy_model, detect):
    """Each way to write a file, by the name of that file."""
    found, quick = detect(folder).output, {"model": toy_model, "jobs": 1}
    return {
        "detect.json": lambda out: logocli.detect(folder, out, **quick),
        "summary.csv": lambda out: logocli.detect(folder, found, summary=out, **quick),
        "propose.json": lambda out: logocli.propose(folder, out, proposer="blobs", jobs=1),
        "search.json": lambda out: logocli.search(folder, out, like=folder / "a.png", **quick),
        "train.model": lambda out: logocli.train(toy_data, out, method="toy", jobs=1),
        "eval.json": lambda out: logocli.evaluate(folder, found, json_file=out),
        "eval.html": lambda out: logocli.evaluate(folder, found, report=out),
        "convert.csv": lambda out: logocli.convert(found, out, to="csv"),
        "report.html": lambda out: logocli.report(found, out),
        "report.xlsx": lambda out: logocli.report(found, out),
    }


def test_every_command_keeps_a_users_file_and_refuses_a_read_only_one(writers, tmp_path):
    for name, write in writers.items():
        (path := tmp_path / name).write_text("mine")
        path.chmod(0o444)
        with pytest.raises(logocli.UsageError, match="read-only"):
            write(path)
        path.chmod(0o644)
        write(path)
        assert path.with_stem(f"{path.stem}.1").read_text() == "mine", name


def test_pictures_never_go_into_a_users_folder(folder, detect, tmp_path):
    (tmp_path / "repository/.git").mkdir(parents=True)
    logocli.convert(folder, tmp_path / "converted", to="voc")
    for place in "repository", "converted":
        with pytest.raises(logocli.UsageError, match="other files"):
            detect(folder, draw=tmp_path / place)


def test_a_rerun_respects_curated_crops(folder, detect, tmp_path):
    crops = tmp_path / "crops"
    write_toy_folder(folder, PHOTOS | {"c.png": [("Ruby", *BOX)]})
    detect(folder, crops=crops)
    (crops / "Ruby/a.png.1.jpg").rename(crops / "Moss/a.png.1.jpg")
    (folder / "c.png").unlink()
    detect(folder, crops=crops)
    names = sorted(path.relative_to(crops).as_posix() for path in crops.rglob("*.jpg"))
    assert names == ["Moss/a.png.1.jpg", "Moss/b.png.1.jpg"]


@pytest.mark.parametrize("to", ["coco", "voc", "yolo", "csv"])
def test_splits_are_kept(tmp_path, to):
    write_toy_folder(tmp_path / "set/train", PHOTOS)
    write_toy_folder(tmp_path / "set/valid", {"a.png": [("Navy Blue", *BOX)]})
    logocli.convert(tmp_path / "set", tmp_path / "out", to=to)
    for split, labels in ("train", ["Ruby", "Moss"]), ("val", ["Navy Blue"]):
        examples = logocli.read_dataset([tmp_path / "out"], split=split).examples
        assert [label for one in examples for label in one.truth.labels] == labels


def test_eval_tells_of_photos_that_were_trained_on(toy_data, folder, detect):
    assert logocli.evaluate(toy_data, detect(toy_data).output).trained_on == 12
    assert logocli.evaluate(folder, detect(folder).output).trained_on == 0


def write_workbook(folder):
    book = openpyxl.Workbook()
    for row in (
        ["Labels"],
        [],
        ["File", "Brand", "xmin", "ymin", "xmax", "ymax"],
        ["a.jpg", "Ruby", 20, "10", 60, 40],
    ):
        book.active.append(row)
    book.save(folder / "labels.xlsx")


def labelme(kind, points):
    shape = {"label": "Ruby", "shape_type": kind, "points": points}
    return {"a.json": json.dumps({"shapes": [shape], "imagePath": "a.jpg"})}


@pytest.mark.parametrize(
    "files",
    [
        labelme("rectangle", [[60, 40], [20, 10]]),
        labelme("polygon", [[20, 10], [60, 20], [30, 40]]),
        {"annotation.txt": "a.jpg Ruby 1 20 10 60 40 \na.jpg Ruby 2 20 10 60 40 \n"},
        {"a.gt_data.txt": "20 10 60 40 0 -1 mask00 0 0\n", "className2ClassID.txt": "Ruby\t0\n"},
        write_workbook,
    ],
    ids=["labelme", "polygon", "flickr27", "flickr47", "workbook"],
)
def test_further_label_formats(tmp_path, files):
    is_png = not callable(files) and "a.gt_data.txt" in files
    Image.fromarray(toy_pixels([])).save(tmp_path / ("a.png" if is_png else "a.jpg"))
    for name, text in files(tmp_path) or () if callable(files) else files.items():
        (tmp_path / name).write_text(text)
    (example,) = logocli.read_dataset([tmp_path]).examples
    assert (example.truth.labels.tolist(), example.truth.boxes.tolist()) == (
        ["Ruby"],
        [[20, 10, 60, 40]],
    )


@pytest.mark.parametrize(
    "files",
    [
        {"Ruby/a.dat.json": '{"marks": [1, 2, 3, 4]}', "Ruby/a.json": '{"boxes": [[1, 2, 3, 4]]}'},
        {"Ruby/a.json": labelme("point", [[20, 10]])["a.json"]},
        {"annotations.json": '{"images": ' + "[" * 5000},
        {"data.yaml": "names: " + "[" * 5000},
    ],
    ids=["not understood", "a point", "deep JSON", "deep YAML"],
)
def test_labels_that_cannot_be_read_are_named(tmp_path, files):
    (tmp_path / "Ruby").mkdir()
    Image.fromarray(toy_pixels([])).save(tmp_path / "Ruby/a.jpg")
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    with pytest.raises(logocli.LogocliError, match=r"(a|annotations|data)\.(dat\.)?(json|yaml)"):
        logocli.read_dataset([tmp_path])


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Disney\nDisney+\n#1 Pizza\n# a remark\n", ["Disney", "Disney+", "#1 Pizza"]),
        ("Sponsors 2026\n\nSponsor;Tier\nNike;1\nPuma;2\n", ["Nike", "Puma"]),
        ("Sponsor\nNike\n", ["Nike"]),
        ("Nike\nPuma\nName\nGap\n", ["Nike", "Puma", "Name", "Gap"]),
    ],
)
def test_brand_lists(tmp_path, text, names):
    (tmp_path / "brands.txt").write_text(text)
    assert [brand.name for brand in logocli.read_brands(str(tmp_path / "brands.txt"))] == names


def test_a_heading_alone_is_no_brand(tmp_path):
    (tmp_path / "brands.csv").write_text("brand,other names\n")
    with pytest.raises(logocli.UsageError, match="No brand is named"):
        logocli.read_brands(tmp_path / "brands.csv")


def test_a_replaced_photo_does_not_get_the_old_boxes(folder, detect, tmp_path):
    found = detect(folder).output
    shutil.copy(folder / "b.png", folder / "a.png")
    assert [one.name for one in logocli.report(found, tmp_path / "r.html").unread] == ["a.png"]
    with pytest.raises(logocli.LogocliError, match="changed"):
        logocli.convert(found, tmp_path / "out", to="yolo")


def test_white_on_transparent_and_floating_point_are_not_blank(tmp_path):
    white = np.full((40, 40, 4), (255, 255, 255, 0), np.uint8)
    white[10:30, 10:30, 3] = 255
    Image.fromarray(white).save(tmp_path / "white.png")
    Image.fromarray(np.linspace(0, 255, 1600, dtype=np.float32).reshape(40, 40)).save(
        tmp_path / "f.tif"
    )
    assert np.ptp(logocli.read_photo(tmp_path / "white.png").pixels) > 200
    assert logocli.read_photo(tmp_path / "f.tif").pixels.mean() == pytest.approx(127.5, abs=1)


def test_every_page_is_searched_and_what_cannot_be_read_is_listed(detect, tmp_path):
    first, second = (Image.fromarray(toy_pixels(logos)) for logos in PHOTOS.values())
    (folder := tmp_path / "documents").mkdir()
    for name in "a.pdf", "b.tif":
        first.copy().save(folder / name, save_all=True, append_images=[second.copy()])
    first.save(folder / "c.jp2")
    (folder / "d.jxl").write_bytes(b"\xff\x0a" + bytes(99))
    (folder / "e.pptx").write_bytes(b"PK\x03\x04" + bytes(99))
    summary = detect(folder)
    found = [[logo[0] for logo in logos] for logos in detections_in(summary.output).values()]
    assert found == [["Ruby"], ["Moss"], ["Ruby"], ["Moss"], ["Ruby"]]
    assert [one.name for one in summary.skipped] == ["d.jxl", "e.pptx"]


def test_photos_in_an_archive(folder, detect, tmp_path):
    with zipfile.ZipFile(tmp_path / "photos.zip", "w") as archive:
        archive.write(folder / "a.png", "in/a.png")
    summary = detect(f"zip://in::{tmp_path / 'photos.zip'}")
    assert detections_in(summary.output) == {"a.png": PHOTOS["a.png"]}


@pytest.mark.parametrize("output", ["found.json", "found.csv"])
def test_our_own_output_is_read_whatever_the_names(folder, detect, tmp_path, output):
    (folder / "a.png").rename(folder / " a.png")
    (folder / "b.png").rename(folder / os.fsdecode(b"\xe9.png"))
    found = detect(folder).output
    logocli.convert(found, tmp_path / output, to="csv" if "csv" in output else "coco")
    assert logocli.evaluate(tmp_path / output, found).overall.recall == 1


def test_tables_survive_an_old_encoding(folder, detect):
    labels = folder / "annotations.json"
    labels.write_text(labels.read_text().replace("Ruby", "\\u4e09\\u83f1"))
    done = subprocess.run(
        [*COMMAND, "eval", "--gt", labels, "--pred", labels],
        env=cli_environment() | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
    )
    assert (done.returncode, b"Moss" in done.stdout) == (0, True)


@pytest.mark.parametrize("names", [("Жиль", "Луко"), ("三菱", "电机")])
def test_names_in_other_scripts_are_drawn(names):
    photo = logocli.Photo(toy_pixels([], (320, 240)))
    regions = (logocli.Regions([[40, 60, 200, 160]], [0.9], [name]) for name in names)
    first, second = (np.asarray(draw_regions(photo, own)).min(axis=2) > 200 for own in regions)
    assert (first != second).sum() > 30  # Empty boxes would be alike.


def test_svg_past_the_limits_is_refused(tmp_path):
    svg = '<svg xmlns="http://www.w3.org/2000/svg">' + "<g>" * 9000 + "</g>" * 9000 + "</svg>"
    (tmp_path / "deep.svg").write_text(svg)
    (tmp_path / "brands.csv").write_text("brand,artwork\nRuby,deep.svg\n")
    with pytest.raises(logocli.LogocliError, match=r"deep\.svg"):
        logocli.read_brands(str(tmp_path / "brands.csv"))
