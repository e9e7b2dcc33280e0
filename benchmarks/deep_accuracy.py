"""The accuracy of the deep method by name, from artwork and from labelled photos.

Every row uses the default options unless it says otherwise. The networks' outputs are kept in
--work, so that each photo passes through them once.
"""

import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

import logocli
from common import make_parser, print_table, remembered
from deep_bench import Bench, Seen, key_of, look, parts_with
from logocli import Model
from logocli._metrics.comparison import best_overlaps
from logocli._metrics.scores import score_photos
from logocli_deep.backbones.weights import DINO, SIGLIP

MEASURES = {"map50": "mAP@0.5", "map": "mAP", "precision": "Precision", "recall": "Recall"}
HEADERS = ["Evidence", *MEASURES.values(), "no-logo/val"]
NAMES = {False: "without names", True: "with names"}
VAL = "flickr32/val"


def scores(bench: Bench, model: Model, photos: Sequence[Seen]) -> list[str]:
    overall = score_photos([photo.compare(model) for photo in photos], 0.5)[0]
    plain = bench.seen("no-logo/val", model.settings["embedding"]["backbone"])
    alarms = np.mean([len(photo.compare(model).detections) > 0 for photo in plain])
    return [*(f"{getattr(overall, name):.3f}" for name in MEASURES), f"{alarms:.0%}"]


def misnamed(bench: Bench, model: Model) -> float:
    """Return the share of other brands' logos that lie under one of the model's detections."""
    known, wrong = list(map(key_of, model.brands)), []
    for photo in bench.seen(VAL, model.settings["embedding"]["backbone"]):
        if len(truth := photo.truth[~np.isin(photo.truth.labels, known)]):
            wrong += (best_overlaps(truth, photo.compare(model).detections) >= 0.3).tolist()
    return float(np.mean(wrong))


def marked(bench: Bench, backbone: str = SIGLIP) -> list[Seen]:
    return [p for p in bench.seen(VAL, backbone) if set(p.truth.labels) <= set(bench.marks)]


def training_time(bench: Bench) -> None:
    """Run this first, in an empty --work, or the networks' remembered outputs shorten it."""

    def measure() -> float:
        started = time.monotonic()
        bench.trained(True)
        return time.monotonic() - started

    seconds = remembered(bench.work, "deep-training-time", measure)
    print(f"\nTraining on flickr32/train took {seconds / 60:.1f} minutes.")


def detection(bench: Bench) -> None:
    models = {
        "By name": bench.by_name(bench.brands(VAL)),
        "All bundled brands": bench.bundled(),
        **{f"Ten photos a brand, {title}": bench.trained(names) for names, title in NAMES.items()},
    }
    rows = [[title, *scores(bench, model, bench.seen(VAL))] for title, model in models.items()]
    for names, title in NAMES.items():
        rows.append([f"Artwork, {title}", *scores(bench, bench.from_artwork(names), marked(bench))])
    print_table(VAL, HEADERS, rows)


def strangers(bench: Bench) -> None:
    brands = bench.brands(VAL)
    kept, left_out = brands[::2], brands[1::2]
    models = {
        "By name": bench.by_name(kept),
        "By name, the others not even rivals": bench.by_name(kept, left_out),
        **{f"Ten photos a brand, {t}": bench.trained(names, kept) for names, t in NAMES.items()},
        **{f"Artwork, {title}": bench.from_artwork(names) for names, title in NAMES.items()},
    }
    rows = [[title, f"{misnamed(bench, model):.1%}"] for title, model in models.items()]
    singles = [bench.trained(False, [brand], negatives=False) for brand in brands[::4]]
    worst = max(misnamed(bench, model) for model in singles)
    rows.append([f"Ten photos of one brand, the worst of {len(singles)}", f"{worst:.1%}"])
    print_table("Logos of brands left out that get another's name", ["Evidence", "Share"], rows)


def proposals(bench: Bench) -> None:
    shoes = bench.seen("shoes/test")
    sets = {
        VAL: bench.seen(VAL),
        "shoes/test": shoes,
        "shoes/test less every fifth photo": [photo for i, photo in enumerate(shoes) if i % 5],
    }
    rows = []
    for title, photos in sets.items():
        best = [best_overlaps(photo.truth, photo.regions) for photo in photos]
        counts = [len(photo.regions) for photo in photos]
        recall = np.mean(np.concatenate(best) >= 0.5)
        rows.append([title, f"{recall:.1%}", f"{np.mean(counts):.1f}", max(counts)])
    print_table("Regions", ["Photos", "Recall at IoU 0.5", "Mean regions", "Most"], rows)


def shoes(bench: Bench) -> None:
    models = {"By name": bench.by_name(bench.brands("shoes/test"))}
    for names, title in NAMES.items():
        models[f"shoes/learn, {title}"] = bench.trained(names, folder="shoes/learn")
    photos = bench.seen("shoes/test")
    print_table("shoes/test", HEADERS, [[t, *scores(bench, m, photos)] for t, m in models.items()])


def cross_validation(bench: Bench) -> None:
    def measure(names: bool) -> list[str]:
        measures = logocli.crossval(
            [bench.data / "shoes/learn", bench.data / "shoes/test"],
            method="deep",
            settings={"evidence": {"names": names}},
            progress=True,
            registry=bench.registry,
        ).measures
        shown = (measures[name] for name in ("paper_recall", "paper_precision", "paper_f", "map50"))
        return [f"{100 * spread.mean:.1f} ± {100 * spread.std:.1f}" for spread in shown]

    rows = [
        [title, *remembered(bench.work, f"deep-crossval-{names}", partial(measure, names))]
        for names, title in NAMES.items()
    ]
    print_table("Shoes, 3 folds, 10 repeats", ["", "R", "P", "F", "mAP@0.5"], rows)


def crops(bench: Bench) -> None:
    folder = bench.crops()
    rows = [
        [title, *scores(bench, bench.trained(names, (), folder, negatives=False), bench.seen(VAL))]
        for names, title in NAMES.items()
    ]
    print_table(f"{VAL}, from ten crops a brand and no negatives", HEADERS, rows)


def small_backbone(bench: Bench) -> None:
    trained, drawn = bench.trained(False, backbone=DINO), bench.from_artwork(False, DINO)
    half = bench.trained(False, bench.brands(VAL)[::2], backbone=DINO)
    rows = [
        ["Ten photos a brand", *scores(bench, trained, bench.seen(VAL, DINO))],
        ["Artwork", *scores(bench, drawn, marked(bench, DINO))],
    ]
    for row, model in zip(rows, (half, drawn), strict=True):
        row.append(f"{misnamed(bench, model):.1%}")
    print_table(f"{VAL}, with {DINO}", [*HEADERS, "Misnamed"], rows)


def new_brands(bench: Bench, half_heads: Sequence[Path]) -> None:
    """Search each photo with the head of the half of the brands that it is not in."""
    brands, photos = bench.brands(VAL), []
    for half, head in enumerate(reversed(half_heads)):
        own = [e for e in bench.examples(VAL) if key_of(e.truth.labels[0]) in brands[half::2]]
        photos += look(parts_with(head), own)
    row = ["By name", *scores(bench, bench.by_name(brands), photos)[:-1]]
    print_table(f"{VAL}, with heads that never saw the brand", HEADERS[:-1], [row])


def main() -> None:
    steps = [training_time, detection, strangers, proposals, shoes]
    steps += [cross_validation, crops, small_backbone]
    parser = make_parser(__doc__)
    parser.add_argument("--only", nargs="*", choices=[step.__name__ for step in steps])
    parser.add_argument("--half-heads", type=Path, nargs=2, help="see the model card")
    arguments = parser.parse_args()
    bench = Bench(arguments.data, arguments.work)
    for step in steps:
        if arguments.only is None or step.__name__ in arguments.only:
            step(bench)
    if arguments.half_heads:
        new_brands(bench, arguments.half_heads)


if __name__ == "__main__":
    main()
