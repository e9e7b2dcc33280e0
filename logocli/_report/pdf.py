"""The report as a PDF, typeset by Typst. `templates/report.typ` has the layout."""

import json
import logging
from importlib.metadata import version
from pathlib import Path
from typing import Any

import typst
from anyascii import anyascii

from logocli._base import UNKNOWN
from logocli._base.wording import clock, seconds
from logocli._formats.outputs import publishing
from logocli._formats.results.entries import Skipped
from logocli._report.exhibits import exhibits_of
from logocli._report.figures import Table
from logocli._report.method import method, scope
from logocli._report.proof import proof_pictures
from logocli._report.request import Request
from logocli._report.timelines import timelines

_TEMPLATE = Path(__file__).parent / "templates/report.typ"
_PROBE = b"#sys.inputs.text"
_PROOF_PICTURES = 6
_EVENT_TABLES = 6  # With more events, the overview would no longer be a few pages.


def write_pdf(request: Request) -> list[Skipped]:
    """Write the PDF, and return the files that it could not show."""
    figures, jpegs = request.figures, list[bytes]()

    def picture(jpeg: bytes, caption: str) -> dict[str, str]:
        jpegs.append(jpeg)
        return {"file": f"{len(jpegs) - 1}.jpg", "caption": caption}

    event_tables = figures.event_tables()
    data: dict[str, Any] = {
        "kind": "Sponsor report" if figures.sponsor else "Brand visibility",
        "title": request.title,
        "sponsor": figures.sponsor,
        "scope": " · ".join(scope(request)),
        "version": version("logocli"),
        "headlines": figures.headlines(),
        "shareTitle": "Share of seconds" if figures.results.is_timed else "Share in photos",
        "tables": list(map(_table, figures.tables())),
        "events": list(map(_table, event_tables)) if len(event_tables) <= _EVENT_TABLES else [],
        "method": method(request),
        **{name: [] for name in ("shares", "timelines", "proofs", "unknown")},
    }
    if figures.sponsor:
        proofs, unread = proof_pictures(request, _PROOF_PICTURES)
        data |= {"proofs": [picture(*proof) for proof in proofs], "timelines": _timelines(request)}
    else:
        exhibits, unread = exhibits_of(request, per_brand=0)
        unknown = (exhibit for exhibit in exhibits.get(UNKNOWN, ()) if exhibit.jpeg)
        data["unknown"] = [picture(exhibit.jpeg, exhibit.amount) for exhibit in unknown]
        shares = [(name, share) for name, share in figures.slices() if name in figures.brands]
        data["shares"] = [(name, share, f"{share:.1%}") for name, share in shares]
    with publishing(request.output) as draft:
        for number, jpeg in enumerate(jpegs):
            (draft.parent / f"{number}.jpg").write_bytes(jpeg)
        # Users' names reach the template only as data, and so are never read as markup.
        inputs = {"data": json.dumps(_printable(data), ensure_ascii=False)}
        compiler = typst.Compiler(_TEMPLATE.read_bytes(), root=draft.parent, sys_inputs=inputs)
        compiler.compile(output=draft, format="pdf")
    return unread


def _table(table: Table) -> dict[str, Any]:
    return {
        "title": table.title,
        "remark": table.remark,
        "columns": [(column.title, column.unit == "text") for column in table.columns],
        "rows": list(map(table.texts, table.rows)),
        "total": table.texts(table.total),
    }


def _timelines(request: Request) -> list[dict[str, Any]]:
    return [
        {
            "name": video.name,
            "seconds": seconds(totals.seconds),
            "runs": [(x.start / video.length, x.end / video.length) for x in totals.appearances],
            "ticks": [(tick / video.length, clock(tick)) for tick in video.ticks],
        }
        for video in timelines(request)
        for totals in video.brands.values()
    ]


def _printable(data: Any) -> Any:
    """Write in Latin letters whatever no installed font can show. It would be empty boxes."""
    fonts = typst.Fonts()

    def is_shown(text: str) -> bool:
        try:  # The archival standard refuses a missing glyph.
            typst.compile(_PROBE, font_paths=fonts, sys_inputs={"text": text}, pdf_standards="a-2b")
        except (typst.TypstError, UnicodeError):
            return False
        return True

    letters = {letter for letter in json.dumps(data, ensure_ascii=False) if not letter.isascii()}
    if is_shown("".join(letters)):
        return data
    lacking = {ord(letter): anyascii(letter) for letter in letters if not is_shown(letter)}
    logging.getLogger("logocli").warning(
        "No installed font has all the letters of some names, so the PDF has them in Latin "
        "letters. Install a font for their script, such as one of the Noto fonts."
    )

    def translated(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: translated(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return list(map(translated, value))
        return value.translate(lacking) if isinstance(value, str) else value

    return translated(data)
