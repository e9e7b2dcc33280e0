"""Running a proposer alone."""

from functools import partial
from pathlib import Path

from logocli._base.photo import Photo
from logocli._base.regions import Regions
from logocli._formats.media.photos import MAX_MEGAPIXELS
from logocli._formats.model_file import model_digest
from logocli._formats.results.writer import PROPOSAL_LABEL
from logocli._jobs.choose_model import adjust_model, choose_model, untrained_proposer
from logocli._jobs.folder.run import FolderJob, RunOptions, list_inputs, run_folder
from logocli._jobs.folder.summary import Summary
from logocli._jobs.paths import PathLike, Paths
from logocli._pipeline.model import Findings, Model
from logocli._plugins.contract import Proposer, Settings
from logocli._plugins.registry import Registry
from logocli._plugins.settings import check_sections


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

    A proposer that learns is taken from `model`, or else from its method's bundled model.
    The other arguments are as for `detect`.
    """
    options = RunOptions(fps, max_megapixels, timeout, fresh, jobs, scheduler, progress)
    registry, settings = registry or Registry.installed(), settings or {}
    check_sections(settings, [proposer])
    plugin, inputs, origin = untrained_proposer(registry, proposer, settings), [], None
    if plugin.learns or model is not None:
        chosen = choose_model(registry, model, proposer)
        plugin = adjust_model(registry, chosen.model, proposer, settings).parts.proposer
        inputs = list(filter(None, [chosen.path]))
        origin = {"name": chosen.title, "sha256": model_digest(chosen.model)}
    listing = list_inputs(paths, [Path(output)], inputs)
    plugin.prepare()
    sections = {proposer: plugin.options.model_dump(mode="json")}
    info = {"kind": "proposals", "model": origin, "options": sections}
    job = FolderJob(partial(_regions, plugin), [plugin], [PROPOSAL_LABEL], info)
    return run_folder(listing, job, options, Summary(Path(output), proposer, []))


def _regions(proposer: Proposer, name: str, photo: Photo) -> Findings:
    found = proposer.propose(photo).clipped(photo.width, photo.height)
    labelled = Regions(found.boxes, found.scores, [PROPOSAL_LABEL] * len(found))
    return Findings(labelled, Regions.empty())
