"""Running a proposer alone."""

from functools import partial
from pathlib import Path

from logocli._base import HINT, SOURCE, Photo, Regions
from logocli._formats.media.photos import MAX_MEGAPIXELS
from logocli._formats.model_file import model_digest
from logocli._formats.results.writer import PROPOSAL_LABEL
from logocli._jobs.choose_model import (
    adjust_model,
    choose_model,
    need_training,
    untrained_proposers,
)
from logocli._jobs.folder.finder import Finder
from logocli._jobs.folder.run import FolderJob, RunOptions, list_inputs, run_folder
from logocli._jobs.folder.summary import Summary
from logocli._jobs.paths import PathLike, Paths
from logocli._pipeline.extraction import propose_in_rounds
from logocli._pipeline.model import Findings, Model
from logocli._plugins import Registry, Round, Settings, check_sections, in_rounds
from logocli._store.database import open_store
from logocli._store.store import Store


def propose(
    paths: Paths,
    output: PathLike = "proposals.json",
    *,
    proposer: str,
    model: Model | PathLike | None = None,
    settings: Settings | None = None,
    fps: float = 1.0,
    max_megapixels: float = MAX_MEGAPIXELS,
    timeout: float = 600.0,
    fresh: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    registry: Registry | None = None,
) -> Summary:
    """Write a proposer's regions to a COCO file, for `evaluate` to measure.

    The first proposer of a method brings along those that the method joins to it.
    A proposer that learns is taken from `model`, or else from its method's bundled model.
    The other arguments are as for `detect`.
    """
    options = RunOptions(fps, max_megapixels, timeout, fresh, jobs, scheduler, progress)
    registry, settings = registry or Registry.installed(), settings or {}
    plugins, inputs, origin = untrained_proposers(registry, proposer, settings), [], None
    check_sections(settings, [plugin.name for plugin in plugins])
    if need_training(plugins) or model is not None:
        chosen = choose_model(registry, model, proposer)
        plugins = list(adjust_model(registry, chosen.model, proposer, settings).parts.proposers)
        inputs = list(filter(None, [chosen.path]))
        origin = {"name": chosen.title, "sha256": model_digest(chosen.model)}
    listing = list_inputs(paths, [Path(output)], inputs)
    # A further proposer that has learned nothing yet has nothing to add.
    plugins[1:] = [plugin for plugin in plugins[1:] if plugin.state() or not plugin.learns]
    for plugin in plugins:
        plugin.prepare()
    sections = {plugin.name: plugin.options.model_dump(mode="json") for plugin in plugins}
    info = {"kind": "proposals", "model": origin, "options": sections}
    rounds = in_rounds(plugins)
    finder = Finder(partial(_regions, rounds, [HINT] if len(plugins) > 1 else [HINT, SOURCE]))
    job = FolderJob(finder, plugins, rounds[-1].key, [PROPOSAL_LABEL], info)
    summary = Summary(Path(output), " + ".join(sections), [])
    with open_store(fresh) as store:
        return run_folder(listing, job, options, store, summary)


def _regions(rounds: list[Round], dropped: list[str], photo: Photo, store: Store) -> Findings:
    proposed = propose_in_rounds(rounds, [photo], store)
    found = Regions.merge(regions for (regions,) in proposed).without_columns(*dropped)
    labelled = Regions(found.boxes, found.scores, [PROPOSAL_LABEL] * len(found), found.data)
    return Findings(labelled, Regions.empty())
