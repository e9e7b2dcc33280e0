"""Turning a results file into a page or a workbook."""

from dataclasses import replace
from pathlib import Path

from logocli._base import UNKNOWN, UsageError, brand_key, suggest
from logocli._batch.pool import Pool
from logocli._formats.model_file import load_model
from logocli._formats.outputs import check_output, digest, file_digest
from logocli._formats.results.reader import Results
from logocli._jobs.paths import PathLike, Paths, as_paths
from logocli._jobs.review.loading import (
    open_corrections,
    photos_root,
    refuse_proposals,
    title_of,
    warn_of_conflicts,
)
from logocli._jobs.review.models import with_hashes
from logocli._pipeline.brand_names import brands_by_key
from logocli._plugins import Registry
from logocli._report.request import Report, Request, ReviewSummary
from logocli._report.sponsor_page import write_sponsor_page
from logocli._report.visibility_page import write_visibility_page
from logocli._report.workbook import write_workbook

_MAX_PRICE = 1e15


def report(
    results: PathLike = "detections.json",
    output: PathLike = "report.html",
    *,
    title: str | None = None,
    brand: str | None = None,
    price: float | None = None,
    marks: Paths = (),
    saved_marks: bool = True,
    photos: PathLike | None = None,
    model: PathLike | None = None,
    picture_size: int = 1280,
    inside_megabytes: float = 15,
    jobs: int | None = None,
    progress: bool = False,
    registry: Registry | None = None,
) -> Report:
    """Write a page that shows how visible each brand was, with the corrections of any review.

    Args:
        output: A page, or a workbook if the name ends in `.xlsx`.
        brand: Make one sponsor's report.
        price: The price of 30 seconds of advertising, which gives each brand a media value.
        marks: Further files of a review's corrections, or older pages that were saved with them.
        saved_marks: Whether to take in the marks that `review` keeps beside the results.
        title: The heading; by default the `brand`, or else the name of the photos' folder.
        photos: That folder, if it is not where the results say.
        model: Groups the unknown logos of results that hold no appearance hashes.
        picture_size: The longest side of a whole photo in the page, in pixels.
        inside_megabytes: The most that the pictures in the page may take.
    """
    results, mark_files = Path(results), as_paths(marks)
    corrections, used_marks = open_corrections(results, mark_files, saved_marks)
    loaded = corrections.results
    refuse_proposals(loaded, results)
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
    check_output(output, [results, *mark_files])
    root, pool = photos_root(loaded, results, photos), Pool(jobs, progress)
    verdicts = corrections.verdicts()
    warn_of_conflicts(verdicts)
    loaded, table = replace(loaded, brands=verdicts.brands_of(loaded)), verdicts.detections()
    sponsor = None if brand is None else _resolve_brand(brand, loaded)
    if model is not None:
        table = with_hashes(table, load_model(model, registry).parts, root, pool)
    marked = {*verdicts.table.photo_numbers[verdicts.is_marked].tolist(), *verdicts.confirmed}
    request = Request(
        results=loaded,
        table=table,
        review=ReviewSummary(len(marked), verdicts.threshold, len(verdicts.conflicts)),
        output=output,
        root=root,
        # A page of an older release may lead to marks in a browser, so it is never replaced.
        job=digest([file_digest(results), sponsor, "read-only"]),
        title=title or sponsor or title_of(root, results),
        picture_size=picture_size,
        max_inline_bytes=inside_megabytes * 1e6,
        price=price,
        pool=pool,
    )
    if is_workbook:
        unread = write_workbook(request, sponsor)
    else:
        unread = write_sponsor_page(request, sponsor) if sponsor else write_visibility_page(request)
    return Report(output, unread, len(marked), used_marks)


def _resolve_brand(name: str, results: Results) -> str:
    brands = [brand for brand in results.brands if brand != UNKNOWN]
    others = {brand: names for brand, names in results.other_names.items() if brand in brands}
    if brand := brands_by_key(brands, others).get(brand_key(name)):
        return brand
    raise UsageError(f"The results have no brand called '{name}'. {suggest(name, brands)}")
