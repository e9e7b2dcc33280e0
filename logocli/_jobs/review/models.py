"""The model that made some results, and the hashes that it gives to further boxes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from logocli._base import APPEARANCE, UNKNOWN, Labels, LogocliError, Photo, Regions
from logocli._base.grouping import runs
from logocli._batch.pool import Pool
from logocli._formats.model_file import load_model
from logocli._formats.results.box_table import BoxTable
from logocli._formats.results.reader import Results
from logocli._formats.storage import Location
from logocli._pipeline.appearance_hashes import appearance_hashes
from logocli._pipeline.model import Model
from logocli._plugins import Parts, Registry
from logocli._report.rendering import render_rows

_MAX_DESCRIBED = 2000


def model_of(results: Results, path: Path, given: Path | None, registry: Registry | None) -> Model:
    """Return the `given` model, or else the one that the results name, beside them or here."""
    registry = registry or Registry.installed()
    record = results.info["model"] if isinstance(results.info.get("model"), dict) else {}
    name, method = (
        Path(str(record.get("name"))).name,
        registry.methods.get(str(record.get("method"))),
    )
    if given:
        return load_model(given, registry)
    is_bundled = method and name == f"bundled {method.name}"
    for file in [method.model] if method and is_bundled else [path.parent / name, Path(name)]:
        if file and file.is_file():
            return load_model(file, registry)
    raise LogocliError("The model that made these results is not at hand. Give it with --model.")


def visual_parts(parts: Parts) -> Parts:
    """Return the parts, prepared, with only the features that say what a region looks like."""
    features = tuple(feature for feature in parts.features if feature.gives_appearance)
    if not features:
        raise LogocliError("This model's features do not say what a logo looks like.")
    for feature in features:
        feature.prepare()
    return replace(parts, features=features)


def hashes_in(parts: Parts, photo: Photo, logos: Regions) -> Labels:
    (features,) = parts.blocks([photo], [logos])
    return appearance_hashes(parts, features)


def with_hashes(table: BoxTable, parts: Parts, root: Location, pool: Pool) -> BoxTable:
    """Describe the best-scored unknown tracks, if the results are of a release without hashes."""
    if APPEARANCE in table.logos.data:
        return table
    order, starts = runs(table.tracks, within=-table.logos.scores)
    rows = order[starts][table.logos.labels[order[starts]] == UNKNOWN]
    rows = rows[np.argsort(-table.logos.scores[rows], kind="stable")[:_MAX_DESCRIBED]]
    found, _ = render_rows(table, rows, partial(_hashes, visual_parts(parts)), root, pool)
    hashes = [found.get(row, "") for row in range(len(table))]
    return replace(table, logos=table.logos.with_columns({APPEARANCE: hashes}))


def _hashes(parts: Parts, photo: Photo, logos: Regions) -> Sequence[str]:
    inside = (logos[row].clipped(photo.width, photo.height) for row in range(len(logos)))
    return [str(hashes_in(parts, photo, logo)[0]) if len(logo) else "" for logo in inside]
