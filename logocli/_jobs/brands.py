"""Listing, adding and removing a model's brands."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock

from logocli._base import UsageError, brand_key, suggest
from logocli._formats.brand_list import checked_name, checked_other_names
from logocli._formats.media.artwork import read_artwork
from logocli._formats.model_file import load_model, save_model
from logocli._formats.outputs import check_output
from logocli._jobs.choose_model import choose_model
from logocli._jobs.paths import PathLike, Paths, as_paths
from logocli._pipeline.brand_names import brands_by_key, names_beside
from logocli._pipeline.model import Model
from logocli._plugins import Brand, OpenClassifier, Registry, Settings
from logocli._store.database import open_store
from logocli._training.recipe import make_recipe


def list_brands(
    model: PathLike | None = None, *, registry: Registry | None = None
) -> dict[str, float]:
    """Return the threshold of each brand that a model reports; by default, the bundled model."""
    chosen = choose_model(registry or Registry.installed(), model).model
    return {name: chosen.thresholds[name] for name in sorted(chosen.brands, key=brand_key)}


def list_other_names(
    model: PathLike | None = None, *, registry: Registry | None = None
) -> dict[str, list[str]]:
    """Return the further names of each of a model's brands that has any."""
    chosen = choose_model(registry or Registry.installed(), model).model
    return {brand: list(names) for brand, names in chosen.other_names.items()}


def add_brand(
    model: PathLike,
    name: str,
    artwork: Paths = (),
    *,
    use_name: bool = True,
    other_names: Sequence[str] = (),
    settings: Settings | None = None,
    registry: Registry | None = None,
) -> Model:
    """Teach a model file a brand, or more of one that it has, and return the model.

    A missing file is created from the default method's bundled model. It reports only the brands
    added to it; the bundled ones stay as distractors.

    Args:
        artwork: PNG, JPEG or SVG files of the mark.
        use_name: Whether the name is evidence too. If not, it only labels the artwork.
        other_names: Further names that its logos may spell, in any script.
        settings: The options of a new model, by section and name.
    """
    registry, path = registry or Registry.installed(), Path(model)
    pictures = [read_artwork(file) for file in as_paths(artwork)]
    others = checked_other_names(name, other_names)
    brand = Brand(checked_name(name), pictures, use_name, others)
    if Path(brand.name).suffix.lower() in (".png", ".jpg", ".jpeg", ".svg"):
        raise UsageError(f"'{name}' looks like a file. Give the brand's name, then its artwork.")
    check_output(path, as_paths(artwork))
    with _editing(path):
        if settings and path.exists():
            raise UsageError(
                f"Options are set when a model is created, and {path} exists. Leave them out, or "
                "give a new file as --model."
            )
        edited = load_model(path, registry) if path.exists() else _new_model(registry, settings)
        classifier = edited.parts.classifier
        if not isinstance(classifier, OpenClassifier):
            raise UsageError(
                f"The classifier of {path}, '{classifier.name}', learns only from labelled photos. "
                "Use 'logocli train', or give a new file as --model."
            )
        edited, brand = _listing(edited, brand)
        edited.prepare()
        with open_store() as store:
            edited = replace(edited, parts=edited.taught_parts([brand], edited.brands, store))
        save_model(edited, path, registry)
    return edited


def remove_brands(
    model: PathLike, names: Sequence[str], *, registry: Registry | None = None
) -> Model:
    """Make a model file stop reporting these brands, and return the model."""
    registry, path = registry or Registry.installed(), Path(model)
    stored = load_model(path, registry)
    check_output(path, [])
    known = brands_by_key(stored.thresholds, stored.other_names)
    for name in names:
        if brand_key(name) not in known:
            raise UsageError(f"{path} has no brand '{name}'. {suggest(name, stored.thresholds)}")
    gone = {known[brand_key(name)] for name in names}
    with _editing(path):
        edited = load_model(path, registry)
        if isinstance(edited.parts.classifier, OpenClassifier):
            edited.parts.classifier.remove_brands(sorted(gone))
        for proposer in edited.parts.proposers:
            proposer.remove_brands(sorted(gone))
        kept = {name: score for name, score in edited.thresholds.items() if name not in gone}
        others = {name: names for name, names in edited.other_names.items() if name not in gone}
        edited = replace(edited, thresholds=kept, other_names=others)
        save_model(edited, path, registry)
    return edited


def _listing(model: Model, brand: Brand) -> tuple[Model, Brand]:
    """Return the model with the brand among those it reports, and the brand as it spells it."""
    name = brands_by_key(model.thresholds, model.other_names).get(brand_key(brand.name), brand.name)
    thresholds, other_names = dict(model.thresholds), dict(model.other_names)
    thresholds.setdefault(name, model.default_threshold)
    if others := names_beside(name, [*other_names.get(name, ()), *brand.other_names]):
        other_names[name] = others
    brands_by_key(thresholds, other_names)
    return replace(model, thresholds=thresholds, other_names=other_names), replace(brand, name=name)


def _new_model(registry: Registry, settings: Settings | None) -> Model:
    model = replace(choose_model(registry, None).model, thresholds={}, training={}, other_names={})
    if not settings:
        return model
    recipe = make_recipe(registry, model.method, None, (), None, settings)
    return replace(model, parts=recipe.fresh_parts(), suppression=recipe.start.suppression)


@contextmanager
def _editing(path: Path) -> Iterator[None]:
    """Let edits of one model take turns, so that none is lost."""
    with FileLock(path.with_name(f".{path.name}.lock")):
        yield
