"""Finding and naming the logos in folders of photos."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from logocli._base.errors import UsageError
from logocli._base.names import brand_key
from logocli._base.photo import Photo
from logocli._batch.pool import Pool
from logocli._formats.discovery import find_photos
from logocli._formats.model_file import model_digest
from logocli._formats.outputs import check_output
from logocli._formats.pictures import PictureFolders
from logocli._jobs.choose_model import adjust_model, choose_model
from logocli._jobs.folder_run import run_folder
from logocli._jobs.paths import PathLike, Paths, as_paths, optional_path
from logocli._jobs.summary import Summary
from logocli._pipeline.model import Findings, Model
from logocli._plugins.contract import Settings
from logocli._plugins.registry import Registry


def detect(
    paths: Paths,
    output: PathLike = "detections.json",
    *,
    model: Model | PathLike | None = None,
    proposer: str | None = None,
    brands: Sequence[str] | None = None,
    min_score: float | None = None,
    settings: Settings | None = None,
    draw: PathLike | None = None,
    maps: bool = False,
    crops: PathLike | None = None,
    jobs: int | None = None,
    progress: bool = False,
    registry: Registry | None = None,
) -> Summary:
    """Find the logos in photos and folders, and write them to a COCO file.

    Args:
        model: A model or its file. By default, the bundled one of `proposer`'s method.
        proposer: With a `model`, takes the place of its own proposer.
        brands: Report just these brands, as spelt here.
        min_score: One threshold in place of the model's.
        settings: Values for the model's tunable options, by section and name.
        draw: A folder for the photos with their boxes drawn.
        maps: Write the proposer's score maps there too.
        crops: A folder for each detection's crop, by brand.
        jobs: Worker processes; by default one for each core.
    """
    if maps and draw is None:
        raise UsageError("Score maps go in the folder of drawn photos. Add --draw DIR.")
    registry = registry or Registry.installed()
    chosen = choose_model(registry, model, proposer)
    ready = adjust_model(registry, chosen.model, proposer, settings or {})
    listing = find_photos(as_paths(paths))
    check_output(Path(output), [*filter(None, [chosen.path]), *listing.paths()])
    ready.prepare()
    if brands is not None:
        ready = ready.looking_for(brands)
    if min_score is not None:
        ready = ready.with_threshold(min_score)
    pictures = PictureFolders(optional_path(draw), optional_path(crops))
    pictures.claim()

    info = {
        "kind": "detections",
        "model": {"name": chosen.title, "method": ready.method, "sha256": model_digest(ready)},
        "options": ready.settings,
        "thresholds": dict(ready.thresholds),
    }
    summary = Summary(Path(output), chosen.title, ready.brands)
    finder = _Detector(ready, pictures, maps)
    return run_folder(listing, finder, list(ready.thresholds), info, summary, Pool(jobs, progress))


@dataclass(frozen=True)
class _Detector:
    model: Model
    pictures: PictureFolders
    maps: bool

    def __call__(self, name: str, photo: Photo) -> Findings:
        findings = self.model.find(photo)
        self.pictures.write(name, photo, findings.detections)
        if self.maps:
            maps = self.model.parts.proposer.score_maps(photo)
            # Of the brands' maps, those of the brands found; failing that, the best candidate's.
            shown = findings.detections or findings.candidates[:1]
            brands = {brand_key(brand) for brand in self.model.brands}
            hidden = brands - {brand_key(label) for label in shown.labels}
            for title, scores in maps.items():
                if brand_key(title) not in hidden:
                    self.pictures.write_map(name, photo, title, scores)
        return findings
