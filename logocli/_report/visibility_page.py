"""The page of `logocli report`: an overview of all brands, or one sponsor's. It is one file."""

from logocli._formats.results.entries import Skipped
from logocli._report.exhibits import exhibits_of
from logocli._report.method import method, scope
from logocli._report.page import write_page
from logocli._report.proof import proof_pictures
from logocli._report.request import Request
from logocli._report.timelines import timelines

_CROPS_A_BRAND, _PROOF_PICTURES = 6, 8


def write_visibility_page(request: Request) -> list[Skipped]:
    """Write the page, and return the files that it could not show.

    A sponsor's has no script and no hidden data, and names no folder and no skipped file.
    """
    figures, table = request.figures, request.figures.valuation.table
    shared = {
        "title": request.title,
        "figures": figures,
        "scope": scope(request),
        "method": method(request),
        "videos": list(timelines(request)),
    }
    if figures.sponsor:
        proofs, unread = proof_pictures(request, _PROOF_PICTURES)
        write_page(request.output, request.job, "sponsor.html", proofs=proofs, **shared)
        return unread
    exhibits, unread = exhibits_of(request, _CROPS_A_BRAND)
    with_brand = set(table.photo_numbers.tolist())
    stills = ((number, x) for number, x in enumerate(table.photos) if x.timestamp is None)
    write_page(
        request.output,
        request.job,
        "visibility.html",
        exhibits=exhibits,
        unbranded=[photo.name for number, photo in stills if number not in with_brand],
        unread=unread,
        **shared,
    )
    return unread
