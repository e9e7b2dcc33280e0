"""Finding and naming the logos in photos and videos."""

import logging
import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from logocli._base import UNKNOWN, Array, Photo, UsageError, brand_key
from logocli._formats.media.photos import MAX_MEGAPIXELS
from logocli._formats.model_file import model_digest
from logocli._jobs.choose_model import adjust_model, choose_model
from logocli._jobs.folder.finder import Finder, Tracking
from logocli._jobs.folder.run import FolderJob, RunOptions, list_inputs, run_folder
from logocli._jobs.folder.summary import Summary
from logocli._jobs.paths import PathLike, Paths, optional_path
from logocli._pipeline.brand_names import brands_by_key
from logocli._pipeline.extraction import extract
from logocli._pipeline.logo_columns import with_logo_columns
from logocli._pipeline.model import Findings, Model
from logocli._plugins import Brand, Registry, Settings
from logocli._store.database import open_store
from logocli._store.store import Store
from logocli._video.sampling import sample_tracks

_log = logging.getLogger("logocli")


def detect(
    paths: Paths,
    output: PathLike = "detections.json",
    *,
    model: Model | PathLike | None = None,
    proposer: str | None = None,
    brands: Sequence[str | Brand] | None = None,
    unknown: bool | None = None,
    min_score: float | None = None,
    settings: Settings | None = None,
    draw: PathLike | None = None,
    maps: bool = False,
    crops: PathLike | None = None,
    summary: PathLike | None = None,
    fps: float = 1.0,
    start: float = 0,
    stop: float | None = None,
    stills: bool = False,
    exhaustive: bool = False,
    max_megapixels: float = MAX_MEGAPIXELS,
    timeout: float = 600.0,
    fresh: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    registry: Registry | None = None,
) -> Summary:
    """Find the logos in photos, videos and folders, on disk or at URLs.

    Work is journalled beside `output`: the same call again does only what is new or changed.
    What is extracted from each picture goes into the store, which serves any other brands too.

    Args:
        output: A COCO file or, if it ends in `.csv`, a table.
        model: A model or its file. By default, the bundled one of `proposer`'s method.
        proposer: With a `model`, takes the place of its own proposers.
        brands: Name just these brands, as spelt here.
        unknown: Whether to report other logos too, as `unknown`. By default, if the model does.
        min_score: One threshold in place of the model's.
        settings: Values for the model's tunable options, by section and name.
        draw: A folder for the photos and videos with their boxes drawn.
        maps: Write the proposer's score maps there too.
        crops: A folder for each detection's crop, by brand.
        summary: A CSV file for the totals by brand and file.
        fps: The frames whose boxes are written, in each second of video.
        start: The second of each video at which to begin; `stop` is that at which to end.
        stills: With `draw`, write each of those frames too.
        exhaustive: In videos, search every frame and describe every view. This is very slow.
        max_megapixels: Larger photos are skipped.
        timeout: The seconds after which a photo is skipped.
        fresh: Search everything again, and neither read nor write the store.
        jobs: Worker processes; by default one for each core.
        scheduler: The address of a Dask scheduler, whose workers then do the job.
    """
    if (maps or stills) and draw is None:
        kind = "Score maps" if maps else "Stills"
        raise UsageError(f"{kind} go in the folder of drawn photos. Add --draw DIR.")
    span = float(start), math.inf if stop is None else float(stop)
    options = RunOptions(fps, max_megapixels, timeout, fresh, jobs, scheduler, progress, span)
    registry = registry or Registry.installed()
    chosen = choose_model(registry, model, proposer)
    ready = adjust_model(registry, chosen.model, proposer, settings or {})
    outputs = [Path(path) for path in (output, summary) if path is not None]
    listing = list_inputs(paths, outputs, [chosen.path])
    ready.prepare()
    with open_store(fresh) as store:
        if brands is not None:
            ready = ready.looking_for(brands, store)
        ready = _with_thresholds(ready, chosen.model, unknown, min_score)
        for remark in ready.parts.classifier.remarks():
            _log.warning("%s", remark)
        is_listed = brands is not None or model is not None
        info = {
            "kind": "detections",
            "model": {"name": chosen.title, "method": ready.method, "sha256": model_digest(ready)},
            "options": ready.settings,
            "thresholds": dict(ready.thresholds),
            "listed": is_listed,
            "other_names": {brand: list(names) for brand, names in ready.other_names.items()},
        }
        limits = {"from": span[0], "to": stop and span[1], "exhaustive": exhaustive}
        info |= {key: value for key, value in limits.items() if value}
        tracking = Tracking(ready, partial(sample_tracks, ready, is_listed, fps), exhaustive)
        score_maps = partial(_maps, ready) if maps else None
        folders = optional_path(draw), optional_path(crops)
        job = FolderJob(
            Finder(partial(_find, ready), tracking, score_maps, *folders, stills),
            plugins=list(ready.parts),
            cache_key=ready.parts.key,
            categories=list(ready.thresholds),
            info=info,
            totals_file=Path(summary) if summary else None,
            trained_on=frozenset(ready.training.get("digests", ())),
        )
        outcome = Summary(Path(output), chosen.title, ready.brands)
        outcome.listed = ready.brands if is_listed else []
        return run_folder(listing, job, options, store, outcome)


def _find(model: Model, photo: Photo, store: Store) -> Findings:
    (extraction,) = extract(model.parts, [photo], cache=store)
    found = model.decide(model.rank(extraction))
    return Findings(*(with_logo_columns(logos, model.parts, extraction) for logos in found))


def _with_thresholds(
    model: Model, stored: Model, unknown: bool | None, min_score: float | None
) -> Model:
    """Apply `detect`'s arguments. What they leave open is as in the `stored` model."""
    reports_unknown = UNKNOWN in stored.thresholds if unknown is None else unknown
    threshold = stored.thresholds.get(UNKNOWN, model.default_threshold)
    model = model.with_unknown(threshold if reports_unknown else None)
    return model if min_score is None else model.with_threshold(min_score)


def _maps(model: Model, photo: Photo, findings: Findings) -> dict[str, Array]:
    """Of the brands' maps, keep those of the brands found; failing that, the best candidate's."""
    shown = findings.detections or findings.candidates[:1]
    known = brands_by_key(model.brands, model.other_names)
    hidden = {key for key, brand in known.items() if brand not in shown.labels}
    every = (
        pair for proposer in model.parts.proposers for pair in proposer.score_maps(photo).items()
    )
    return {title: scores for title, scores in every if brand_key(title) not in hidden}
