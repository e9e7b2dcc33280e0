import json
import shutil

import numpy as np
import pytest
from PIL import Image
from pycocotools.coco import COCO

import layouts
import logocli
from layouts import BRANDS, PHOTOS, write
from support import COLOURS, detections_in, toy_pixels


def boxes_of(dataset):
    return {
        path.name: sorted(
            (label, x, y, right - x, bottom - y)
            for label, (x, y, right, bottom) in zip(
                example.truth.labels.tolist(), example.truth.boxes.tolist(), strict=True
            )
        )
        for path, example in zip(dataset.paths, dataset.examples, strict=True)
    }


EXPECTED = {name: sorted(logos) for name, logos in PHOTOS.items()}


@pytest.fixture(scope="module")
def results(tmp_path_factory, toy_model):
    folder = write(tmp_path_factory.mktemp("detected"), {})
    return logocli.detect(folder, folder / "detections.json", model=toy_model, jobs=1).output


@pytest.mark.parametrize("layout", layouts.RIGHT)
def test_each_tools_export_gives_the_same_boxes(tmp_path, results, layout):
    dataset = logocli.read_dataset([write(tmp_path, *layouts.RIGHT[layout])])
    assert (boxes_of(dataset), sorted(dataset.brands)) == (EXPECTED, BRANDS)
    assert len(dataset.examples) == 3
    assert logocli.evaluate(tmp_path, results).overall.map == pytest.approx(1)


@pytest.mark.parametrize("layout", ["coco-cvat", "voc", "yolo-labelimg", "yolo"])
def test_a_data_set_is_found_from_inside_it(tmp_path, monkeypatch, layout):
    write(tmp_path, *layouts.RIGHT[layout])
    inner = next(x for x in tmp_path.iterdir() if x.name.lower() in ("annotations", "labels"))
    for start, source in (tmp_path, "."), (tmp_path, inner.name), (inner, "."):
        monkeypatch.chdir(start)
        assert boxes_of(logocli.read_dataset([source])) == EXPECTED, (start, source)


@pytest.mark.parametrize("layout", layouts.WRONG)
def test_labels_that_cannot_be_right_are_refused_by_file_and_entry(tmp_path, layout):
    files, message = layouts.WRONG[layout]
    with pytest.raises(logocli.LogocliError, match=message):
        logocli.read_dataset([write(tmp_path, files)])


def test_boxes_on_a_photo_stored_sideways_are_upright(tmp_path):
    write(tmp_path, {"annotations.json": layouts.coco()})
    (exif := Image.Exif())[0x0112] = 6
    Image.fromarray(np.rot90(toy_pixels(PHOTOS["a.png"]))).save(tmp_path / "a.png", exif=exif)
    assert boxes_of(logocli.read_dataset([tmp_path])) == EXPECTED
    logocli.convert(tmp_path, tmp_path / "out", to="voc")
    assert Image.open(tmp_path / "out/JPEGImages/a.jpg").size == (160, 120)
    assert len(logocli.read_dataset([tmp_path]).examples) == 3


def test_turned_boxes_become_the_box_around_them(tmp_path):
    document = layouts.coco()
    document["annotations"][0]["attributes"] = {"rotation": 90.0}
    tasks = layouts.studio()
    tasks[0]["annotations"][0]["result"][0]["value"] |= {"x": 50, "rotation": 90}
    write(tmp_path, {"cvat.json": document, "studio.json": tasks})
    for name, corners in ("cvat.json", [25, 15, 55, 63]), ("studio.json", [50, 24, 80, 72]):
        truth = logocli.read_dataset([tmp_path / name]).examples[0].truth
        assert truth.boxes[0].tolist() == pytest.approx(corners)


def test_a_crowd_is_neither_a_logo_nor_background(tmp_path, results):
    document = layouts.coco()
    document["annotations"][1]["iscrowd"] = 1
    dataset = logocli.read_dataset([write(tmp_path, {"annotations.json": document})])
    assert dataset.examples[1].truth.labels.tolist() == ["Moss"]
    scores = logocli.evaluate(tmp_path / "annotations.json", results).overall
    assert (scores.logos, scores.precision, scores.map) == pytest.approx((3, 1, 1))
    assert dataset.crowds[1].boxes.tolist() == [[80, 60, 120, 96]]
    assert np.array_equal(dataset.examples[1].load().pixels, toy_pixels(PHOTOS["café.png"][1:]))


@pytest.mark.parametrize("kind", ["coco", "voc", "yolo-roboflow", "yolo-ultralytics"])
def test_training_and_evaluation_each_read_their_own_split(tmp_path, kind):
    ultralytics = kind == "yolo-ultralytics"
    place = "images/{}" if ultralytics else "{}/images" if kind == "yolo-roboflow" else "{}"
    for split in "train", "valid", "test":
        files = {
            "coco": {f"{split}/_annotations.coco.json": layouts.roboflow()},
            "voc": layouts.voc(split),
        }.get(kind) or layouts.yolo(place.format(split).replace("images", "labels"))
        write(tmp_path, files, place.format(split))
    if "yolo" in kind:
        start = "" if ultralytics else "../"
        keys = {"train": "train", "val": "valid", "test": "test"}
        lines = [f"{key}: {start}{place.format(split)}\n" for key, split in keys.items()]
        (tmp_path / "data.yaml").write_text("".join(lines) + layouts.NAMES)

    def folders(source, split):
        dataset = logocli.read_dataset([source], split)
        assert boxes_of(dataset) == EXPECTED
        return {path.parent.relative_to(tmp_path).as_posix() for path in dataset.paths}

    assert folders(tmp_path, "train") == {place.format("train")}
    assert folders(tmp_path, "val") == {place.format("valid")}
    assert len(folders(tmp_path, None)) == 3
    named = tmp_path / ("images/test" if ultralytics else "test")
    assert folders(named, "val") == {place.format("test")}


def test_a_photo_without_a_yolo_file_is_background_only_where_that_is_the_rule(tmp_path):
    photos = PHOTOS | {"d.png": []}
    for names, count in ({"classes.txt": layouts.CLASSES}, 3), ({"data.yaml": layouts.NAMES}, 4):
        folder = write(tmp_path / str(count), names | layouts.yolo(), "images", photos)
        assert len(logocli.read_dataset([folder]).examples) == count


def test_train_learns_from_a_folder_of_crops_for_each_brand(cli, tmp_path):
    for brand, colour in COLOURS.items():
        (tmp_path / "crops" / brand).mkdir(parents=True)
        for n in range(4):
            crop = Image.new("RGB", (40 + 4 * n, 36), tuple(value + 6 * n for value in colour))
            crop.save(tmp_path / "crops" / brand / f"{n}.png")
    write(tmp_path / "photos", {})
    write(tmp_path / "plain", {}, photos={"a.png": [], "b.png": []})
    example = logocli.read_dataset([tmp_path / "crops"]).examples[1]
    assert example.truth == logocli.Regions([[0, 0, 44, 36]], labels=["Moss"])
    done = cli("train", "crops", "--method", "toy", "--negatives", "plain", "-o", "m", "-j", 1)
    assert "taken for a brand's crops" in done.stderr
    cli("detect", "photos", "--model", "m")
    assert detections_in(tmp_path / "detections.json") == EXPECTED


def test_results_for_other_photos_of_the_same_names_are_refused(tmp_path, results):
    write(tmp_path, {"annotations.json": layouts.coco()})
    for name in PHOTOS:
        Image.fromarray(toy_pixels(PHOTOS[name], grey=60)).save(tmp_path / name)
    with pytest.raises(logocli.LogocliError, match="only share their names"):
        logocli.evaluate(tmp_path, results)
    write(
        tmp_path,
        {"annotations.json": layouts.coco("new-{}")},
        photos={f"new-{x}": [] for x in PHOTOS},
    )
    with pytest.raises(logocli.LogocliError, match="share no photo"):
        logocli.evaluate(tmp_path, results)


@pytest.mark.parametrize(
    ("to", "output"),
    [(to, "new") for to in ("coco", "voc", "yolo", "csv")] + [("coco", "a.json"), ("csv", "a.csv")],
)
def test_detections_convert_to_labels_that_read_back(tmp_path, results, to, output):
    done = logocli.convert(results, tmp_path / output, to=to)
    assert (done.photos, done.boxes) == (3, 4)
    assert boxes_of(logocli.read_dataset([tmp_path / output])) == EXPECTED
    if output == "new":
        with pytest.raises(logocli.UsageError, match="holds other files"):
            logocli.convert(results, tmp_path / output, to=to)
    else:
        with pytest.raises(logocli.UsageError, match="also an input"):
            logocli.convert(tmp_path / output, tmp_path / output, to=to)


def test_voc_and_yolo_files_hold_the_right_numbers(tmp_path, results):
    for to in "voc", "yolo":
        logocli.convert(results, tmp_path / to, to=to)
    assert (tmp_path / "yolo/labels/a.txt").read_text().split()[1:] == [
        *("0.250000", "0.325000", "0.300000", "0.250000")
    ]
    xml = "".join((tmp_path / "voc/Annotations/a.xml").read_text().split())
    assert "<xmin>17</xmin><ymin>25</ymin><xmax>64</xmax><ymax>54</ymax>" in xml


@pytest.mark.parametrize("to", ["coco", "voc", "yolo", "csv"])
def test_awkward_names_and_empty_photos_survive_conversion(tmp_path, to):
    document = json.loads(json.dumps(layouts.coco()).replace("Ruby", "=On & <off>"))
    document["images"] += [
        {"id": 8, "file_name": "a.jpg"},
        {"id": 9, "file_name": "deep/er/a.png"},
    ]
    photos = PHOTOS | {"a.jpg": [], "deep/er/a.png": []}
    source = write(tmp_path / "in", {"annotations.json": document}, photos=photos)
    logocli.convert(source, tmp_path / "out", to=to)
    before = [sorted(x.truth.labels) for x in logocli.read_dataset([source]).examples]
    shutil.rmtree(source)
    after = [sorted(x.truth.labels) for x in logocli.read_dataset([tmp_path / "out"]).examples]
    assert sorted(after) == sorted(before)


def test_a_plain_results_list_has_the_ground_truths_ids(cli, tmp_path, results):
    write(tmp_path, {"labels.json": layouts.roboflow() | {"info": {}}})
    cli("convert", results, "--to", "coco-results", "--gt", "labels.json", "-o", "list.json")
    truth = COCO(tmp_path / "labels.json")

    def entries(coco):
        return sorted((x["image_id"], x["category_id"], x["bbox"]) for x in coco.anns.values())

    assert entries(truth.loadRes(str(tmp_path / "list.json"))) == entries(truth)
    scores = logocli.evaluate(tmp_path / "labels.json", tmp_path / "list.json").overall
    assert scores.map == pytest.approx(1)
