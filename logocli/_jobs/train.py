"""Training a model on labelled photos."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from logocli._batch.pool import Pool
from logocli._formats.labels.dataset import read_dataset, read_negatives
from logocli._formats.model_file import save_model
from logocli._formats.outputs import check_output, move_aside
from logocli._jobs.paths import PathLike, Paths, as_paths
from logocli._pipeline.model import Model
from logocli._plugins.contract import Settings
from logocli._plugins.registry import Registry
from logocli._training.recipe import make_recipe
from logocli._training.trainer import open_trainer


@dataclass(frozen=True)
class Trained:
    """A new model, and the new name of any file that stood in its place."""

    model: Model
    moved_aside: Path | None


def train(
    data: Paths,
    output: PathLike | None = None,
    *,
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
        method: Supplies the plugins that are not named. By default, the proposer's method.
        proposer: One name, or several to join.
        negatives: Folders of photos without any of the brands.
        settings: Option values, by section and name.
    """
    registry = registry or Registry.installed()
    recipe = make_recipe(registry, method, proposer, features, classifier, settings or {})
    labelled, logo_free = (
        read_dataset(as_paths(data), split="train"),
        read_negatives(as_paths(negatives)),
    )
    if output is not None:
        check_output(Path(output), [*labelled.files(), *logo_free.files()])
    pool = Pool(jobs, progress)
    with open_trainer(recipe, labelled.examples, logo_free.examples, pool, seed) as trainer:
        model = trainer.train(range(len(trainer.examples)))
    if output is None:
        return Trained(model, None)
    moved_aside = move_aside(Path(output)) if Path(output).exists() else None
    save_model(model, output, registry)
    return Trained(model, moved_aside)
