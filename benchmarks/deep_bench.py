"""The deep method's models, and runs of `detect` and `eval` that share the networks' outputs."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import logocli
from deep_memory import remembering_registry
from logocli import Evaluation, Model, Summary, brand_key
from logocli_deep.backbones.weights import SIGLIP
from logocli_deep.record import among

_MISSPELT = {"guiness": "Guinness"}


class Bench:
    def __init__(self, data: Path, work: Path) -> None:
        self.data, self.work = data.resolve(), work.resolve()
        self.registry = remembering_registry(work / "deep-memory")
        self.marks = {file.stem: file for file in sorted((data / "marks").glob("*.svg"))}
        self.bundled = logocli.info("deep", registry=self.registry)

    def brands(self, labels: Path | str) -> list[str]:
        """Return a set's brands as a user would type them: `Stella Artois`, not `stellaartois`."""
        usual = {brand_key(name): name for name in self.bundled.brands} | _MISSPELT
        listed = logocli.read_dataset([self.data / labels]).brands
        return [usual.get(brand_key(name), name) for name in listed if name != logocli.UNKNOWN]

    def detect(self, photos: Path | str, title: str, **choices: Any) -> Summary:
        output = self.work / f"{title}-{str(photos).replace('/', '-')[-40:]}.json"
        # A changed model would have each run move the last one's file aside.
        output.unlink(missing_ok=True)
        return logocli.detect(
            self.data / photos, output, registry=self.registry, progress=True, **choices
        )

    def score(
        self, labels: Path | str, title: str, photos: Path | str = "", **choices: Any
    ) -> Evaluation:
        summary = self.detect(photos or labels, title, **choices)
        truth = logocli.read_dataset([self.data / labels]).brands
        aliases = {a: b for a, b in _MISSPELT.items() if a in truth and b in summary.brands}
        return logocli.evaluate(self.data / labels, summary.output, aliases=aliases)

    def named_share(self, photos: Path | str, title: str, **choices: Any) -> float:
        """Return the share of the photos in which any brand is named."""
        results = logocli.read_results(self.detect(photos, title, **choices).output).photos
        named = [set(photo.detections.labels) - {logocli.UNKNOWN} for photo in results]
        return sum(map(bool, named)) / len(results)

    def forgetting(self, brands: Sequence[str]) -> Model:
        """Return the bundled model without these names, even as distractors."""
        classifier = self.bundled.parts.classifier
        classifier = classifier.rebuilt(classifier.options, classifier.state())
        for key, kind in classifier.evidence.items():
            classifier.evidence[key] = kind.keeping(~among(kind.brands, brands))
        return replace(self.bundled, parts=replace(self.bundled.parts, classifier=classifier))

    def from_artwork(self, names: bool, backbone: str = SIGLIP) -> Model:
        file = self.work / "deep-artwork.model"
        file.unlink(missing_ok=True)
        for brand, mark in self.marks.items():
            settings = {} if file.exists() else {"embedding": {"backbone": backbone}}
            logocli.add_brand(
                file, brand, [mark], use_name=names, settings=settings, registry=self.registry
            )
        return logocli.load_model(file, self.registry)

    def trained(self, labels: Path | str, title: str, **choices: Any) -> Model:
        """Return what `logocli train LABELS --negatives no-logo/train` makes."""
        if not (file := self.work / f"deep-trained-{title}.model").exists():
            choices = {"negatives": self.data / "no-logo/train", **choices}
            logocli.train(
                self.data / labels, file, registry=self.registry, progress=True, **choices
            )
        return logocli.load_model(file, self.registry)

    def only(self, folder: str, brands: Sequence[str], title: str) -> Path:
        """Return a labels file with just those photos of a set that show these brands."""
        document = json.loads((self.data / folder / "annotations.json").read_text("utf-8"))
        keys = {brand_key(name) for name in brands}
        categories = [
            one
            for one in document["categories"]
            if brand_key(_MISSPELT.get(one["name"], one["name"])) in keys
        ]
        ids = {one["id"] for one in categories}
        boxes = [box for box in document["annotations"] if box["category_id"] in ids]
        shown = {box["image_id"] for box in boxes}
        images = [
            image | {"file_name": str(self.data / folder / image["file_name"])}
            for image in document["images"]
            if image["id"] in shown
        ]
        file = self.work / f"labels-{title}.json"
        file.write_text(
            json.dumps({"images": images, "categories": categories, "annotations": boxes})
        )
        return file
