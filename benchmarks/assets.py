"""How often each kind of asset is recognised, among the labelled logos that `detect` finds."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import logocli
from beside_release import Side
from broadcasts import CLIPS, detect_broadcasts
from checkouts import Checkout
from common import make_parser, print_table
from deep_bench import Bench
from logocli import PhotoResult, at_one_place, box_overlaps

_SIDES = "left", "top", "right", "bottom"
_SAME_MOMENT = 0.05


def results_for(side: Side, files: set[Path]) -> Iterator[tuple[Path, PhotoResult]]:
    """Search the files by the names of their sets' brands. Yield each picture with its file."""
    data = side.bench.data
    runs = [(data / "broadcasts", detect_broadcasts(side)[0])]
    for folder in sorted({file.parent for file in files} - {Path("broadcasts")}):
        if folder.name == "clips":
            brands = [brand for listed in CLIPS.values() for brand in listed]
        else:
            brands = side.bench.brands(folder.as_posix())
        chosen = sorted(data / file for file in files if file.parent == folder)
        results, _ = side.run(
            f"assets-{folder}.json", "detect", *chosen, "--brands", ",".join(brands)
        )
        runs.append((data / folder, results))
    for folder, results in runs:
        for picture in logocli.read_results(results).photos:
            yield folder.relative_to(data) / picture.name, picture


def recognised(label: dict[str, str], pictures: list[PhotoResult]) -> str | None:
    """Return the asset of the detection at a label, if there is one."""
    box = np.array([[float(label[side]) for side in _SIDES]])
    for picture in pictures:
        if abs((picture.timestamp or 0) - float(label["time"] or 0)) < _SAME_MOMENT:
            found = picture.detections[at_one_place(box, picture.detections.boxes)[0]]
            if len(found):
                return str(found.column("asset")[box_overlaps(box, found.boxes).argmax()])
    return None


def main() -> None:
    arguments = make_parser(__doc__).parse_args()
    side = Side(Bench(arguments.data, arguments.work), Checkout(arguments.work))
    with Path(__file__).with_name("asset_labels.csv").open(encoding="utf-8") as file:
        labels = list(csv.DictReader(file))
    pictures = defaultdict(list)
    for path, picture in results_for(side, {Path(label["file"]) for label in labels}):
        pictures[path].append(picture)
    answers = defaultdict[str, Counter[str | None]](Counter)
    for label in labels:
        answers[label["asset"]][recognised(label, pictures[Path(label["file"])])] += 1
    rows = []
    for asset, counts in sorted(answers.items()):
        labelled = counts.total()
        found, right = labelled - counts.pop(None, 0), counts.pop(asset, 0)
        mistakes = ", ".join(f"{other} {count}" for other, count in counts.most_common())
        rows.append([asset, labelled, found, f"{right / found:.0%}", mistakes])
    print_table("Assets", ["Asset", "Labelled", "Found", "Recognised", "Taken for"], rows)


if __name__ == "__main__":
    main()
