"""Running a proposer alone."""

from functools import partial
from pathlib import Path

from logocli._base.regions import SOURCE, Regions
from logocli._formats.media.photos import MAX_MEGAPIXELS
from logocli._formats.model_file import model_digest
from logocli._formats.results.writer import PROPOSAL_LABEL
from logocli._jobs.choose_model import adjust_model, choose_model, untrained_proposers
from logocli._jobs.folder.run import FolderJob, RunOptions, list_inputs, run_folder
from logocli._jobs.folder.summary import Summary
from logocli._jobs.folder.worker import Finder
from logocli._jobs.paths import PathLike, Paths
from logocli._pipeline.model import Findings, Model
from logocli._plugins.contract import Settings
from logocli._plugins.registry import Registry
from logocli._plugins.settings import check_sections
from logocli._store.extractor import Proposals
from logocli._store.picture import Picture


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
    if any(plugin.learns and not plugin.is_idle for plugin in plugins) or model is not None:
        chosen = choose_model(registry, model, proposer)
        plugins = list(adjust_model(registry, chosen.model, proposer, settings).parts.proposers)
        inputs = list(filter(None, [chosen.path]))
        origin = {"name": chosen.title, "sha256": model_digest(chosen.model)}
    listing = list_inputs(paths, [Path(output)], inputs)
    plugins = [plugin for plugin in plugins if not plugin.is_idle] or plugins
    for plugin in plugins:
        plugin.prepare()
    sections = {plugin.name: plugin.options.model_dump(mode="json") for plugin in plugins}
    info = {"kind": "proposals", "model": origin, "options": sections}
    proposals = Proposals(plugins)
    finder = Finder(partial(_regions, proposals, len(plugins) > 1))
    job = FolderJob(finder, proposals, plugins, [PROPOSAL_LABEL], info)
    return run_folder(listing, job, options, Summary(Path(output), " + ".join(sections), []))


def _regions(proposals: Proposals, are_several: bool, picture: Picture) -> Findings:
    found = Regions.merge(proposals(picture))
    sources = {SOURCE: found.column(SOURCE)} if are_several else {}
    labelled = Regions(found.boxes, found.scores, [PROPOSAL_LABEL] * len(found), sources)
    return Findings(labelled, Regions.empty())
