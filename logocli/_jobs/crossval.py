"""Repeated cross-validation, as in Aoki et al."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from logocli._base import UNKNOWN, UsageError
from logocli._batch.pool import Pool
from logocli._batch.progress import progress_bar
from logocli._formats.labels.dataset import read_dataset, read_negatives
from logocli._formats.outputs import check_output, publishing
from logocli._jobs.paths import PathLike, Paths, as_paths
from logocli._metrics.comparison import Comparison
from logocli._metrics.scores import Scores, score_photos
from logocli._plugins import Registry, Settings
from logocli._store.database import open_store
from logocli._training.recipe import make_recipe
from logocli._training.trainer import Trainer

_MEASURES = (
    "paper_recall",
    "paper_precision",
    "paper_f",
    "recall",
    "precision",
    "f1",
    "map50",
    "map",
)


@dataclass(frozen=True)
class Spread:
    """One measure over the repeats. `std` is the sample deviation, and 0 for a single repeat."""

    mean: float
    std: float
    max: float
    min: float


@dataclass(frozen=True)
class CrossValidation:
    """Each repeat scores every photo once, by the model of the folds that it is not in.

    Attributes:
        folds: Fewer than were asked for, if there are fewer shots.
        is_one_shot: All photos are frames of one shot, and the figures hold for that shot alone.
    """

    method: str
    photos: int
    folds: int
    repeats: list[Scores]
    is_one_shot: bool = False

    @property
    def measures(self) -> dict[str, Spread]:
        spreads = {}
        for name in _MEASURES:
            values = np.array([getattr(scores, name) for scores in self.repeats])
            deviation = values.std(ddof=1) if len(values) > 1 else 0
            spreads[name] = Spread(
                *map(float, (values.mean(), deviation, max(values), min(values)))
            )
        return spreads


def crossval(
    data: Paths,
    *,
    method: str | None = None,
    proposer: str | Sequence[str] | None = None,
    features: Sequence[str] = (),
    classifier: str | None = None,
    negatives: Paths = (),
    settings: Settings | None = None,
    folds: int = 3,
    repeats: int = 10,
    iou: float = 0.5,
    json_file: PathLike | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: bool = False,
    registry: Registry | None = None,
) -> CrossValidation:
    """Train and test on random folds. Arguments are as for `train`; `negatives` only train."""
    registry = registry or Registry.installed()
    recipe = make_recipe(registry, method, proposer, features, classifier, settings or {})
    labelled = read_dataset(as_paths(data))
    negative_set = read_negatives(as_paths(negatives))
    if json_file is not None:
        check_output(Path(json_file), [*labelled.files(), *negative_set.files()])
    count = len(labelled.examples)
    scores = []
    with open_store() as store, Pool(jobs, progress) as pool:
        trainer = Trainer(
            recipe,
            labelled.examples,
            negative_set.examples,
            pool,
            store,
            seed,
            is_cross_validating=True,
        )
        groups = len(set(trainer.splitter.groups[:count]))
        if min(folds, groups) < 2 or folds > count:
            raise UsageError(
                f"{groups} different photos cannot fill {folds} folds. Use at least two folds, "
                "and label at least as many photos."
            )
        folds = min(folds, groups)
        with progress_bar("Cross-validating", folds * repeats, progress, "fold") as bar:
            for repeat in range(repeats):
                rng = np.random.default_rng([seed, repeat])
                fold_of = trainer.splitter.deal(range(count), folds, rng)
                compared = []
                for fold in range(folds):
                    compared += _test_fold(trainer, np.flatnonzero(fold_of == fold).tolist())
                    bar.update()
                scores.append(score_photos(compared, iou)[0])

    outcome = CrossValidation(
        recipe.start.method, count, folds, scores, trainer.splitter.is_one_shot
    )
    if json_file is not None:
        measures = {name: asdict(spread) for name, spread in outcome.measures.items()}
        with publishing(Path(json_file)) as temporary:
            temporary.write_text(json.dumps({**measures, **asdict(outcome)}, indent=2))
    return outcome


def _test_fold(trainer: Trainer, tested: list[int]) -> list[Comparison]:
    groups = trainer.splitter.groups
    model, _ = trainer.train(np.flatnonzero(~np.isin(groups, groups[tested])).tolist())
    return [
        Comparison(
            trainer.examples[number].truth, *(part[part.labels != UNKNOWN] for part in found)
        )
        for number, found in zip(tested, trainer.test(model, tested), strict=True)
    ]
