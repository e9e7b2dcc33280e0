"""The deep method's models, and runs of `detect` and `eval` that share a store."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import logocli
from common import make_parser
from logocli import Evaluation, Model, Summary, box_overlaps, brand_key
from logocli_deep.backbones.weights import SIGLIP
from logocli_deep.record import isin_brands
from logocli_deep.scoring.classifier import EvidenceClassifier

_MISSPELT = {"guiness": "Guinness"}
# Labels, and the video that they are of, if any.
SETS = {
    "new-brands/test": "",
    "football": "",
    "squash/test": "",
    "clips/doubles-test.csv": "clips/doubles.mp4",
    "shoes/test": "",
    "flickr32/val": "",
}
LEARNED_FROM = {
    "squash/test": "squash/train",
    "clips/doubles-test.csv": "clips/doubles-train.csv",
    "new-brands/test": "new-brands/train",
    "shoes/test": "shoes/learn",
    "flickr32/val": "flickr32/train",
}


class Bench:
    def __init__(self, data: Path, work: Path) -> None:
        self.data, self.work = data.resolve(), work.resolve()
        self.work.mkdir(parents=True, exist_ok=True)
        self.marks = {file.stem: file for file in sorted((data / "marks").glob("*.svg"))}
        self.bundled = logocli.info("deep")

    def brands(self, labels: Path | str) -> list[str]:
        """Return a set's brands as a user would type them: `Stella Artois`, not `stellaartois`."""
        usual = {brand_key(name): name for name in self.bundled.brands} | _MISSPELT
        listed = logocli.read_dataset([self.data / labels]).brands
        return [usual.get(brand_key(name), name) for name in listed if name != logocli.UNKNOWN]

    def detect(self, photos: Path | str, title: str, **choices: Any) -> Summary:
        output = self.work / f"{title}-{str(photos).replace('/', '-')[-40:]}.json"
        # A changed model would have each run move the last one's file aside.
        output.unlink(missing_ok=True)
        return logocli.detect(self.data / photos, output, progress=True, **choices)

    def score(
        self, labels: Path | str, title: str, photos: Path | str = "", **choices: Any
    ) -> Evaluation:
        return self.evaluate(labels, self.detect(photos or labels, title, **choices).output)

    def evaluate(self, labels: Path | str, results: Path) -> Evaluation:
        truth = logocli.read_dataset([self.data / labels]).brands
        found = logocli.read_results(results).brands
        aliases = {a: b for a, b in _MISSPELT.items() if a in truth and b in found}
        return logocli.evaluate(self.data / labels, results, aliases=aliases)

    def misnamed(self, labels: str, model: Model) -> float:
        """Return the share of other brands' logos that lie under one of the model's detections."""

        def keys(names: Iterable[str]) -> list[str]:
            return [brand_key(_MISSPELT.get(name, name)) for name in names]

        wrong = []
        for photo in self.score(labels, "others", model=model).comparisons:
            if len(others := photo.truth[~np.isin(keys(photo.truth.labels), keys(model.brands))]):
                overlaps = box_overlaps(others.boxes, photo.detections.boxes)
                wrong += (overlaps.max(axis=1, initial=0) >= 0.3).tolist()
        return float(np.mean(wrong))

    def forgetting(self, brands: Sequence[str]) -> Model:
        """Return the bundled model without these names, even as distractors."""
        bundled = self.bundled.parts.classifier
        classifier = EvidenceClassifier.rebuilt(bundled.options, bundled.state())
        for key, kind in classifier.evidence.items():
            classifier.evidence[key] = kind.keeping(~isin_brands(kind.brands, brands))
        return replace(self.bundled, parts=replace(self.bundled.parts, classifier=classifier))

    def from_artwork(self, names: bool, backbone: str = SIGLIP) -> Model:
        file = self.work / "deep-artwork.model"
        file.unlink(missing_ok=True)
        for brand, mark in self.marks.items():
            settings = {} if file.exists() else {"embedding": {"backbone": backbone}}
            logocli.add_brand(file, brand, [mark], use_name=names, settings=settings)
        return logocli.load_model(file)

    def subset(
        self, labels: str, title: str, photos: Sequence[int] = (), brands: Sequence[str] = ()
    ) -> Path:
        """Return a labels file with just these photos of a set, or these brands' boxes."""
        file = self.work / f"labels-{title}-{labels.replace('/', '-')}.json"
        file.unlink(missing_ok=True)
        logocli.convert(self.data / labels, file, to="coco")
        document = json.loads(file.read_text("utf-8"))
        keys = {brand_key(brand) for brand in brands}
        categories = [
            category
            for category in document["categories"]
            if not keys
            or keys & {brand_key(_MISSPELT.get(category["name"], "")), brand_key(category["name"])}
        ]
        ids = {category["id"] for category in categories}
        boxes = [box for box in document["annotations"] if box["category_id"] in ids]
        shown = {document["images"][n]["id"] for n in photos} or {box["image_id"] for box in boxes}
        document |= {
            "images": [image for image in document["images"] if image["id"] in shown],
            "categories": categories,
            "annotations": [box for box in boxes if box["image_id"] in shown],
        }
        file.write_text(json.dumps(document))
        return file


def run_steps(description: str | None, *steps: Callable[[Bench], None]) -> None:
    """Parse the command line, and run the steps that --only selects."""
    names = [step.__name__ for step in steps]
    parser = make_parser(description)
    parser.add_argument("--only", nargs="*", choices=names, default=names)
    arguments = parser.parse_args()
    bench = Bench(arguments.data, arguments.work)
    for step in steps:
        if step.__name__ in arguments.only:
            step(bench)
