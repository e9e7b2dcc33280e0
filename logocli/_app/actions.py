"""What the page can ask for. Each request is validated, and then `run`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import BaseModel, Field

from logocli._app.workspace import Workspace
from logocli._base import UNKNOWN, Array, UsageError, brand_key
from logocli._base.wording import plural
from logocli._formats.marks.actions import Action, Box
from logocli._formats.results.entries import PhotoResult
from logocli._jobs.review.session import Session
from logocli._review.places import as_boxes


class Outcome(NamedTuple):
    """What to tell the reviewer.

    Attributes:
        teaches: The id of an action that named a logo, for which others like it can be offered.
        brand: The brand that it was given.
        picture: The number of a picture that the action changed.
    """

    message: str
    teaches: str = ""
    brand: str = ""
    picture: int | None = None


class Request(BaseModel, ABC):
    def run(self, workspace: Workspace, tab: str) -> Outcome:
        with workspace.lock:
            workspace.session.refresh(tab)
            return self.apply(workspace.session, tab)

    @abstractmethod
    def apply(self, session: Session, tab: str) -> Outcome: ...


class Decide(Request):
    """A verdict on a `card`, on the `tracks` of some rows, or on just some `rows`.

    With an `asset`, it says only what they are on.
    """

    card: int | None = Field(None, ge=0, lt=2**62)
    tracks: list[int] = []
    rows: list[int] = []
    wrong: bool = False
    brand: str | None = None
    asset: str | None = Field(None, max_length=100, pattern=r"\w")

    def apply(self, session: Session, tab: str) -> Outcome:
        cards = session.cards
        rows = [
            checked_rows(session, self.rows),
            cards.track_rows(checked_rows(session, self.tracks)),
        ]
        rows += cards.rows_of([] if self.card is None else [self.card])
        chosen = np.unique(np.concatenate(rows))
        if self.asset:
            return _outcome(session.set_asset(tab, chosen, self.asset))
        is_news = self.brand is not None or not cards.verdicts.is_counted[chosen].all()
        action = session.decide(tab, chosen, self.wrong, self.brand)
        return _outcome(action, teaches=is_news and not self.wrong and not self.rows)


class Draw(BaseModel):
    picture: int
    box: Box
    brand: str

    def run(self, workspace: Workspace, tab: str) -> Outcome:
        photo, seen = photo_at(workspace.session, self.picture), []
        if photo.timestamp is not None:
            seen = workspace.pictures.follow(photo, as_boxes([self.box])[0])
        with workspace.lock:
            workspace.session.refresh(tab)
            action = workspace.session.draw(tab, self.picture, self.box, self.brand, seen)
        return _outcome(action, teaches=True)


class Move(Request):
    row: int
    box: Box

    def apply(self, session: Session, tab: str) -> Outcome:
        return _outcome(session.move(tab, checked_rows(session, [self.row]), self.box))


class Confirm(Request):
    picture: int

    def apply(self, session: Session, tab: str) -> Outcome:
        photo_at(session, self.picture)
        return _outcome(session.confirm(tab, self.picture))


class Rename(Request):
    old: str
    new: str

    def apply(self, session: Session, tab: str) -> Outcome:
        return _outcome(session.rename(tab, self.old, self.new))


class Threshold(Request):
    score: Annotated[float, Field(ge=0, le=1)] | None

    def apply(self, session: Session, tab: str) -> Outcome:
        return _outcome(session.set_threshold(tab, self.score))


class Undo(Request):
    """Undo an action, or redo one that is undone."""

    id: str

    def apply(self, session: Session, tab: str) -> Outcome:
        undo, corrections = session.undo(tab, self.id), session.corrections
        (action,) = (x for x in corrections.actions if x.id == self.id)
        pictures = [*action.confirms, *action.marks][:1]
        numbers = (n for x in pictures for n in corrections.matcher.pictures.photo_numbers(x))
        return Outcome(undo.summary, picture=next(numbers, None))


class Save(BaseModel):
    what: Literal["labels", "model"]

    def run(self, workspace: Workspace, tab: str) -> Outcome:
        # Training's libraries would add a second to every start.
        from logocli._jobs.review.learning import save_labels

        with workspace.lock:
            workspace.session.refresh(tab)
            cards, stem = workspace.session.cards, workspace.path.with_suffix("").absolute()
            if self.what == "labels":
                output = Path(f"{stem}-labels.json")
                count = save_labels(cards, workspace.root, output)
                return Outcome(f"Saved the labels of {plural(count, 'picture')} as {output}")
        output = Path(f"{stem}-reviewed.model")
        model = workspace.teacher.save_model(cards, output)
        crops = model.count_pictures()
        holds = f", with {plural(crops, 'crop')} of your pictures," if crops else ""
        return Outcome(f"Saved a model of {plural(len(model.brands), 'brand')}{holds} as {output}")


REQUESTS: dict[str, type[Request | Draw | Save]] = {
    kind.__name__.lower(): kind
    for kind in (Decide, Draw, Move, Confirm, Rename, Threshold, Undo, Save)
}


def checked_rows(session: Session, rows: Sequence[int]) -> Array:
    if not all(0 <= row < len(session.verdicts.table) for row in rows):
        raise UsageError("There is no such logo. Reload the page.")
    return np.array(rows, int)


def photo_at(session: Session, number: int) -> PhotoResult:
    if not 0 <= number < len(photos := session.corrections.found.photos):
        raise UsageError("There is no such picture. Reload the page.")
    return photos[number]


def _outcome(action: Action, teaches: bool = False) -> Outcome:
    brand = action.marks[0].brand if action.marks else ""
    return Outcome(
        action.summary, action.id if teaches and brand_key(brand) != UNKNOWN else "", brand
    )
