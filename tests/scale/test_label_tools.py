"""What labelling tools and spreadsheets write beyond plain boxes and plain names."""

import json
import zipfile

import openpyxl
import pytest
from PIL import Image

import logocli
from clips import steady, write_clip


def read(folder, files, split=None, photos=("a.jpg",)):
    """Return {name: [(brand, left, top, right, bottom)]} for labels of 200x100 photos."""
    for name in photos:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (200, 100)).save(folder / name)
    for name, content in files.items():
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return {
        example.name: [
            (brand, *box)
            for brand, box in zip(example.truth.labels, example.truth.boxes.round(), strict=True)
        ]
        for example in logocli.read_dataset([folder], split).examples
    }


def voc(shape):
    return {"a.xml": f"<annotation><object><name>Ruby</name>{shape}</object></annotation>"}


def yolo(line):
    return {"classes.txt": "Ruby", "a.txt": line}


def coco(**annotation):
    entry = {"image_id": 1, "category_id": 1, "bbox": [20, 10, 40, 30], **annotation}
    images, categories = [{"id": 1, "file_name": "a.jpg"}], [{"id": 1, "name": "Ruby"}]
    return {"a.json": {"images": images, "categories": categories, "annotations": [entry]}}


def region(x, y, width, height):
    return {"x": x, "y": y, "width": width, "height": height, "rectanglelabels": ["Ruby"]}


def flat_task(annotation, *box):
    return {"id": 1, "image": "a.jpg", "annotation_id": annotation, "label": [region(*box)]}


def labelme(*groups):
    halves = [[20, 10], [30, 40]], [[50, 10], [60, 40]]
    shapes = [
        {"label": "Ruby", "shape_type": "rectangle", "points": points, "group_id": group}
        for points, group in zip(halves, groups, strict=True)
    ]
    return {"a.json": {"shapes": shapes, "imagePath": "a.jpg"}}


def cvat(group):
    boxes = (
        f'<box label="Ruby" group_id="{group}" xtl="{x}" ytl="10" xbr="{x + 10}" ybr="40"/>'
        for x in (20, 50)
    )
    return {"a.xml": f'<annotations><image name="a.jpg">{"".join(boxes)}</image></annotations>'}


MASK = {"segmentation": {"counts": [20_000], "size": [100, 200]}, "iscrowd": 1}
ONE_BOX = {
    "voc, turned by CVAT": voc(
        "<bndbox><xmin>25</xmin><ymin>5</ymin><xmax>55</xmax><ymax>45</ymax></bndbox><attributes>"
        "<attribute><name>rotation</name><value>90.0</value></attribute></attributes>"
    ),
    "roLabelImg": voc(
        "<robndbox><cx>40</cx><cy>25</cy><w>30</w><h>40</h><angle>1.5708</angle></robndbox>"
    ),
    "yolo, score and track": yolo("0 0.2 0.25 0.2 0.3 0.87 1"),
    "yolo, polygon, score and track": yolo("0 .1 .1 .3 .1 .3 .4 .1 .4 0.87 12"),
    "yolo, triangle": yolo("0 0.1 0.1 0.3 0.1 0.2 0.4"),
    "yolo, backwards": yolo("0 0.2 0.25 -0.2 -0.3"),
    "coco, CVAT's mask": coco(**MASK, attributes={"occluded": False}),
    "coco, backwards": coco(bbox=[60, 40, -40, -30]),
    "label studio, backwards": {"a.json": [flat_task(1, 30, 40, -20, -30)]},
    "label studio, two people": {
        "a.json": [flat_task(2, 10, 10, 20, 30), flat_task(1, 14, 9, 20, 30)]
    },
    "labelme, group": labelme(0, 0),
    "cvat, group": cvat(1),
}


@pytest.mark.parametrize("kind", ONE_BOX)
def test_one_logo(tmp_path, kind):
    assert read(tmp_path, ONE_BOX[kind]) == {"a.jpg": [("Ruby", 20, 10, 60, 40)]}


@pytest.mark.parametrize("files", [labelme(None, None), labelme(1, 2), cvat(0)])
def test_shapes_without_a_common_group_stay_apart(tmp_path, files):
    assert len(read(tmp_path, files)["a.jpg"]) == 2


def test_true_crowds_are_left_out_and_counted(tmp_path, caplog):
    assert read(tmp_path, coco(**MASK)) == {"a.jpg": []}
    assert "neither as logos nor as background: 1" in caplog.text


def test_label_studio_tracks_become_frames(tmp_path):
    write_clip(tmp_path / "clip.mp4", steady(4), lambda time: [], size=(200, 100))
    sequence = [
        {"frame": 1, "time": 0.04, "enabled": True, "x": 0, "y": 10, "width": 20, "height": 30},
        {"frame": 51, "time": 2.04, "enabled": False, "x": 50, "y": 10, "width": 20, "height": 30},
    ]
    result = [{"value": {"labels": ["Ruby"], "sequence": sequence}}]
    task = {
        "data": {"video": "/data/upload/1/0a1b2c3d-clip.mp4"},
        "annotations": [{"result": result}],
    }
    assert read(tmp_path, {"export.json": [task]}, photos=()) == {
        "clip.mp4@0.000s": [("Ruby", 0, 10, 40, 40)],
        "clip.mp4@1.000s": [("Ruby", 50, 10, 90, 40)],
        "clip.mp4@2.000s": [("Ruby", 100, 10, 140, 40)],
    }


def cvat_track(frames):
    boxes = "".join(
        f'<box frame="{frame}" keyframe="{int(frame in (frames[0], frames[-1]))}" '
        f'outside="{int(frame == frames[-1])}" xtl="{frame}" ytl="10" xbr="60" ybr="40"/>'
        for frame in frames
    )
    meta = "<meta><task><source>clip.mp4</source></task></meta>"
    return {
        "annotations.xml": f'<annotations>{meta}<track label="Ruby">{boxes}</track></annotations>'
    }


def test_cvat_tracks_become_frames(tmp_path):
    write_clip(tmp_path / "clip.mp4", steady(3), lambda time: [], size=(200, 100))
    assert read(tmp_path, cvat_track(range(10, 51)), photos=()) == {
        "clip.mp4@0.400s": [("Ruby", 10, 10, 60, 40)],
        "clip.mp4@1.000s": [("Ruby", 25, 10, 60, 40)],
    }
    with pytest.raises(logocli.LogocliError, match="runs beyond clip"):
        read(tmp_path, cvat_track([10, 80, 81]), photos=())


def test_cvat_tracks_exported_with_their_images(tmp_path):
    frames = [f"images/frame_00000{number}.PNG" for number in range(4)]
    assert read(tmp_path, cvat_track(range(1, 4)), photos=frames) == {
        frames[number]: [("Ruby", number, 10, 60, 40)] for number in (1, 2)
    }


def split_table(*rows):
    lines = (f"{name},Ruby,{9 * n},10,40,30,{split}\n" for n, (name, split) in enumerate(rows))
    return {"a.csv": "file,brand,x,y,width,height,split\n" + "".join(lines)}


@pytest.mark.parametrize("held_out", ["test", "Validation", "hold-out"])
def test_photos_without_a_split_are_trained_on_and_the_others_never(tmp_path, held_out):
    files, photos = (
        split_table(("a.jpg", ""), ("b.jpg", held_out), ("b.jpg", "")),
        ["a.jpg", "b.jpg"],
    )
    assert list(read(tmp_path, files, "train", photos)) == ["a.jpg"]
    tested = read(tmp_path, files, "val", photos)
    assert (list(tested), len(tested["b.jpg"])) == (["b.jpg"], 2)


@pytest.mark.parametrize(("second", "message"), [("tst", "split 'tst'"), ("test", "in one split")])
def test_doubtful_splits_are_refused(tmp_path, second, message):
    with pytest.raises(logocli.LogocliError, match=message):
        read(tmp_path, split_table(("a.jpg", "train"), ("a.jpg", second)))


def write_book(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_brands_come_from_every_sheet_with_a_heading(tmp_path):
    path = write_book(
        tmp_path / "brands.xlsx",
        About=[["Partners, season 2026"], ["Prepared by the sales team"]],
        Gold=[["Sponsor", "Fee"], ["Ruby_x000D_", "=1+1"]],
        Silver=[["Brand"], ["Moss"]],
        Contacts=[["Name", "Phone"], ["Reception", 100]],
    )
    assert [brand.name for brand in logocli.read_brands(path)] == ["Ruby", "Moss"]


@pytest.mark.parametrize(
    ("sheets", "message"),
    [
        ({"One": [["Brand"], ["Ruby"], ['="Navy "&"Blue"']]}, "never calculated"),
        ({"One": [["Brand", "Tier"], ["#REF!", 1]]}, "gives #REF!"),
        ({"One": [["Made in May"]], "Two": [["Ruby"], ["Moss"]]}, "none has a heading"),
    ],
)
def test_doubtful_workbooks_are_refused(tmp_path, sheets, message):
    with pytest.raises(logocli.UsageError, match=message):
        logocli.read_brands(write_book(tmp_path / "brands.xlsx", **sheets))


def test_a_strict_workbook_is_named_as_such(tmp_path):
    usual = b"schemas.openxmlformats.org/spreadsheetml/2006", b"purl.oclc.org/ooxml/spreadsheetml"
    with (
        zipfile.ZipFile(write_book(tmp_path / "a.xlsx", One=[["Ruby"]])) as source,
        zipfile.ZipFile(tmp_path / "strict.xlsx", "w") as strict,
    ):
        for name in source.namelist():
            strict.writestr(name, source.read(name).replace(*usual))
    with pytest.raises(logocli.LogocliError, match="Strict Open XML"):
        logocli.read_brands(tmp_path / "strict.xlsx")
