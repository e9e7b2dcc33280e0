"""The store and what it allows: second questions, search, and archives of 100,000 photos."""

import json
import os
import shutil
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

import logocli
from common import chosen_steps, print_table, remembered, run_command
from deep_bench import Bench
from logocli import Array, Photo, brand_key
from logocli._formats.media.discovery import find_media
from logocli._jobs.folder.addresses import Addresses
from logocli._store.database import Row, Store, Table, user_store
from logocli._store.extractor import Extractor
from logocli._store.identity import hashed
from logocli._store.packing import pack
from logocli._store.picture import Picture
from logocli._store.sketches import Sketch

VAL = "flickr32/val"
OTHER_BRANDS = "Adidas,Nike,Puma,Starbucks,Shell,Heineken,Ferrari,Google,Pepsi,Oxxford"


def second_question(bench: Bench) -> None:
    """The first run must meet a store that lacks these photos."""
    photos = [bench.data / VAL, *sorted((bench.data / "no-logo/val").glob("*.jpg"))[:40]]

    def measure() -> list[float]:
        before = logocli.store_info().size
        detect = partial(run_command, "detect", *photos, "--brands")
        first, _ = detect(",".join(bench.brands(VAL)))
        size = logocli.store_info().size - before
        return [first, detect(OTHER_BRANDS, "--min-score", "0.6")[0], size]

    first, second, size = remembered(bench.work, "second-question", measure)
    row = [f"{first:.0f} s", f"{second:.1f} s", f"{first / second:.0f}", f"{size / 1e6:.1f}"]
    print_table("1,000 photos", ["First", "Second", "Ratio", "KB a photo in the store"], [row])


def by_picture(bench: Bench) -> None:
    """Each brand's query is its box of median area in new-brands/train."""
    searched = [bench.data / "new-brands/test", bench.data / VAL]
    truth = logocli.read_dataset(searched[:1])
    shown = {
        path.name: own.truth.labels for path, own in zip(truth.paths, truth.examples, strict=True)
    }
    examples, rows = logocli.read_dataset([bench.data / "new-brands/train"]).examples, []
    for brand in truth.brands:
        boxes = [(x, box) for x in examples for box in x.truth.boxes[x.truth.labels == brand]]
        example, box = sorted(boxes, key=lambda pair: np.prod(pair[1][2:] - pair[1][:2]))[
            len(boxes) // 2
        ]
        crop = bench.work / f"{brand_key(brand)}.png"
        Image.fromarray(example.load().pixels).crop(box.round().tolist()).save(crop)
        (output := bench.work / "matches.json").unlink(missing_ok=True)
        found = logocli.search(searched, output, like=crop, top=10, progress=True).matches
        rows.append([brand, sum(brand in shown.get(Path(one.name).name, ()) for one in found)])
    rows.append(["All", f"{np.mean([right for _, right in rows]) / 10:.0%}"])
    print_table("search --like", ["Brand", "Of the first ten photos, showing it"], rows)


class _Noting(Picture):
    """A picture that notes what the store would keep of it."""

    def __init__(self, path: Path) -> None:
        super().__init__(partial(logocli.read_photo, path), Store())
        self.entries: list[tuple[bytes, bytes]] = []

    def remembered(
        self, key: bytes, compute: Callable[[Photo], Mapping[str, Array]]
    ) -> Mapping[str, Array]:
        arrays = super().remembered(key, compute)
        self.entries.append((key, pack(arrays)))
        return arrays


def _fill_archive(bench: Bench, folder: Path, count: int) -> None:
    """Make stub files, each of which the store knows as a copy of one of 16 real photos."""
    bench.bundled.prepare()
    extractor = Extractor(bench.bundled.parts)
    real = [_Noting(path) for path in sorted((bench.data / VAL).glob("*.jpg"))[::60]]
    sketches = [Sketch.of(extractor.parts, extractor(one)).encode() for one in real]
    for number in range(count):
        path = folder / f"{number // 10_000}" / f"{number // 500}" / f"{number}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"stub")
    listing, rows = find_media([folder]), []
    addresses = Addresses(listing.root)
    with user_store() as store:
        for number, file in enumerate(listing.files):
            source = real[number % len(real)]
            content = source.content._replace(digest=hashed(str(number).encode())[:16])
            rows += [
                Row(Table.ADDRESSES, addresses.of(file, ""), content.encode()),
                Row(Table.SKETCHES, extractor.sketch_key(content), sketches[number % len(real)]),
                *(Row(Table.ARRAYS, hashed(content.digest, k), v) for k, v in source.entries),
            ]
            if len(rows) > 10_000 or number == count - 1:
                store.put(*rows)
                rows = []


def archive(bench: Bench) -> None:
    folder, crop = bench.work / "archive", next(iter(bench.marks.values()))

    def measure() -> list[list[object]]:
        kept = os.environ["LOGOCLI_STORE"]
        os.environ["LOGOCLI_STORE"] = str(folder / "store")
        photos, rows = folder / "photos", []
        _fill_archive(bench, photos, 100_000)
        for title, *command in (
            ("`search --text`, 100,000", "search", photos, "--text", "Starbucks"),
            ("`search --like`, 100,000", "search", photos, "--like", crop),
            ("`detect`, 10,000", "detect", photos / "0", "--brands", OTHER_BRANDS),
            ("`detect`, 100,000", "detect", photos, "--brands", OTHER_BRANDS),
        ):
            seconds, gigabytes = run_command(*command)
            rows.append([title, f"{seconds:.1f}", f"{gigabytes:.2f}"])
            print(rows[-1], flush=True)
        os.environ["LOGOCLI_STORE"] = kept
        shutil.rmtree(folder)
        return rows

    rows = remembered(bench.work, "archive", measure)
    print_table("Stored photos", ["Command and photos", "Seconds", "GB"], rows)


def scoring(bench: Bench) -> None:
    rng, rows = np.random.default_rng(0), []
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
        for image in images[1:]:
            shutil.copy(folder / "0.png", folder / image["file_name"])
        for name, document in ("truth", truth), ("found", found):
            (folder / f"{name}.json").write_text(json.dumps(document))
        files = "--gt", folder / "truth.json", "--pred", folder / "found.json"
        seconds, gigabytes = run_command("eval", *files)
        rows.append([photos, brands, boxes, f"{seconds:.1f}", f"{gigabytes * 1000:.0f}"])
        shutil.rmtree(folder)
    print_table("eval", ["Photos", "Brands", "Boxes a photo", "Seconds", "MB"], rows)


def main() -> None:
    data, work, steps = chosen_steps(__doc__, second_question, by_picture, archive, scoring)
    bench = Bench(data, work)
    for step in steps:
        step(bench)


if __name__ == "__main__":
    main()
