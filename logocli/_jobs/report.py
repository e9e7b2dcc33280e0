"""Turning a results file into a page."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from logocli._base.errors import LogocliError, UsageError
from logocli._batch.pool import Pool
from logocli._formats.model_file import load_model
from logocli._formats.results.reader import read_results
from logocli._formats.storage import as_location
from logocli._jobs.paths import PathLike
from logocli._plugins.parts import Parts
from logocli._plugins.registry import Registry
from logocli._report.likeness import Likeness, by_edges, by_features
from logocli._report.page import check_page
from logocli._report.visibility_page import PageOptions, Report, write_visibility_page

_log = logging.getLogger("logocli")


def report(
    results: PathLike = "detections.json",
    output: PathLike = "report.html",
    *,
    title: str | None = None,
    photos: PathLike | None = None,
    model: PathLike | None = None,
    picture_size: int = 1280,
    inside_megabytes: float = 15,
    jobs: int | None = None,
    progress: bool = False,
    registry: Registry | None = None,
) -> Report:
    """Write a page that shows how visible each brand was, and where detections can be reviewed.

    Args:
        title: The heading; by default the name of the photos' folder.
        photos: That folder, if it is not where the results say.
        model: The model whose features group unknown logos; by default the one in the results.
        picture_size: The longest side of a whole photo in the page, in pixels.
        inside_megabytes: More pictures than this go in a folder beside the page.
    """
    found = read_results(results)
    if found.are_proposals:
        raise UsageError(
            f"{results} holds proposals, which name no brands. Give a file from 'logocli detect'."
        )
    check_page(Path(output), [Path(results)])
    root = (found.root or Path(results).parent) if photos is None else as_location(photos)
    root = root.resolve() if isinstance(root, Path) else root
    named_model = None if model is None else load_model(model, registry)

    def find_likeness() -> Likeness:
        try:
            parts = named_model.parts if named_model else _parts_of(found.info, results, registry)
            return by_features(parts)
        except LogocliError as error:
            _log.warning("Unknown logos are grouped by their edges alone. %s", error)
            return by_edges()

    heading = title or Path(str(root)).name or Path(results).name
    options = PageOptions(heading, picture_size, inside_megabytes * 1e6)
    pool = Pool(jobs, progress)
    return write_visibility_page(Path(output), found, root, options, find_likeness, pool)


def _parts_of(info: Mapping[str, Any], results: PathLike, registry: Registry | None) -> Parts:
    """Return the model that the results name if it is at hand, or else its method's bundled one."""
    registry = registry or Registry.installed()
    record = info["model"] if isinstance(info.get("model"), dict) else {}
    name, method = (
        Path(str(record.get("name"))).name,
        registry.methods.get(record.get("method", "")),
    )
    for path in (Path(results).parent / name, Path(name), method and method.model):
        if path and path.is_file():
            return load_model(path, registry).parts
    raise LogocliError("For better groups, give a model with --model.")
