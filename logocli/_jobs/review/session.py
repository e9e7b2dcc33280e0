"""A review in progress: what a reviewer can do. Each action is on the disk before it counts."""

import getpass
import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from logocli._base import UNKNOWN, Array, UsageError, brand_key, to_xywh
from logocli._base.wording import plural
from logocli._formats.brand_list import checked_name
from logocli._formats.marks.actions import Action, Box, Mark, Picture, in_force
from logocli._formats.marks.log import append_actions, read_actions
from logocli._formats.outputs import stamp_of
from logocli._formats.results.box_table import BoxTable
from logocli._formats.results.entries import PhotoResult
from logocli._review.cards import Cards
from logocli._review.corrections import Corrections, Verdicts
from logocli._review.picture_groups import PictureGroups
from logocli._review.places import marks_of, picture_fields, thinned
from logocli._video.following import Stretch

_SCOPE_FILES = 20


class Session:
    """The actions take the id of the browser `tab` that asks for them, and return what was done.

    Attributes:
        file: The marks file. Another process may add to it too.
    """

    def __init__(self, corrections: Corrections, file: Path, hashed: BoxTable) -> None:
        """`hashed` is the table of the results, with any hashes that were added to it."""
        self.corrections, self.file = corrections, file
        self._groups = PictureGroups(hashed)
        self._tabs: set[str] = set()
        self._stamp = self._author = ""
        with suppress(OSError, KeyError):  # An account in a container may have no name.
            self._author = getpass.getuser()
        self._update()

    @property
    def verdicts(self) -> Verdicts:
        return self.cards.verdicts

    def merge(self) -> None:
        """Write the actions that came from other files into this review's own."""
        saved = {action.id for action in read_actions(self.file)} if self.file.exists() else set()
        if new := [action for action in self.corrections.actions if action.id not in saved]:
            append_actions(self.file, new)
        self._note_stamp()

    def refresh(self, tab: str) -> None:
        """Take in whatever has been added to the file since it was last read."""
        self._tabs.add(tab)
        if self.file.exists() and stamp_of(self.file) != self._stamp:
            self._note_stamp()
            self.corrections.add(read_actions(self.file))
            self._update()

    def rows_for(self, marks: Sequence[Mark]) -> tuple[Array, Array]:
        """Return the rows at some places, which are added if need be, and the mark of each."""
        matches = self.corrections.matcher.match(marks)
        self._update()
        return matches

    def decide(
        self, tab: str, rows: Array, wrong: bool = False, brand: str | None = None
    ) -> Action:
        """Accept or reject some rows as they are named, or give them another `brand`."""
        what, table = self._in_words(rows), self.corrections.matcher.table
        labels = self.verdicts.labels(rows)
        were = sorted(set(labels))
        summary = f"{'Rejected' if wrong else 'Accepted'} {what} of {', '.join(were[:3])}"
        if brand is not None:
            labels = [self._spelt(brand)] * len(rows)
            summary = f"Named {what} {labels[0]}"
        return self._mark(tab, summary, marks_of(table, rows, labels, wrong), rows)

    def set_asset(self, tab: str, rows: Array, asset: str) -> Action:
        """Say what the logos in some rows are on."""
        what, asset = self._in_words(rows), " ".join(asset.split())
        spellings = {brand_key(name): name for name in np.unique(self.verdicts.assets).tolist()}
        asset = spellings.get(brand_key(asset), asset)
        marks = marks_of(self.corrections.matcher.table, rows, self.verdicts.labels(rows))
        replaces = [action.id for action in self.corrections.actions_on(rows, "asset")]
        summary = f"Gave {what} of {marks[0].brand} the asset {asset}"
        return self._act(
            tab, kind="asset", summary=summary, marks=marks, asset=asset, replaces=replaces
        )

    def draw(self, tab: str, number: int, box: Box, brand: str, seen: Sequence[Stretch]) -> Action:
        """Add a logo to a picture or, in a video, to the stretches in which it is `seen`."""
        photo, brand = self.corrections.found.photos[number], self._spelt(brand)
        marks = [Mark(**picture_fields(photo), path=[(photo.timestamp or 0, box)], brand=brand)]
        summary = f"Drew {brand} in {photo.caption}"
        if seen:
            marks = [
                Mark(
                    **picture_fields(photo),
                    span=stretch[:2],
                    path=_path(stretch, photo),
                    brand=brand,
                )
                for stretch in seen
            ]
            summary += f", and followed it for {sum(x.end - x.start for x in seen):.1f} s"
        rows = self.corrections.matcher.known_rows(marks)
        if len(rows):
            summary += ". The model had found that very logo, so its box is kept"
        return self._mark(tab, summary, marks, rows)

    def move(self, tab: str, rows: Array, box: Box) -> Action:
        """Give the logo in one row another box, in its own picture."""
        table = self.corrections.matcher.table
        (mark,) = marks_of(table, rows, self.verdicts.labels(rows), tracked=False)
        mark.moved_to = box
        summary = f"Moved a box of {mark.brand} in {table.photo_of(rows[0]).caption}"
        return self._mark(tab, summary, [mark], rows)

    def confirm(self, tab: str, number: int) -> Action:
        """Vouch that a picture holds the logos that are counted in it, and no others."""
        table, verdicts = self.corrections.matcher.table, self.verdicts
        rows = np.flatnonzero(verdicts.is_counted & (table.photo_numbers == number))
        marks = marks_of(table, rows, verdicts.labels(rows), tracked=False)
        photo = table.photos[number]
        confirms = [Picture(**picture_fields(photo))]
        return self._mark(tab, f"Confirmed {photo.caption}", marks, rows, confirms=confirms)

    def rename(self, tab: str, old: str, new: str) -> Action:
        """Give all of a brand's logos another name, or another spelling."""
        if brand_key(old) == UNKNOWN:
            raise UsageError("Unknown logos are of many brands. Name them card by card.")
        new = checked_name(new) if brand_key(old) == brand_key(new) else self._spelt(new)
        return self._set(tab, "rename", f"Renamed {old} to {new}", renames=[(old, new)])

    def set_threshold(self, tab: str, score: float | None) -> Action:
        value = "the model's own" if score is None else f"{score:.2f}"
        return self._set(tab, "threshold", f"Set the threshold to {value}", threshold=score)

    def undo(self, tab: str, action_id: str) -> Action:
        """Undo an action or, if it is undone, redo it."""
        if not (action := next((x for x in self.corrections.actions if x.id == action_id), None)):
            raise UsageError("There is nothing further.")
        undos = [x for x in in_force(self.corrections.actions) if x.undoes == action_id]
        for undo in undos:  # Two people may each have undone it.
            redo = self._act(tab, kind="undo", summary=f"Redone: {action.summary}", undoes=undo.id)
        if undos:
            return redo
        return self._act(tab, kind="undo", summary=f"Undone: {action.summary}", undoes=action_id)

    def next_steps(self, tab: str) -> tuple[str, str]:
        """Return the ids of the actions that this tab would undo and redo; empty for none.

        A tab has its own actions, and its user's from before the app was started.
        """
        steps = {action.id for action in self.corrections.actions if action.kind != "undo"}
        redone = ""
        for action in reversed(in_force(self.corrections.actions)):
            is_earlier = (
                action.tab and action.tab not in self._tabs and action.author == self._author
            )
            if action.tab == tab or is_earlier:
                if action.id in steps and self.corrections.applies(action):
                    return action.id, redone
                redone = redone or (action.undoes if action.undoes in steps else "")
        return "", redone

    def _in_words(self, rows: Array) -> str:
        if not len(rows):
            raise UsageError("That has been changed in another tab. It is shown as it is now.")
        table = self.corrections.matcher.table
        return plural(
            len(np.unique(table.tracks[rows])), "logo" if table.is_still[rows].any() else "track"
        )

    def _spelt(self, brand: str) -> str:
        return (
            UNKNOWN
            if brand_key(brand) == UNKNOWN
            else self.verdicts.brands.spelt(checked_name(brand))
        )

    def _mark(self, tab: str, summary: str, marks: list[Mark], rows: Array, **more: Any) -> Action:
        keys = {brand_key(mark.brand) for mark in marks}
        renames = self.corrections.standing("rename")
        known = [x for x in renames if any(brand_key(old) in keys for old, _ in x.renames)]
        replaces = [action.id for action in (*self.corrections.actions_on(rows, "marks"), *known)]
        return self._act(tab, kind="marks", summary=summary, marks=marks, replaces=replaces, **more)

    def _set(self, tab: str, kind: str, summary: str, **fields: Any) -> Action:
        """Record what holds for the results as a whole, with some of their files as its scope."""
        files = list(dict.fromkeys(x.digest or x.name for x in self.corrections.found.photos))
        scope = files[:: max(1, len(files) // _SCOPE_FILES)]
        replaces = [action.id for action in self.corrections.standing(kind)]
        return self._act(tab, kind=kind, summary=summary, scope=scope, replaces=replaces, **fields)

    def _act(self, tab: str, **fields: Any) -> Action:
        latest = max((action.time for action in self.corrections.actions), default=0)
        now = max(time.time_ns() // 10**6, latest + 1)
        action = Action(id=uuid.uuid4().hex[:16], time=now, author=self._author, tab=tab, **fields)
        append_actions(self.file, [action])
        self._note_stamp()
        self.corrections.add([action])
        self._update()
        return action

    def _note_stamp(self) -> None:
        self._stamp = stamp_of(self.file) if self.file.exists() else ""

    def _update(self) -> None:
        self.cards = Cards(self.corrections, self._groups, self.corrections.verdicts())


def _path(stretch: Stretch, drawn_in: PhotoResult) -> list[tuple[float, Any]]:
    """Thin out a followed path, on either side of the frame that was drawn in."""
    path = list(zip(stretch.times.tolist(), to_xywh(stretch.boxes).round(2).tolist(), strict=True))
    earlier = sum(time < (drawn_in.timestamp or 0) for time, _ in path)
    return [step for part in (path[:earlier], path[earlier:]) if part for step in thinned(part)]
