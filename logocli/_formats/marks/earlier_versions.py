"""Marks of versions 1 and 2, which held the latest state of each picture, as actions."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from logocli._formats.marks.actions import Action, Mark, Picture
from logocli._formats.outputs import digest

_SCRIPT = '<script type="application/json" id="{}">(.*?)</script>'


def from_page(text: str) -> list[Action] | None:
    """Return the marks that a report's page was saved with; None if this is no such page."""
    if not (saved := re.search(_SCRIPT.format("saved-marks"), text)):
        return None
    document = json.loads(saved[1])
    if "marks_version" not in document:
        (data,) = re.findall(_SCRIPT.format("data"), text)
        document = {"pictures": list(_from_version_1(document, json.loads(data)))}
    return from_version_2(document)


def from_version_2(document: Mapping[str, Any]) -> list[Action]:
    """An action's id is a hash of its content, so a file can be merged any number of times."""
    entries, renaming = document.get("pictures", []), []
    pictures = [Picture.model_validate(entry) for entry in entries]
    if (renames := document.get("renames")) and renames["pairs"]:
        pairs = ", ".join(f"{old} to {new}" for old, new in renames["pairs"])
        action = Action(
            id=_id_of(renames),
            kind="rename",
            time=renames["changed"],
            summary=f"Renamed {pairs}",
            scope=[renames["root"], *dict.fromkeys(picture.fingerprint for picture in pictures)],
            renames=renames["pairs"],
        )
        renaming.append(action)
    return renaming + [
        Action(
            id=_id_of(entry),
            kind="marks",
            time=entry["changed"],
            summary=f"{'Confirmed' if entry['confirmed'] else 'Corrected'} {picture.name}",
            replaces=[action.id for action in renaming],  # Its brands have their new names.
            marks=[_mark(picture, logo) for logo in entry["logos"]],
            confirms=[picture] if entry["confirmed"] else [],
        )
        for entry, picture in zip(entries, pictures, strict=True)
        if entry["logos"] or entry["confirmed"]
    ]


def _mark(picture: Picture, logo: Mapping[str, Any]) -> Mark:
    found_at = logo.get("at") or logo["box"]
    return Mark(
        **dict(picture),
        path=[(picture.timestamp or 0, found_at)],
        called=logo.get("called"),
        brand=logo["brand"],
        wrong=logo.get("wrong", False),
        moved_to=logo["box"] if logo["box"] != found_at else None,
    )


def _id_of(entry: Mapping[str, Any]) -> str:
    return digest(sorted((key, value) for key, value in entry.items() if key != "root"))[:16]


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
