"""The accuracy of the deep method by name, from artwork and from labelled photos.

Every row uses the default options unless it says otherwise. The networks' outputs are kept in
--work, so that each photo passes through them once.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

import numpy as np

import logocli
from common import make_parser, print_table, remembered
from deep_memory import remembering_registry
from logocli import UNKNOWN, Example, Model, Regions, box_overlaps, brand_key
from logocli._batch.pool import Pool
from logocli._metrics.comparison import Comparison
from logocli._metrics.scores import score_photos
from logocli._training.recipe import make_recipe
from logocli._training.trainer import open_trainer
from logocli_deep.record import among

MEASURES = {"map50": "mAP@0.5", "map": "mAP", "precision": "Precision", "recall": "Recall"}
NAMES = {True: "with names", False: "without names"}


@dataclass(frozen=True)
class Seen:
    example: Example
    regions: Regions
    features: np.ndarray

    @property
    def truth(self) -> Regions:
        return _keyed(self.example.truth)

    def compare(self, model: Model) -> Comparison:
        ranked = model.rank(self.features, self.regions, self.example.width, self.example.height)
        found = (_keyed(part[part.labels != UNKNOWN]) for part in model.decide(ranked))
        return Comparison(self.truth, *found)


def _key(label: str) -> str:
    return brand_key(label).replace("guiness", "guinness")


def _keyed(regions: Regions) -> Regions:
    return Regions(regions.boxes, regions.scores, [_key(label) for label in regions.labels])


def _look(parts: logocli.Parts, example: Example) -> Seen:
    photo = example.load()
    regions = parts.proposer.propose(photo).clipped(photo.width, photo.height)
    return Seen(example, regions, parts.describe(photo, regions))


class Bench:
    def __init__(self, data: Path, work: Path, most: int | None = None) -> None:
        self.data, self.work, self._most = data, work, most
        self.registry = remembering_registry(work / "deep-memory")
        self.seen = cache(self._seen)

    @property
    def bundled(self) -> Model:
        return logocli.info("deep", registry=self.registry)

    def _seen(self, folder: str) -> list[Seen]:
        examples = logocli.read_dataset([self.data / folder]).examples[: self._most]
        self.bundled.prepare()
        with Pool(None, True) as pool:
            return list(pool.map(partial(_look, self.bundled.parts), examples, folder))

    def brands(self, folder: str) -> list[str]:
        return sorted({str(label) for photo in self.seen(folder) for label in photo.truth.labels})

    def by_name(self, keys: Sequence[str], forgotten: Sequence[str] = ()) -> Model:
        """The bundled model with `--brands`. It is made to forget some names even as rivals."""
        model = self.bundled
        names = model.parts.classifier.names
        kept = ~among(names.brands, forgotten)
        model.parts.classifier.names = replace(
            names, brands=names.brands[kept], vectors=names.vectors[kept], wanted=names.wanted[kept]
        )
        spellings = {brand_key(name): name for name in model.brands}
        return model.looking_for([spellings.get(key, key) for key in keys])

    def from_artwork(self, use_name: bool) -> Model:
        file = self.work / f"deep-artwork-{use_name}.model"
        file.unlink(missing_ok=True)
        for mark in sorted((self.data / "marks").glob("*.svg")):
            logocli.add_brand(file, mark.stem, [mark], use_name=use_name, registry=self.registry)
        return logocli.load_model(file, self.registry)

    def trained(self, names: bool, brands: Sequence[str] | None = None) -> Model:
        """What `logocli train flickr32/train --negatives no-logo/train` makes of some brands."""
        file = self.work / f"deep-trained-{names}-{len(brands) if brands else 'all'}.model"
        if not file.exists():
            recipe = make_recipe(
                self.registry, "deep", None, (), None, {"evidence": {"names": names}}
            )
            sets = [
                logocli.read_dataset([self.data / n / "train"]) for n in ("flickr32", "no-logo")
            ]
            with open_trainer(recipe, *(s.examples for s in sets), Pool(None, True), 0) as trainer:
                numbers = [
                    number
                    for number, example in enumerate(trainer.examples)
                    if brands is None or set(map(_key, example.truth.labels)) <= set(brands)
                ]
                logocli.save_model(trainer.train(numbers), file, self.registry)
        return logocli.load_model(file, self.registry)

    def scores(self, model: Model, photos: Sequence[Seen]) -> list[str]:
        scores = score_photos([photo.compare(model) for photo in photos], 0.5)[0]
        alarms = np.mean([len(p.compare(model).detections) > 0 for p in self.seen("no-logo/val")])
        return [*(f"{getattr(scores, name):.3f}" for name in MEASURES), f"{alarms:.0%}"]

    def misnamed(self, model: Model, brands: Sequence[str]) -> str:
        """The share of these brands' logos under a detection, which must be another brand's."""
        wrong = []
        for photo in self.seen("flickr32/val"):
            if len(truth := photo.truth[np.isin(photo.truth.labels, brands)]):
                overlaps = box_overlaps(truth.boxes, photo.compare(model).detections.boxes)
                wrong += (overlaps.max(axis=1, initial=0) >= 0.3).tolist()
        return f"{np.mean(wrong):.1%}"


def training_time(bench: Bench) -> None:
    """Run this first, in an empty --work, or the networks' remembered outputs shorten it."""

    def measure() -> float:
        started = time.monotonic()
        bench.trained(True)
        return time.monotonic() - started

    seconds = remembered(bench.work, "deep-training-time", measure)
    print(f"\nTraining on flickr32/train took {seconds / 60:.1f} minutes.")


def detection(bench: Bench) -> None:
    photos, marks = (
        bench.seen("flickr32/val"),
        [m.stem for m in (bench.data / "marks").glob("*.svg")],
    )
    marked = [photo for photo in photos if set(photo.truth.labels) <= set(marks)]
    rows = [
        ["By name", *bench.scores(bench.by_name(bench.brands("flickr32/val")), photos)],
        ["All bundled brands", *bench.scores(bench.bundled, photos)],
    ]
    for names, title in NAMES.items():
        rows.append([f"Ten photos a brand, {title}", *bench.scores(bench.trained(names), photos)])
    for names, title in NAMES.items():
        rows.append([f"Artwork, {title}", *bench.scores(bench.from_artwork(names), marked)])
    print_table("flickr32/val", ["Evidence", *MEASURES.values(), "no-logo/val"], rows)


def strangers(bench: Bench) -> None:
    brands = bench.brands("flickr32/val")
    kept, left_out = brands[::2], brands[1::2]
    models = {
        "By name": bench.by_name(kept),
        "By name, the others not even rivals": bench.by_name(kept, left_out),
        **{f"Ten photos a brand, {t}": bench.trained(names, kept) for names, t in NAMES.items()},
    }
    rows = [[title, bench.misnamed(model, left_out)] for title, model in models.items()]
    unmarked = [key for key in brands if not (bench.data / "marks" / f"{key}.svg").exists()]
    rows.append(["Artwork, without names", bench.misnamed(bench.from_artwork(False), unmarked)])
    print_table("Logos of brands left out that get another's name", ["Evidence", "Share"], rows)


def proposals(bench: Bench) -> None:
    shoes = bench.seen("shoes/test")
    sets = {
        "flickr32/val": bench.seen("flickr32/val"),
        "shoes/test": shoes,
        "shoes/test less every fifth photo": [photo for i, photo in enumerate(shoes) if i % 5],
    }
    rows = []
    for title, photos in sets.items():
        best = [box_overlaps(p.truth.boxes, p.regions.boxes).max(axis=1, initial=0) for p in photos]
        counts = [len(photo.regions) for photo in photos]
        recall = np.mean(np.concatenate(best) >= 0.5)
        rows.append([title, f"{recall:.1%}", f"{np.mean(counts):.1f}", max(counts)])
    print_table("Regions", ["Photos", "Recall at IoU 0.5", "Mean regions", "Most"], rows)
    row = ["By name", *bench.scores(bench.by_name(bench.brands("shoes/test")), shoes)]
    print_table("shoes/test", ["Evidence", *MEASURES.values(), "no-logo/val"], [row])


def cross_validation(bench: Bench, repeats: int) -> None:
    def measure(names: bool, training: dict) -> list[str]:
        measures = logocli.crossval(
            [bench.data / "shoes/learn", bench.data / "shoes/test"],
            method="deep",
            settings={"evidence": {"names": names}, "training": training},
            repeats=repeats,
            progress=True,
            registry=bench.registry,
        ).measures
        shown = (measures[name] for name in ("paper_recall", "paper_precision", "paper_f", "map50"))
        return [f"{100 * spread.mean:.1f} ± {100 * spread.std:.1f}" for spread in shown]

    rows = []
    for names, title in reversed(NAMES.items()):
        for threshold, training in {"default": {}, "best-F1": {"precision": None}}.items():
            step = f"deep-crossval-{names}-{threshold}-{repeats}"
            figures = remembered(bench.work, step, partial(measure, names, training))
            rows.append([f"{title}, {threshold} threshold", *figures])
    print_table(f"Shoes, 3 folds, {repeats} repeats", ["", "R", "P", "F", "mAP@0.5"], rows)


def main() -> None:
    steps = [training_time, detection, strangers, proposals, cross_validation]
    parser = make_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=[step.__name__ for step in steps])
    parser.add_argument("--repeats", type=int, default=10)
    parser.add_argument("--photos", type=int, help="score only the first photos of each folder")
    arguments = parser.parse_args()
    bench = Bench(arguments.data, arguments.work, arguments.photos)
    for step in steps:
        if not arguments.only or step.__name__ in arguments.only:
            step(bench, arguments.repeats) if step is cross_validation else step(bench)


if __name__ == "__main__":
    main()
