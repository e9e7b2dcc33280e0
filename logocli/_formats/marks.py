"""Reading a reviewer's marks, from a JSON file or from a report page saved with them."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, FiniteFloat

from logocli._base import MALFORMED, LogocliError, what_is_malformed

FORMAT_VERSION = 2

_Side = Annotated[FiniteFloat, Field(ge=0, le=1e7)]
_Box = tuple[FiniteFloat, FiniteFloat, _Side, _Side]
_SCRIPT = '<script type="application/json" id="{}">(.*?)</script>'


class Mark(BaseModel):
    """A reviewer's verdict on one logo. Boxes are x, y, width and height, in pixels.

    Attributes:
        at: The detection's original box; None for a box that the reviewer drew.
        called: The detection's original brand; None for a box that the reviewer drew.
        named: The reviewer set its brand or box. With neither this nor `wrong`, it was confirmed.
    """

    at: _Box | None = None
    called: str | None = None
    box: _Box
    brand: str = Field(min_length=1)
    named: bool = False
    wrong: bool = False


class PictureMarks(BaseModel):
    """The marks of one photo or frame. `changed` is in milliseconds since 1970."""

    root: str
    name: str
    timestamp: FiniteFloat | None
    digest: str
    size: tuple[int, int]
    changed: int
    confirmed: bool
    logos: list[Mark]


class Renames(BaseModel):
    """New names for whole brands: pairs of the model's name and the reviewer's."""

    root: str
    changed: int
    pairs: list[tuple[str, Annotated[str, Field(min_length=1)]]]


class Marks(BaseModel):
    marks_version: int = FORMAT_VERSION
    pictures: list[PictureMarks] = []
    renames: Renames | None = None


def read_marks(paths: Iterable[Path]) -> Marks:
    """Return the marks of all the files. Only the newest set of brand renames is kept."""
    files = [_read(path) for path in paths]
    renames = (marks.renames for marks in files if marks.renames)
    return Marks(
        pictures=[picture for marks in files for picture in marks.pictures],
        renames=max(renames, key=lambda entry: entry.changed, default=None),
    )


def _read(path: Path) -> Marks:
    try:
        text = path.read_text("utf-8-sig")
        saved = re.search(_SCRIPT.format("saved-marks"), text)
        document = json.loads(saved[1] if saved else text)
        if saved and "marks_version" not in document:
            (data,) = re.findall(_SCRIPT.format("data"), text)
            document = {"pictures": list(_from_version_1(document, json.loads(data)))}
        elif document["marks_version"] > FORMAT_VERSION:
            raise LogocliError(f"{path} holds the marks of a newer logocli. Upgrade logocli.")
        return Marks.model_validate(document)
    except OSError as error:
        raise LogocliError(f"Cannot read the marks {path}: {error.strerror}.") from None
    except MALFORMED as error:
        raise LogocliError(
            f"{path} does not hold a report's marks ({what_is_malformed(error).splitlines()[0]}). "
            "Give the file from 'Download marks' or from 'Save page with marks'."
        ) from None


def _from_version_1(marks: Mapping[str, Any], data: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Convert version 1 marks, which refer to photos and logos by index into the page's `data`."""
    for number, entry in marks.items():
        name, width, height, timestamp, _, _, rows = data["photos"][int(number)]
        found = [{"at": box, "called": data["brands"][brand]} for brand, _, *box in rows]
        boxes = [*(logo["at"] for logo in found), *entry["drawn"]]
        origins = [*found, *[{}] * len(entry["drawn"])]
        marked = {*map(int, entry["names"]), *entry["wrong"], *(entry["confirmed"] or ())}
        logos = [
            origins[index]
            | {
                "box": boxes[index],
                "brand": entry["names"].get(str(index)) or origins[index]["called"],
                "named": str(index) in entry["names"],
                "wrong": index in entry["wrong"],
            }
            for index in sorted(marked)
            if index < len(found) or index not in entry["wrong"]
        ]
        yield {
            "root": data["root"],
            "name": name,
            "timestamp": timestamp,
            "digest": "",
            "size": (width, height),
            "changed": 0,
            "confirmed": entry["confirmed"] is not None,
            "logos": logos,
        }
