"""The deep method's models, and the scored photos as its networks see them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path

import numpy as np
from PIL import Image
from safetensors.numpy import load_file

import logocli
from deep_memory import RememberingEmbedding, RememberingProposer, remembering_registry
from logocli import UNKNOWN, Example, Model, Parts, Regions, brand_key
from logocli._batch.pool import Pool
from logocli._metrics.comparison import Comparison
from logocli._training.recipe import make_recipe
from logocli._training.trainer import open_trainer
from logocli_deep.scoring.classifier import Evidence
from logocli_deep.options import EmbeddingOptions, HeadOptions
from logocli_deep.scoring.record import among
from logocli_deep.backbones.weights import SIGLIP


@dataclass(frozen=True)
class Seen:
    example: Example
    regions: Regions
    features: np.ndarray

    @cached_property
    def truth(self) -> Regions:
        return _keyed(self.example.truth)

    def compare(self, model: Model) -> Comparison:
        ranked = model.rank(self.features, self.regions, self.example.width, self.example.height)
        found = (_keyed(part[part.labels != UNKNOWN]) for part in model.decide(ranked))
        return Comparison(self.truth, *found)


class Bench:
    def __init__(self, data: Path, work: Path) -> None:
        self.data, self.work = data, work
        self.registry = remembering_registry(work / "deep-memory")
        self.marks = {file.stem: file for file in sorted((data / "marks").glob("*.svg"))}
        self._seen = cache(self._look_at)

    def seen(self, folder: str, backbone: str = SIGLIP) -> list[Seen]:
        return self._seen(folder, backbone)

    def examples(self, folder: str) -> Sequence[Example]:
        return logocli.read_dataset([self.data / folder]).examples

    def brands(self, folder: str) -> list[str]:
        labels = (label for photo in self.examples(folder) for label in photo.truth.labels)
        return sorted(set(map(key_of, labels)))

    def bundled(self) -> Model:
        return logocli.info("deep", registry=self.registry)

    def by_name(self, keys: Sequence[str], forgotten: Sequence[str] = ()) -> Model:
        """The bundled model with `--brands`. It is made to forget some names even as rivals."""
        model = self.bundled()
        names = model.parts.classifier.names
        model.parts.classifier.names = names.keeping(~among(names.brands, forgotten))
        spellings = {brand_key(name): name for name in model.brands}
        return model.looking_for([spellings.get(key, key) for key in keys])

    def from_artwork(self, names: bool, backbone: str = SIGLIP) -> Model:
        file = self.work / "deep-artwork.model"
        file.unlink(missing_ok=True)
        for brand, mark in self.marks.items():
            settings = {} if file.exists() else {"embedding": {"backbone": backbone}}
            logocli.add_brand(
                file, brand, [mark], use_name=names, settings=settings, registry=self.registry
            )
        return logocli.load_model(file, self.registry)

    def trained(
        self,
        names: bool,
        brands: Sequence[str] = (),
        folder: Path | str = "flickr32/train",
        backbone: str = SIGLIP,
        negatives: bool = True,
    ) -> Model:
        """What `logocli train FOLDER --negatives no-logo/train` makes, of some brands if given."""
        facts = Path(folder).name, Path(backbone).name, names, negatives, len(brands), *brands[:1]
        file = self.work / f"deep-trained-{'-'.join(map(str, facts))}.model"
        if not file.exists():
            settings = {"evidence": {"names": names}, "embedding": {"backbone": backbone}}
            recipe = make_recipe(self.registry, "deep", None, (), None, settings)
            sets = self.examples(folder), self.examples("no-logo/train") if negatives else []
            with open_trainer(recipe, *sets, Pool(None, True), 0) as trainer:
                numbers = [
                    number
                    for number, example in enumerate(trainer.examples)
                    if not brands or set(map(key_of, example.truth.labels)) <= set(brands)
                ]
                logocli.save_model(trainer.train(numbers), file, self.registry)
        return logocli.load_model(file, self.registry)

    def crops(self) -> Path:
        """Return a folder for each brand of flickr32/train, with its boxes cut out."""
        folder = self.work.resolve() / "crops"
        for number, example in enumerate(self.examples("flickr32/train")):
            photo, truth = Image.fromarray(example.load().pixels), example.truth
            for index, (box, brand) in enumerate(zip(truth.boxes, truth.labels, strict=True)):
                (folder / brand).mkdir(parents=True, exist_ok=True)
                photo.crop(box.tolist()).save(folder / brand / f"{number}-{index}.jpg", quality=92)
        return folder

    def _look_at(self, folder: str, backbone: str) -> list[Seen]:
        return look(parts_with(None, backbone), self.examples(folder))


def parts_with(head: Path | None, backbone: str = SIGLIP) -> Parts:
    """Return the remembering networks, with this head or else the bundled one."""
    proposer = RememberingProposer.rebuilt(HeadOptions(), load_file(head) if head else {})
    feature = RememberingEmbedding(EmbeddingOptions(backbone=backbone))
    parts = Parts(proposer, (feature,), Evidence())
    for part in parts:
        part.prepare()
    return parts


def look(parts: Parts, examples: Sequence[Example]) -> list[Seen]:
    with Pool(None, True) as pool:
        return list(pool.map(partial(_look, parts), examples, "Searching"))


def key_of(label: str) -> str:
    return brand_key(label).replace("guiness", "guinness")


def _keyed(regions: Regions) -> Regions:
    return Regions(regions.boxes, regions.scores, [key_of(label) for label in regions.labels])


def _look(parts: Parts, example: Example) -> Seen:
    photo = example.load()
    regions = parts.proposer.propose(photo).clipped(photo.width, photo.height)
    return Seen(example, regions, parts.describe(photo, regions))
