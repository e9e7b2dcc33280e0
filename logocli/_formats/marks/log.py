"""The marks file: one action a line, as JSON. Lines are only ever added."""

import json
import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from logocli._base import MALFORMED, LogocliError, what_is_malformed
from logocli._formats.marks import earlier_versions
from logocli._formats.marks.actions import FORMAT_VERSION, Action
from logocli._formats.scratch import cannot_write

_LINE_START = '{"marks_version":'


def marks_beside(results: Path) -> Path:
    """Return where the review of a results file keeps its marks."""
    return results.with_name(f"{results.stem}.marks.jsonl")


def read_actions(path: Path) -> list[Action]:
    """Read a marks file of any version, or a page that an earlier release saved with marks."""
    try:
        text = path.read_text("utf-8-sig")
        if (actions := earlier_versions.from_page(text)) is not None:
            return actions
        actions = []
        for document in _documents(text, path):
            if document["marks_version"] > FORMAT_VERSION:
                raise LogocliError(f"{path} holds the marks of a newer logocli. Upgrade logocli.")
            if document["marks_version"] < FORMAT_VERSION:
                actions += earlier_versions.from_version_2(document)
            else:
                actions.append(Action.model_validate(document))
        return actions
    except OSError as error:
        raise LogocliError(f"Cannot read the marks {path}: {error.strerror}.") from None
    except MALFORMED as error:
        raise LogocliError(
            f"{path} does not hold a review's marks ({what_is_malformed(error).splitlines()[0]}). "
            "Give a file that 'logocli review' wrote, or an older report's marks or saved page."
        ) from None


def append_actions(path: Path, actions: Sequence[Action]) -> None:
    """Add actions to a marks file. They are on the disk when this returns."""
    documents = ({"marks_version": FORMAT_VERSION} | _fields(action) for action in actions)
    lines = "".join(json.dumps(document, separators=(",", ":")) + "\n" for document in documents)
    try:
        with path.open("a+b") as file:
            file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
            is_cut_short = file.read(1) not in (b"", b"\n")
            file.write(b"\n" * is_cut_short + lines.encode())
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise cannot_write(path, error) from None


def _fields(action: Action) -> dict[str, object]:
    return action.model_dump(exclude_defaults=True)


def _documents(text: str, path: Path) -> Iterator[dict[str, Any]]:
    with suppress(json.JSONDecodeError):  # A file of version 2 is one document, of any layout.
        yield json.loads(text)
        return
    for number, line in enumerate(text.split("\n"), 1):
        try:
            yield from [json.loads(line)] if line.strip() else []
        except json.JSONDecodeError:
            if not _LINE_START.startswith(line[: len(_LINE_START)].rstrip()):
                raise ValueError(f"line {number} is not an action") from None
            logging.getLogger("logocli").warning(
                "Line %d of %s was cut short as it was written, and is left out.", number, path
            )
