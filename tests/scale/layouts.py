"""Three labelled photos, laid out as each labelling tool exports them."""

import csv
import io
import json

from PIL import Image

from support import toy_pixels

PHOTOS = {
    "a.png": [("Ruby", 16, 24, 48, 30)],
    "café.png": [("Navy Blue", 80, 60, 40, 36), ("Moss", 8, 12, 32, 48)],
    "c.png": [("Moss", 120, 90, 40, 30)],
}
BRANDS = ["Moss", "Navy Blue", "Ruby"]
BOXES = [(name, *logo) for name, logos in PHOTOS.items() for logo in logos]


def write(folder, files, photos_in="", photos=PHOTOS):
    """Write {name: text or JSON} and the photos, and return the folder."""
    for name, logos in photos.items():
        (folder / photos_in / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(toy_pixels(logos)).save(folder / photos_in / name)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content)
        (folder / name).write_text(text, "utf-8", newline="")
    return folder


def coco(file_name="{}", first=1, as_id=int, **extra):
    ids = {name: as_id(number) for number, name in enumerate(PHOTOS, first)}
    return {
        "images": [
            {"id": key, "file_name": file_name.format(name), "width": 160, "height": 120}
            for name, key in ids.items()
        ],
        "categories": [{"id": n, "name": brand} for n, brand in enumerate(BRANDS, 1)],
        "annotations": [
            {"id": n, "image_id": ids[name], "category_id": BRANDS.index(brand) + 1, "bbox": box}
            | extra
            for n, (name, brand, *box) in enumerate(BOXES, first)
        ],
    }


def roboflow():
    document = coco(first=0)
    named = [entry | {"supercategory": "logos"} for entry in document["categories"]]
    return document | {"categories": [{"id": 0, "name": "logos", "supercategory": "none"}, *named]}


def listed_twice():
    document = coco()
    document["images"].append(document["images"][1] | {"id": 9, "file_name": "./café.png"})
    document["annotations"].append(document["annotations"][1] | {"image_id": 9})
    document["annotations"][2]["image_id"] = 9
    return document


def over_the_edge():
    document = coco()
    document["annotations"][3]["bbox"] = [120, 90, 41, 31.5]
    return document


def voc(folder="Annotations", file_name="{}"):
    return {
        f"{folder}/{name[:-4]}.xml": f"<annotation><filename>{file_name.format(name)}</filename>"
        "<path>C:\\Users\\me\\x.jpg</path><size><width>160</width><height>120</height></size>"
        + "".join(
            f"<object><name>{brand}</name><bndbox><xmin>{x + 1}</xmin><ymin>{y + 1}</ymin>"
            f"<xmax>{x + w}</xmax><ymax>{y + h}</ymax></bndbox></object>"
            for brand, x, y, w, h in logos
        )
        + "</annotation>"
        for name, logos in PHOTOS.items()
    }


def yolo(folder="labels", as_polygons=False):
    def line(brand, x, y, w, h):
        box = (x, y, x + w, y, x + w, y + h) if as_polygons else (x + w / 2, y + h / 2, w, h)
        values = [f"{value / (160, 120)[n % 2]:.6f}" for n, value in enumerate(box)]
        return f"{BRANDS.index(brand)} {' '.join(values)}\r\n"

    return {
        f"{folder}/{name[:-4]}.txt": "".join(line(*logo) for logo in logos)
        for name, logos in PHOTOS.items()
    }


def table(header, row):
    return header + "\r\n" + "".join(row(*box) + "\r\n" for box in BOXES)


def cvat():
    images = "".join(
        f'<image id="0" name="{name}" width="160" height="120"><tag label="sunny"/>'
        + "".join(
            f'<box label="{brand}" xtl="{x}.00" ytl="{y}" xbr="{x + w}" ybr="{y + h}"/>'
            for brand, x, y, w, h in logos
        )
        + "</image>"
        for name, logos in PHOTOS.items()
    )
    return f"<?xml version='1.0'?>\n<annotations><version>1.1</version>{images}</annotations>"


def studio_regions(name):
    size = {"original_width": 160, "original_height": 120}
    return [
        {"x": x / 1.6, "y": y / 1.2, "width": w / 1.6, "height": h / 1.2, "rotation": 0}
        | {"rectanglelabels": [brand], **size}
        for brand, x, y, w, h in PHOTOS[name]
    ]


def studio_url(name):
    return f"/data/upload/3/0a1b2c3d-{name.replace('é', '%C3%A9')}"


def studio():
    tasks = [
        {
            "data": {"image": studio_url(name)},
            "annotations": [
                {"result": [{"value": region} for region in studio_regions(name)]},
                {"result": [], "was_cancelled": True},
            ],
        }
        for name in PHOTOS
    ]
    return [*tasks, {"data": {"image": "/data/upload/3/not-labelled.png"}, "annotations": []}]


def studio_table():
    rows = [(1, studio_url(name), json.dumps(studio_regions(name))) for name in PHOTOS]
    csv.writer(text := io.StringIO()).writerows([("annotation_id", "image", "label"), *rows])
    return text.getvalue()


NAMES = "names: [Moss, Navy Blue, Ruby]\n"
CLASSES = "Moss\nNavy Blue\nRuby\n"
RESULTS = {"info": {"kind": "detections"}, **coco(), "annotations": []}

# Each layout's files, and the folder of its photos.
RIGHT = {
    "coco": ({"annotations.json": coco()}, ""),
    "coco-roboflow": ({"_annotations.coco.json": roboflow(), "README.roboflow.txt": "1 x"}, ""),
    "coco-cvat": ({"annotations/instances_default.json": coco(iscrowd=0)}, "images/default"),
    "coco-official": ({"annotations/instances_val2017.json": coco()}, "val2017"),
    "coco-studio": ({"result.json": coco("images\\{}", first=0)}, "images"),
    "coco-studio-uploads": ({"result.json": coco("../../media/upload/3/0a1b2c3d-{}")}, "images"),
    "coco-other-machine": ({"labels.JSON": coco("C:\\Users\\me\\{}")}, "photos"),
    "coco-text-ids": ({"a.json": coco(as_id="photo-{}".format, iscrowd=None)}, ""),
    "coco-one-annotation-id": ({"annotations.json": coco(id=1)}, ""),
    "coco-listed-twice": ({"annotations.json": listed_twice()}, ""),
    "coco-over-the-edge": ({"annotations.json": over_the_edge()}, ""),
    "coco-from-a-mac": (
        {"a.json": json.dumps(coco()).replace("caf\\u00e9.png", "cafe\\u0301.PNG")},
        "",
    ),
    "coco-stale-root": ({"annotations.json": {"info": {"root": "/no/such"}, **coco()}}, ""),
    "coco-among-others": (
        {"annotations.json": coco(), "detections.json": RESULTS, "a.png.json": {"title": "a"}}
        | {"classes.txt": CLASSES, "totals.csv": "brand,file,logos\n"},
        "",
    ),
    "voc": (voc(), "JPEGImages"),
    "voc-labelimg-renamed": (voc(".", "old-{}") | {"classes.txt": CLASSES}, ""),
    "voc-studio": (voc(file_name="images/{}"), "images"),
    "yolo": ({"data.yaml": "train: images\nval: images\n" + NAMES, **yolo()}, "images"),
    "yolo-elsewhere": (
        {
            "data.yml": "path: /no/such\ntrain: /content/x/images\n"
            "names:\n  0: Moss\n  1: Navy Blue\n  2: Ruby"
        }
        | yolo(as_polygons=True),
        "images",
    ),
    "yolo-studio": ({"classes.txt": CLASSES, "notes.json": {"categories": []}, **yolo()}, "images"),
    "yolo-labelimg": ({"labels/classes.txt": CLASSES, **yolo()}, "images"),
    "yolo-cvat": (
        {
            "obj.names": CLASSES,
            "train.txt": "data/obj_train_data/a.png\n",
            **yolo("obj_train_data"),
        },
        "obj_train_data",
    ),
    "csv-roboflow": (
        {
            "_annotations.csv": table(
                "filename,width,height,class,xmin,ymin,xmax,ymax",
                lambda f, b, x, y, w, h: f"{f},160,120,{b},{x},{y},{x + w},{y + h}",
            )
        },
        "",
    ),
    "csv-spreadsheet": (
        {
            "labels.csv": table(
                "\ufeffShoe logos;;;;;\r\n;;;;;\r\nFile;Brand;X;Y;Width (px);Height (px)",
                lambda f, b, x, y, w, h: f"{f};{b} ;{x},0;{y};{w};{h}\r\n;;;;;",
            )
        },
        "",
    ),
    "csv-makesense": (
        {
            "labels.tsv": table(
                "label_name\tbbox_x\tbbox_y\tbbox_width\tbbox_height\timage_name\timage_width",
                lambda f, b, x, y, w, h: f"{b}\t{x}\t{y}\t{w}\t{h}\t{f[:-4]}\t160",
            )
        },
        "images",
    ),
    "cvat": ({"annotations.xml": cvat()}, "images"),
    "studio": ({"project-3.json": studio()}, "images"),
    "studio-min": (
        {"p.json": [{"image": studio_url(x), "label": studio_regions(x)} for x in PHOTOS]},
        "",
    ),
    "studio-csv": ({"project-3.csv": studio_table()}, ""),
}


def altered(old, new):
    text = json.dumps(coco())
    assert old in text
    return {"annotations.json": text.replace(old, new, 1)}


HEADER = "file,brand,x,y,width,height\n"

# Each layout's files, and what the message must say.
WRONG = {
    "missing": (
        altered("c.png", "gone.png"),
        r"annotations.json: image 3 labels gone.png, which is not",
    ),
    "missing-with-namesake": (altered("c.png", "june/c.png"), "labels june/c.png, which is not"),
    "resized": (
        altered('160, "height": 120', '320, "height": 240'),
        "image 1 .* 320x240 .* a.png is 160x120",
    ),
    "sideways": (altered('160, "height": 120', '120, "height": 160'), "EXIF rotation"),
    "outside": (altered("[16, 24", "[500, 24"), "annotation 1 lies outside a.png"),
    "corners-for-sizes": (altered("40, 36]", "120, 96]"), "annotation 2 lies outside"),
    "fractions": (altered("16, 24, 48, 30", "0.1, 0.2, 0.3, 0.25"), "annotation 1 is in fractions"),
    "flat": (altered("48, 30]", "48, 0]"), "annotation 1 has no width or no height"),
    "category": (altered('"category_id": 3', '"category_id": 99'), "annotation 1 has category 99"),
    "one-image-id": (
        altered('"id": 2, "file', '"id": 1, "file'),
        "two different images have the id 1",
    ),
    "one-category-id": (altered('"id": 2, "name', '"id": 1, "name'), "two different categories"),
    "cut-short": (
        {"annotations.json": json.dumps(coco())[:200]},
        "annotations.json is not whole JSON",
    ),
    "empty": ({"annotations.json": ""}, "annotations.json is not whole JSON"),
    "two-sets": (
        {"a.json": coco(), "b.json": coco()},
        r"several sets of labels \(a.json, b.json\)",
    ),
    "only-results": ({"detections.json": RESULTS}, "detections.json holds results"),
    "none": ({}, "holds no annotation file"),
    "voc-cut-short": (voc(".") | {"c.xml": ""}, "c.xml is not whole XML"),
    "voc-no-number": (
        {"a.xml": voc(".")["./a.xml"].replace("17", "l7")},
        "a.xml: object 1 has 'l7' for xmin",
    ),
    "yolo-no-names": (yolo("."), "not the names of their classes"),
    "yolo-class": ({"classes.txt": "Moss\n", **yolo(".")}, "a.txt: line 1 has class 2"),
    "yolo-pixels": (
        {"classes.txt": CLASSES, "a.txt": "\n0 40 39 48 30"},
        "a.txt: line 2 lies outside",
    ),
    "yolo-missing": (
        {"data.yaml": NAMES, "gone.txt": "0 .5 .5 .1 .1"},
        "gone.txt labels a photo that is not",
    ),
    "csv-no-header": ({"a.csv": "a.png,16,24,64,54,Ruby\n"}, "a.csv has no header"),
    "csv-no-brand": ({"a.csv": HEADER + "\na.png,,1,2,3,4"}, "a.csv: row 3 names no brand"),
    "csv-no-photo": ({"a.csv": HEADER + ",Ruby,1,2,3,4"}, "a.csv: row 2 names no photo"),
    "csv-short-row": ({"a.csv": HEADER + "a.png,Ruby,1,2,3"}, "row 2 has '' for height"),
    "csv-long-row": ({"a.csv": HEADER + "a.png,Ruby,1,5,2,3,4"}, "row 2 has more cells"),
    "csv-thousands": ({"a.csv": HEADER + 'a.png,Ruby,"1,200",2,3,4'}, "row 2 has '1,200' for x"),
}
