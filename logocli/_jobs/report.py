"""Turning results into a page, a PDF, a workbook or a proof reel."""

import logging
from collections.abc import Callable
from pathlib import Path

from logocli._base import UNKNOWN, UsageError, brand_key, suggest
from logocli._batch.pool import Pool
from logocli._exposure.events import schedule_of
from logocli._exposure.valuation import Valuation
from logocli._formats.events import read_events
from logocli._formats.model_file import load_model
from logocli._formats.money import read_money
from logocli._formats.outputs import check_output, digest, file_digest
from logocli._formats.rate_card import RateCard, read_rate_card
from logocli._formats.results.entries import Skipped
from logocli._formats.results.reader import Results
from logocli._jobs.joined_results import Joined, read_joined
from logocli._jobs.paths import PathLike, Paths, as_paths
from logocli._jobs.review.loading import title_of
from logocli._jobs.review.models import with_hashes
from logocli._pipeline.brand_names import brands_by_key
from logocli._plugins import Registry
from logocli._report.figures import Figures
from logocli._report.method import basis
from logocli._report.pdf import write_pdf
from logocli._report.reel import write_reel
from logocli._report.request import Report, Request
from logocli._report.visibility_page import write_visibility_page
from logocli._report.workbook import write_workbook

_WRITERS: dict[str, Callable[[Request], list[Skipped]]] = {
    ".html": write_visibility_page,
    ".htm": write_visibility_page,
    ".pdf": write_pdf,
    ".xlsx": write_workbook,
    ".mp4": write_reel,
}


def report(
    results: Paths = "detections.json",
    output: PathLike = "report.html",
    *,
    title: str | None = None,
    brand: str | None = None,
    rivals: bool = False,
    price: float | str | None = None,
    events: PathLike | None = None,
    rate_card: PathLike | None = None,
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
    """Write how visible each brand was, with the corrections of any review.

    Args:
        results: One results file, or several to join.
        output: A page, a PDF, a workbook or, for one `brand`, a proof reel: by its suffix.
        title: The heading; by default the `brand`, or else the name of the photos' folder.
        brand: Make one sponsor's report.
        rivals: Name the other brands in it, with their figures.
        price: That of 30 seconds of advertising, such as 12000 or "€12,000", for a media value.
        events: A table that gives each file its event, date and price.
        rate_card: A TOML file that says what counts, and how each moment is weighed.
        marks: Further files of a review's corrections, or older pages that were saved with them.
        saved_marks: Whether to take in the marks that `review` keeps beside the results.
        photos: The photos' folder, if it is not where the results say.
        model: Groups the unknown logos of results that hold no appearance hashes.
        picture_size: The longest side of a whole photo in the report, in pixels.
        inside_megabytes: The most that the crops in the overview may take.
    """
    paths, output, mark_files = as_paths(results), Path(output), as_paths(marks)
    if not (write := _WRITERS.get(output.suffix.lower())):
        raise UsageError(f"Give a name that ends in .html, .pdf, .xlsx or .mp4, not {output}.")
    if write is write_reel and brand is None:
        raise UsageError("A proof reel is of one sponsor. Add --brand NAME.")
    money = None if price is None else read_money(price)
    event_rows = [] if events is None else read_events(Path(events))
    card = RateCard() if rate_card is None else read_rate_card(Path(rate_card))
    joined = read_joined(paths, mark_files, saved_marks, photos)
    if joined.results.are_matches and (money or any(row.price for row in event_rows)):
        raise UsageError(
            f"{paths[0]} holds the best matches of a search, which have no seconds to price. Drop "
            "--price, or give a file from 'logocli detect'."
        )
    _check_output(output, [*paths, *mark_files, *as_paths([events] if events else [])], joined)
    sponsor = None if brand is None else _resolve_brand(brand, joined.results)
    detections, pool = joined.detections, Pool(jobs, progress)
    if model is not None:
        detections = with_hashes(detections, load_model(model, registry).parts, joined.root, pool)
    valuation = Valuation(detections, card, schedule_of(detections, event_rows, money))
    present = {brand_key(name) for name in valuation.assets[0]}
    if unused := [name for name in card.assets if brand_key(name) not in present]:
        logging.getLogger("logocli").warning("No logo is on the rate card's %s.", ", ".join(unused))
    request = Request(
        figures=Figures(joined.results, valuation, sponsor, rivals),
        detections=detections,
        review=joined.review,
        output=output,
        root=joined.root,
        # A page of an older release may lead to marks in a browser, so it is never replaced.
        job=digest([list(map(file_digest, paths)), sponsor, "read-only"]),
        title=title or sponsor or title_of(joined.root, paths[0]),
        picture_size=picture_size,
        max_inline_bytes=inside_megabytes * 1e6,
        pool=pool,
    )
    unread, tables = write(request), request.figures.tables()
    return Report(output, unread, joined.review.pictures, joined.marks, tables, basis(request))


def _check_output(output: Path, inputs: list[Path], joined: Joined) -> None:
    """A reel could otherwise take the name of a video that it is made from."""
    if isinstance(joined.root, Path):
        videos = {photo.name for photo in joined.results.photos if photo.timestamp is not None}
        inputs = inputs + [joined.root / name for name in videos]
    check_output(output, inputs)


def _resolve_brand(name: str, results: Results) -> str:
    brands = [brand for brand in results.brands if brand != UNKNOWN]
    others = {brand: names for brand, names in results.other_names.items() if brand in brands}
    if brand := brands_by_key(brands, others).get(brand_key(name)):
        return brand
    raise UsageError(f"The results have no brand called '{name}'. {suggest(name, brands)}")
