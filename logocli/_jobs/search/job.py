"""The job of `logocli search`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from operator import attrgetter
from pathlib import Path

from logocli._base import TEXT, UsageError
from logocli._formats.media.discovery import File, Listing
from logocli._formats.media.pages import split_page
from logocli._formats.media.photos import MAX_MEGAPIXELS
from logocli._formats.model_file import model_digest
from logocli._formats.outputs import digest, file_digest
from logocli._formats.results.drafts import Drafts
from logocli._formats.results.entries import PhotoResult, read_again
from logocli._jobs.choose_model import choose_model
from logocli._jobs.folder.finder import Finder, Tracking
from logocli._jobs.folder.pictures import check_picture_folders, open_picture_folders
from logocli._jobs.folder.run import FolderJob, RunOptions, list_inputs, run_folder
from logocli._jobs.folder.summary import Summary
from logocli._jobs.paths import PathLike, Paths, optional_path
from logocli._jobs.search.queries import PictureQuery, TextQuery
from logocli._jobs.search.ranking import Ranking
from logocli._pipeline.model import Model
from logocli._plugins import Parts, Registry, check_parts
from logocli._store.database import open_store


@dataclass(frozen=True)
class Found:
    """The `matches`, best first, among so many pictures that were `searched`."""

    matches: list[PhotoResult]
    searched: int
    summary: Summary


def search(
    paths: Paths,
    output: PathLike = "matches.json",
    *,
    like: PathLike | None = None,
    text: str | None = None,
    top: int = 50,
    draw: PathLike | None = None,
    crops: PathLike | None = None,
    model: Model | PathLike | None = None,
    fps: float = 1.0,
    max_megapixels: float = MAX_MEGAPIXELS,
    timeout: float = 600.0,
    fresh: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    registry: Registry | None = None,
) -> Found:
    """Write the `top` pictures whose regions best match, as results whose one brand is the query.

    Args:
        like: A crop, or artwork, of what to find. Scores are cosines, not probabilities.
        text: Words to find, in any case and with a few letters misread.
        model: Its proposers and features stand in for those of the bundled model.

    The other arguments are as for `detect`.
    """
    if (like is None) == (text is None) or top < 1:
        raise UsageError("Give either --like PICTURE or --text WORDS, and a --top of at least 1.")
    options = RunOptions(fps, max_megapixels, timeout, fresh, jobs, scheduler, progress)
    chosen = choose_model(registry or Registry.installed(), model)
    listing = list_inputs(paths, [Path(output)], [chosen.path, optional_path(like)])
    draw_folder, crop_folder = optional_path(draw), optional_path(crops)
    check_picture_folders(draw_folder, crop_folder, listing)
    parts = _general_parts(chosen.model, needs_text=like is None)
    query = TextQuery(text or "") if like is None else PictureQuery(Path(like), parts)
    info = {
        "kind": "detections",
        "model": {
            "name": chosen.title,
            "method": chosen.model.method,
            "sha256": model_digest(chosen.model),
        },
        "search": {
            "like": like and Path(like).name,
            "digest": like and file_digest(Path(like)),  # Many brands' files are called logo.png.
            "text": text,
            "top": top,
        },
    }
    ranking = Ranking(parts, query, top)
    finder = Finder(
        ranking.find, Tracking(replace(chosen.model, parts=parts), ranking.find_in_tracks)
    )
    job = FolderJob(finder, list(parts), parts.key, [query.label], info, select=ranking.select)
    with open_store(fresh) as store:
        files = ranking.shortlist(listing, store, max_megapixels)
        passed_over = len(listing.files) - len(files)
        summary = Summary(Path(output), chosen.title, [query.label], stored=passed_over)
        run_folder(replace(listing, files=files), job, options, store, summary)
    job_id = digest([info, listing.given])
    _draw(ranking.matches, listing, draw_folder, crop_folder, job_id, summary.moved_aside)
    return Found(ranking.matches, ranking.searched + passed_over, summary)


def _general_parts(model: Model, needs_text: bool) -> Parts:
    """Return a model's parts, prepared, without the proposers that it has for its own brands."""
    further = check_parts(model.parts).further_proposers
    general = tuple(proposer for proposer in further if not (proposer.learns and proposer.state()))
    parts = replace(model.parts, further_proposers=general)
    if needs_text and not any(TEXT in feature.block_names for feature in parts.features):
        raise UsageError("This model reads no text. Drop --model.")
    for stage in parts.stages:
        stage.prepare()
    return parts


def _draw(
    matches: Sequence[PhotoResult],
    listing: Listing,
    draw: Path | None,
    crops: Path | None,
    job_id: str,
    moved: dict[Path, Path],
) -> None:
    """Make the folders hold the pictures of just these matches."""
    names = {match.name for match in matches}
    files: dict[object, File] = {file.name: file for file in listing.files}
    in_order = sorted(matches, key=lambda match: (match.name, match.timestamp or 0))
    with open_picture_folders(draw, crops, job_id, listing, moved) as folders:
        for folder in folders:
            folder.remove_sources(lambda source: source not in names)
        for name, group in groupby(in_order if folders else (), attrgetter("name")):
            results, drafts = list(group), Drafts.begin(name, draw, crops)
            file, page = (name, 1) if name in files else split_page(name)
            location = files[file].location(listing.root, page)
            for result, photo in zip(results, read_again(results, location), strict=True):
                drafts.write(photo, result.detections, result.timestamp)
            version = digest(
                [(r.digest, r.timestamp, r.detections.boxes.tolist()) for r in results]
            )
            for folder in folders:
                folder.publish(name, version, moved)
