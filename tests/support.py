"""Drawn inputs with known answers, and the real command line."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

import logocli

TOY_PLUGIN = Path(__file__).parent / "toy"
COLOURS = {"Ruby": (220, 30, 30), "Navy Blue": (30, 30, 200), "Moss": (30, 170, 40)}
COMMAND = [sys.executable, "-m", "logocli"]


def cli_environment(*plugin_folders):
    """Return an environment in which the toy plugin, and any others given, count as installed."""
    return {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, [TOY_PLUGIN, *plugin_folders]))}


def run_cli(*arguments, cwd, status=0, plugins=()):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        cwd=cwd,
        env=cli_environment(*plugins),
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stdout + done.stderr
    return done


def install_plugin(folder, package, source):
    """Make `folder` hold an installed plugin package, for `run_cli(plugins=[folder])`."""
    module = package.replace("-", "_")
    record = folder / f"{module}-1.0.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text(f"[logocli]\n{module} = {module}\n")
    (folder / f"{module}.py").write_text(source)
    return folder


def toy_pixels(logos, size=(160, 120), grey=128):
    """Return a photo for the toy method. `logos` are (brand, x, y, width, height)."""
    pixels = np.full((size[1], size[0], 3), grey, np.uint8)
    for brand, x, y, width, height in logos:
        pixels[y : y + height, x : x + width] = COLOURS[brand]
    return pixels


def write_toy_folder(folder, photos, size=(160, 120)):
    """Write photos, given as {file name: logos}, and their COCO `annotations.json`."""
    folder.mkdir(parents=True, exist_ok=True)
    numbers = {brand: number for number, brand in enumerate(COLOURS, 1)}
    images, annotations = [], []
    for image_id, (name, logos) in enumerate(photos.items(), 1):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(toy_pixels(logos, size, 40 + image_id * 37 % 180)).save(folder / name)
        images.append({"id": image_id, "file_name": name, "width": size[0], "height": size[1]})
        for brand, *box in logos:
            ids = {"id": len(annotations) + 1, "image_id": image_id, "category_id": numbers[brand]}
            annotations.append({**ids, "bbox": box, "area": box[2] * box[3], "iscrowd": 0})
    categories = [{"id": number, "name": brand} for brand, number in numbers.items()]
    document = {"info": {}, "images": images, "categories": categories, "annotations": annotations}
    (folder / "annotations.json").write_text(json.dumps(document))
    return folder


def detections_in(path):
    """Return a results file as {file name: sorted (brand, x, y, width, height)}."""
    document = json.loads(Path(path).read_text("utf-8"))
    brands = {entry["id"]: entry["name"] for entry in document["categories"]}
    return {
        image["file_name"]: sorted(
            (brands[entry["category_id"]], *entry["bbox"])
            for entry in document["annotations"]
            if entry["image_id"] == image["id"]
        )
        for image in document["images"]
    }


class Sided(logocli.Feature):
    """A logo is on a wall; at the right, or if it travels, a door; and if it changes, a screen."""

    name = "sided"
    gives_appearance = False

    def describe(self, photo, regions):
        return (regions.boxes[:, :1] > photo.width / 2).astype(np.float32)

    def recognise_assets(self, features, regions):
        is_screen = regions.column(logocli.REPLACED, bool).astype(float)
        has_travelled = regions.column(logocli.TRAVEL, float) > 0.2
        is_door = np.maximum(features[self.name][:, 0], has_travelled) * (1 - is_screen)
        return {"wall": 1 - is_door - is_screen, "door": is_door, "screen": is_screen}
