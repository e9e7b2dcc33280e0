"""Turning a results file into a page or a workbook."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from logocli._base import UNKNOWN, LogocliError, UsageError, brand_key, suggest
from logocli._batch.pool import Pool
from logocli._formats.model_file import load_model
from logocli._formats.outputs import check_output, digest, file_digest
from logocli._formats.results.corrections import corrected
from logocli._formats.results.reader import Results, read_results
from logocli._formats.scratch import scratch_folder
from logocli._formats.storage import as_location, shown
from logocli._jobs.paths import PathLike, Paths, as_paths
from logocli._jobs.review import load_marks
from logocli._pipeline.brand_names import brands_by_key
from logocli._plugins import Parts, Registry
from logocli._report.clustering import EDGE_EMBEDDER, Embedder, model_embedder
from logocli._report.request import Report, Request
from logocli._report.sponsor_page import write_sponsor_page
from logocli._report.visibility_page import write_visibility_page
from logocli._report.workbook import write_workbook

_log = logging.getLogger("logocli")
_MAX_PRICE = 1e15


def report(
    results: PathLike = "detections.json",
    output: PathLike = "report.html",
    *,
    title: str | None = None,
    brand: str | None = None,
    price: float | None = None,
    marks: Paths = (),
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
        output: A page, or a workbook if the name ends in `.xlsx`.
        brand: Make one sponsor's report, with no review tools.
        price: The price of 30 seconds of advertising, which gives each brand a media value.
        marks: Files of a review's corrections, or pages that were saved with them.
        title: The heading; by default the `brand`, or else the name of the photos' folder.
        photos: That folder, if it is not where the results say.
        model: The model whose features group unknown logos; by default the one in the results.
        picture_size: The longest side of a whole photo in the page, in pixels.
        inside_megabytes: More pictures than this go in a folder beside the page.
    """
    loaded = read_results(results)
    if loaded.are_proposals:
        raise UsageError(
            f"{results} holds proposals, which name no brands. Give a file from 'logocli detect'."
        )
    output = Path(output)
    is_workbook = output.suffix.lower() == ".xlsx"
    if price is not None and not 0 <= price < _MAX_PRICE:
        raise UsageError(f"The price of 30 seconds cannot be {price}.")
    if price is not None and loaded.are_matches:
        raise UsageError(
            f"{results} holds the best matches of a search, which have no seconds to price. Drop "
            "--price, or give a file from 'logocli detect'."
        )
    if output.suffix.lower() not in (".html", ".htm", ".xlsx"):
        raise UsageError(
            f"Give a name that ends in .html, or in .xlsx for a workbook, not {output}."
        )
    mark_files = as_paths(marks)
    check_output(output, [Path(results), *mark_files])
    review, corrected_count = load_marks(mark_files, loaded)
    root = (loaded.root or Path(results).parent) if photos is None else as_location(photos)
    root = root.resolve() if isinstance(root, Path) else root
    named_model = None if model is None else load_model(model, registry)

    def get_embedder() -> Embedder:
        try:
            parts = (
                named_model.parts
                if named_model
                else _find_model_parts(loaded.info, results, registry)
            )
            return model_embedder(parts)
        except LogocliError as error:
            _log.warning("Unknown logos are grouped by their edges alone. %s", error)
            return EDGE_EMBEDDER

    is_for_review = brand is None and not is_workbook
    loaded = loaded if is_for_review else corrected(loaded, review)
    sponsor = None if brand is None else _resolve_brand(brand, loaded)
    heading = title or sponsor or Path(shown(root).partition("::")[0]).name or Path(results).name
    # Pages with one stem share a folder of pictures, so only one is written at a time.
    exclusive_key = digest([output.stem.casefold(), is_workbook])[:12]
    with scratch_folder(output, exclusive_key) as scratch:
        request = Request(
            output=output,
            root=root,
            job=digest([file_digest(Path(results)), sponsor]),
            scratch=scratch,
            title=heading,
            picture_size=picture_size,
            max_inline_bytes=inside_megabytes * 1e6,
            price=price,
            corrected=corrected_count,
            pool=Pool(jobs, progress),
        )
        if is_for_review:
            return write_visibility_page(request, loaded, review, get_embedder)
        if sponsor and not is_workbook:
            return write_sponsor_page(request, loaded, sponsor)
        return write_workbook(request, loaded, sponsor)


def _resolve_brand(name: str, results: Results) -> str:
    brands = [brand for brand in results.brands if brand != UNKNOWN]
    others = {brand: names for brand, names in results.other_names.items() if brand in brands}
    if brand := brands_by_key(brands, others).get(brand_key(name)):
        return brand
    raise UsageError(f"The results have no brand called '{name}'. {suggest(name, brands)}")


def _find_model_parts(
    info: Mapping[str, Any], results: PathLike, registry: Registry | None
) -> Parts:
    """Return the parts of the model that the results name, or else of its method's bundled one."""
    registry = registry or Registry.installed()
    record = info["model"] if isinstance(info.get("model"), dict) else {}
    name = Path(str(record.get("name"))).name
    method = registry.methods.get(record.get("method", ""))
    for path in (Path(results).parent / name, Path(name), method and method.model):
        if path and path.is_file():
            return load_model(path, registry).parts
    raise LogocliError("For better groups, give a model with --model.")
