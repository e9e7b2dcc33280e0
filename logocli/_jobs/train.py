"""Training a model on labelled photos."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from logocli._base import UsageError
from logocli._batch.pool import Pool
from logocli._formats.labels.dataset import Dataset, read_dataset, read_negatives
from logocli._formats.media.reading import picture_title
from logocli._formats.media.timeline import video_digest
from logocli._formats.model_file import encode_model
from logocli._formats.outputs import check_output, publishing
from logocli._formats.storage import open_file
from logocli._jobs.choose_model import info
from logocli._jobs.paths import PathLike, Paths, as_paths
from logocli._pipeline.model import Model
from logocli._plugins import Registry, Settings
from logocli._store.database import open_store
from logocli._training.assessment import Assessment
from logocli._training.recipe import continue_recipe, make_recipe
from logocli._training.trainer import Trainer


@dataclass(frozen=True)
class Trained:
    """A new model, the new name of any file that stood in its place, and how well it did."""

    model: Model
    moved_aside: Path | None
    assessment: Assessment


def train(
    data: Paths,
    output: PathLike | None = None,
    *,
    model: Model | PathLike | None = None,
    method: str | None = None,
    proposer: str | Sequence[str] | None = None,
    features: Sequence[str] = (),
    classifier: str | None = None,
    negatives: Paths = (),
    settings: Settings | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = False,
    registry: Registry | None = None,
) -> Trained:
    """Learn the brands in labelled photos, and write the model to `output` if one is given.

    Args:
        data: Annotation files, or folders that each hold one.
        model: An earlier model to add to. Its brands, names and artwork are kept.
        method: Supplies the plugins that are not named. By default, the proposer's method.
        proposer: One name, or several to join.
        negatives: Folders of photos without any of the brands.
        settings: Option values, by section and name.
    """
    registry = registry or Registry.installed()
    if model is None:
        recipe = make_recipe(registry, method, proposer, features, classifier, settings or {})
    elif method or proposer or features or classifier:
        raise UsageError("With --model, the plugins are that model's. Drop the other choices.")
    else:
        old = model if isinstance(model, Model) else info(model, registry=registry)
        recipe = continue_recipe(registry, old, settings or {})
    labelled = read_dataset(as_paths(data), split="train")
    negative_set = read_negatives(as_paths(negatives))
    if output is not None:
        earlier = [Path(model)] if isinstance(model, PathLike) else []
        check_output(Path(output), [*labelled.files(), *negative_set.files(), *earlier])
    with open_store() as store, Pool(jobs, progress) as pool:
        trainer = Trainer(recipe, labelled.examples, negative_set.examples, pool, store, seed)
        trained, assessment = trainer.train(range(len(trainer.examples)))
    trained = _with_frame_digests(trained, labelled)
    if output is None:
        return Trained(trained, None, assessment)
    moved: dict[Path, Path] = {}
    with publishing(Path(output), moved) as temporary:
        temporary.write_bytes(encode_model(trained, registry))
    return Trained(trained, moved.get(Path(output)), assessment)


def _with_frame_digests(model: Model, labelled: Dataset) -> Model:
    """Record each training frame by video digest and time, which is how results identify it."""
    frames = [
        (location, time)
        for location, time in zip(labelled.paths, labelled.timestamps, strict=True)
        if time is not None
    ]
    videos = {}
    for location in {location for location, _ in frames}:
        with open_file(location) as file:
            videos[location] = video_digest(file)
    digests = {
        *model.training["digests"],
        *(picture_title(videos[location], time) for location, time in frames),
    }
    return replace(model, training={**model.training, "digests": sorted(digests)})
