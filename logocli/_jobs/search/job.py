"""The job of `logocli search`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from itertools import groupby
from pathlib import Path

import numpy as np

from logocli._base.boxes import at_one_place
from logocli._base.errors import PhotoError, UsageError
from logocli._base.nms import nms
from logocli._base.regions import TEXT, Regions
from logocli._batch.pool import Pool
from logocli._formats.media.photos import MAX_MEGAPIXELS
from logocli._formats.model_file import model_digest
from logocli._formats.outputs import digest, file_digest
from logocli._formats.results.drafts import Drafts
from logocli._formats.results.entries import PhotoResult, Skipped
from logocli._formats.results.picture_folder import PictureFolder
from logocli._formats.storage import shown
from logocli._jobs.choose_model import choose_model
from logocli._jobs.folder.addresses import Addresses
from logocli._jobs.folder.journal import open_journal
from logocli._jobs.folder.output import write_outputs
from logocli._jobs.folder.pictures import check_picture_folders, open_picture_folders
from logocli._jobs.folder.run import RunOptions, list_inputs
from logocli._jobs.folder.summary import Summary
from logocli._jobs.folder.worker import DIGEST_LENGTH
from logocli._jobs.paths import PathLike, Paths, optional_path
from logocli._jobs.search.index import Index, Spot
from logocli._jobs.search.queries import PictureQuery, Query, TextQuery
from logocli._pipeline.model import Model
from logocli._plugins.parts import Parts, check_parts, in_rounds
from logocli._plugins.registry import Registry
from logocli._store.database import open_store
from logocli._store.extractor import Extractor
from logocli._store.sketches import Sketch

_SIFTED, _SIFTED_A_MATCH = 200, 2  # So many pictures are unpacked and scored in full.
_NEARLY_AS_GOOD = 0.85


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
    progress: bool = False,
    registry: Registry | None = None,
) -> Found:
    """Write the `top` pictures whose regions best match, as results whose one brand is the query.

    Args:
        like: A crop, or artwork, of what to find. Scores are then likenesses, and no chances.
        text: Words to find, in any case and with a few letters misread.
        model: Its proposers and features stand in for those of the bundled model.

    The other arguments are as for `detect`.
    """
    if (like is None) == (text is None) or top < 1:
        raise UsageError("Give either --like PICTURE or --text WORDS, and a --top of at least 1.")
    options = RunOptions(fps, max_megapixels, timeout, fresh, jobs, None, progress)
    chosen = choose_model(registry or Registry.installed(), model)
    listing = list_inputs(paths, [Path(output)], [chosen.path, optional_path(like)])
    drawn, cropped = (Path(path).absolute() if path else None for path in (draw, crops))
    check_picture_folders(drawn, cropped, listing)
    parts = _general_parts(chosen.model, needs_text=like is None)
    query = TextQuery(text or "") if like is None else PictureQuery(Path(like), parts)
    info = {
        "version": version("logocli"),
        "root": shown(listing.root),
        "kind": "detections",
        "model": {"name": chosen.title, "method": chosen.model.method},
        "search": {"like": like and Path(like).name, "text": text, "top": top},
    }
    summary = Summary(Path(output), chosen.title, [query.label])
    picture = like and file_digest(Path(like))  # Two brands' files are often both logo.png.
    job = digest([info, listing.given, picture, model_digest(chosen.model), fps, max_megapixels])
    with (
        open_journal(summary.output, job, fresh) as journal,
        open_picture_folders(drawn, cropped, job, listing, summary.moved_aside) as folders,
        open_store(fresh) as store,
        Pool(jobs) as pool,
    ):
        index = Index(Addresses(listing.root), Extractor(parts), store, options)
        sifted, searched = _sift(index.sketches(listing.files, pool), query, top)
        # Without a store they are searched once more, which is worth the workers.
        score = partial(_match, index, query)
        scored = map(score, sifted) if store.keeps else pool.map(score, sifted, "Ranking")
        matches = sorted(zip(scored, sifted, strict=True), key=lambda pair: -_best(pair[0]))[:top]
        matches = [(one, spot) for one, spot in matches if _best(one) > 0]
        by_name = sorted(matches, key=lambda pair: (pair[1].file.name, *pair[1][1:3]))
        _draw(by_name, index, folders, (drawn, cropped), summary.moved_aside)
        faults = sorted([*index.skipped, *listing.unreadable], key=lambda item: item.name)
        draft = partial(journal.publishing, job, summary.moved_aside)
        write_outputs(
            [*(one for one, _ in by_name), *faults], info, [query.label], summary, None, draft
        )
    return Found([one for one, _ in matches], searched, summary)


def _general_parts(model: Model, needs_text: bool) -> Parts:
    """Return a model's parts, ready and without the proposers that it has for its own brands."""
    first, *further = in_rounds(model.parts.proposers)[0]
    parts = replace(check_parts(model.parts), proposer=first, further_proposers=tuple(further))
    if needs_text and not any(TEXT in feature.block_names for feature in parts.features):
        raise UsageError("This model reads no text. Drop --model.")
    for stage in parts.stages:
        stage.prepare()
    return parts


def _sift(
    batches: Iterable[tuple[list[Spot], list[Sketch]]], query: Query, top: int
) -> tuple[list[Spot], int]:
    """Return the spots that are worth scoring in full, in order of name, and the number of all."""
    spots, tables = list[Spot](), []
    for own, sketches in (batch for batch in batches if batch[0]):
        spots += own
        tables.append(np.array(query.sift(sketches)))
    chosen: set[Spot] = set()
    most = _SIFTED + _SIFTED_A_MATCH * top
    for scores in np.hstack(tables) if tables else ():
        least = max(np.sort(scores)[-most:][0], 1e-9)
        # Ties go by name, so that it does not matter which pictures the store held.
        ranked = sorted(
            np.flatnonzero(scores >= least).tolist(), key=lambda n: (-scores[n], spots[n])
        )
        chosen.update(spots[number] for number in ranked[:most])
    return sorted(chosen), len(spots)


def _match(index: Index, query: Query, spot: Spot) -> PhotoResult:
    picture, nothing = index.picture(spot), Regions.empty()
    try:
        extraction = index.extractor(picture)
    except PhotoError as error:
        index.skipped.append(Skipped(spot.name, str(error)))
        return PhotoResult(spot.name, 0, 0, nothing, nothing)
    found = nothing
    if count := len(extraction.regions):
        texts = [" ".join(own.split()) for own in extraction.features.get(TEXT, [""] * count)]
        scores = query.score(extraction).clip(0, 1)
        ranked = Regions(
            extraction.regions.boxes, scores, [query.label] * count, {TEXT: texts}
        ).best_first()
        ranked = ranked[ranked.scores >= _NEARLY_AS_GOOD * ranked.scores[0]]
        found = ranked[nms(ranked.boxes, at_one_place(ranked.boxes, ranked.boxes).__getitem__)]
    own = spot.digest or picture.content.digest.hex()[:DIGEST_LENGTH]
    size = extraction.width, extraction.height
    return PhotoResult(spot.name, *size, found, nothing, spot.timestamp, digest=own)


def _best(result: PhotoResult) -> float:
    return float(result.detections.scores.max(initial=0))


def _draw(
    matches: Sequence[tuple[PhotoResult, Spot]],
    index: Index,
    folders: Sequence[PictureFolder],
    places: tuple[Path | None, Path | None],
    moved: dict[Path, Path],
) -> None:
    names = {result.name for result, _ in matches}
    for folder in folders:
        folder.remove_sources(lambda source: source not in names)
    for name, group in groupby(matches if folders else (), lambda pair: pair[0].name):
        drafts, own = Drafts.begin(name, *places), list(group)
        for result, spot in own:
            drafts.write(index.picture(spot).photo, result.detections, result.timestamp)
        version = digest(
            [(one.digest, one.timestamp, one.detections.boxes.tolist()) for one, _ in own]
        )
        for folder in folders:
            folder.publish(name, version, moved)
