"""The store and what it allows: second questions, search, and large archives."""

import json
import shutil
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import logocli
from checkouts import run_command
from common import cached, print_table
from deep_bench import Bench, run_steps
from logocli import brand_key

VAL = "flickr32/val"
OTHER_BRANDS = "Adidas,Nike,Puma,Starbucks,Shell,Heineken,Ferrari,Google,Pepsi,Oxxford"


def names(bench: Bench) -> None:
    """The first run must meet a store that lacks these names."""
    photo = min((bench.data / VAL).glob("*.jpg"))
    listed = ",".join(f"{name} Group" for name in bench.bundled.brands[:120])

    def measure() -> list[tuple[float, float]]:
        return [run_command("detect", photo, "--brands", listed) for _ in range(2)]

    runs = zip(("First", "Second"), cached(bench.work, "names", measure), strict=True)
    rows = [[title, f"{seconds:.1f}", f"{size:.2f}"] for title, (seconds, size) in runs]
    print_table("120 new names, one photo", ["Run", "Seconds", "GB"], rows)


def second_question(bench: Bench) -> None:
    """The first run must meet a store that lacks these photos."""
    photos = [bench.data / VAL, *sorted((bench.data / "no-logo/val").glob("*.jpg"))[:40]]

    def measure() -> list[float]:
        before = logocli.store_info().size
        detect = partial(run_command, "detect", *photos, "--brands")
        first, _ = detect(",".join(bench.brands(VAL)))
        size = logocli.store_info().size - before
        return [first, detect(OTHER_BRANDS, "--min-score", "0.6")[0], size]

    first, second, size = cached(bench.work, "second-question", measure)
    row = [f"{first:.0f} s", f"{second:.1f} s", f"{first / second:.0f}", f"{size / 1e6:.1f}"]
    print_table("1,000 photos", ["First", "Second", "Ratio", "KB a photo in the store"], [row])


def by_picture(bench: Bench) -> None:
    """Each brand's query is its box of median area in new-brands/train."""
    searched = [bench.data / "new-brands/test", bench.data / VAL]
    truth = logocli.read_dataset(searched[:1])
    shown = {
        Path(path).name: example.truth.labels
        for path, example in zip(truth.paths, truth.examples, strict=True)
    }
    examples = logocli.read_dataset([bench.data / "new-brands/train"]).examples
    rows = []
    for brand in truth.brands:
        boxes = [
            (candidate, box)
            for candidate in examples
            for box in candidate.truth.boxes[candidate.truth.labels == brand]
        ]
        example, box = sorted(boxes, key=lambda pair: np.prod(pair[1][2:] - pair[1][:2]))[
            len(boxes) // 2
        ]
        crop = bench.work / f"{brand_key(brand)}.png"
        Image.fromarray(example.load().pixels).crop(box.round().tolist()).save(crop)
        (output := bench.work / "matches.json").unlink(missing_ok=True)
        found = logocli.search(searched, output, like=crop, top=10, progress=True).matches
        rows.append([brand, sum(brand in shown.get(Path(match.name).name, ()) for match in found)])
    rows.append(["All", f"{np.mean([right for _, right in rows]) / 10:.0%}"])
    print_table("search --like", ["Brand", "Of the first ten photos, showing it"], rows)


def archive(bench: Bench) -> None:
    """The archive's files are links to 30 real photos, so that filling the store takes minutes."""
    folder = bench.work / "archive"
    crop = next(iter(bench.marks.values()))

    def measure() -> list[list[str]]:
        shutil.rmtree(folder, ignore_errors=True)
        real = sorted((bench.data / VAL).glob("*.jpg"))[::32]
        for number in range(30_000):
            path = folder / f"{number // 3000}" / f"{number // 500}" / f"{number}.jpg"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.symlink_to(real[number % len(real)])
        run_command("search", folder, "--text", "Nike")
        commands: dict[str, list[object]] = {
            "`search --text`, 30,000": ["search", folder, "--text", "Starbucks"],
            "`search --like`, 30,000": ["search", folder, "--like", crop],
            "`detect`, 3,000": ["detect", folder / "0", "--brands", OTHER_BRANDS],
            "`detect`, 30,000": ["detect", folder, "--brands", OTHER_BRANDS],
        }
        measured = {title: run_command(*command) for title, command in commands.items()}
        shutil.rmtree(folder)
        return [[title, f"{time:.1f}", f"{size:.2f}"] for title, (time, size) in measured.items()]

    rows = cached(bench.work, "archive", measure)
    print_table("Stored photos", ["Command and photos", "Seconds", "GB"], rows)


def scoring(bench: Bench) -> None:
    rng = np.random.default_rng(0)
    rows = []
    for photos, brands, boxes in (2000, 2000, 1), (1, 10, 3000):
        images = [
            {"id": n, "file_name": f"{n}.png", "width": 640, "height": 480} for n in range(photos)
        ]
        corners = rng.integers(0, (600, 440), (photos * boxes, 2)).tolist()
        entries = [
            {"id": n, "image_id": n // boxes, "category_id": n % brands, "bbox": [*corner, 40, 40]}
            for n, corner in enumerate(corners)
        ]
        categories = [{"id": n, "name": f"Brand {n}"} for n in range(brands)]
        truth = {"images": images, "categories": categories, "annotations": entries}
        found = truth | {"annotations": [entry | {"score": rng.random()} for entry in entries]}
        (folder := bench.work / "scoring").mkdir(exist_ok=True)
        Image.new("L", (640, 480)).save(folder / "0.png")
        for number in range(1, photos):
            shutil.copy(folder / "0.png", folder / f"{number}.png")
        for name, document in ("truth", truth), ("found", found):
            (folder / f"{name}.json").write_text(json.dumps(document))
        files = "--gt", folder / "truth.json", "--pred", folder / "found.json"
        seconds, gigabytes = run_command("eval", *files)
        rows.append([photos, brands, boxes, f"{seconds:.1f}", f"{gigabytes * 1000:.0f}"])
        shutil.rmtree(folder)
    print_table("eval", ["Photos", "Brands", "Boxes a photo", "Seconds", "MB"], rows)


if __name__ == "__main__":
    run_steps(__doc__, names, second_question, by_picture, archive, scoring)
