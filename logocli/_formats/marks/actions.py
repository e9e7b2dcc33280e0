"""What a reviewer did. An action names places in files, and never the rows of one run's results."""

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import BaseModel, Field, FiniteFloat

FORMAT_VERSION = 3

Coordinate = Annotated[float, Field(ge=-1e7, le=1e7)]
Side = Annotated[float, Field(ge=0, le=1e7)]
Seconds = Annotated[float, Field(ge=0, le=1e9)]
Box = tuple[Coordinate, Coordinate, Side, Side]
"""x, y, width and height, in pixels."""
Name = Annotated[str, Field(min_length=1)]


class Picture(BaseModel):
    """A photo or, with a `timestamp`, a frame. `digest` is as in results, and may be empty."""

    name: str
    digest: str = ""
    size: tuple[int, int]
    timestamp: Seconds | None = None

    @property
    def fingerprint(self) -> str:
        return self.digest or self.name


class Mark(Picture):
    """A verdict on one logo: in a picture or, with a `span`, for those seconds of its video.

    Attributes:
        path: Where it was found or drawn: a box for each of some times, which are 0 in a photo.
        called: The model's name for it; None if the reviewer drew it.
        wrong: There is no logo of the `brand` here. Otherwise there is one.
        moved_to: The box that the reviewer gave it.
    """

    span: tuple[Seconds, Seconds] | None = None
    path: list[tuple[Seconds, Box]] = Field(min_length=1)
    called: str | None = None
    brand: Name
    wrong: bool = False
    moved_to: Box | None = None


class Action(BaseModel):
    """One step of a review. Which of its last fields are set depends on its `kind`.

    Attributes:
        time: Milliseconds since 1970. It is later than all the actions that its author had.
        tab: Tells the browser tabs of one author apart.
        summary: What was done, in words.
        replaces: The ids of the actions that its author saw, and overruled where the two meet.
        scope: For a rename or a threshold, the `fingerprint` of some files that it was made for.
        confirms: Pictures that hold no logos beyond the marked ones.
        asset: What the logos at the places of its `marks` are on. It passes no verdict on them.
        threshold: None stands for the model's own thresholds.
        undoes: The id of an action. To undo an undo is to redo.
    """

    id: Name
    kind: Literal["marks", "asset", "rename", "threshold", "undo"]
    time: int
    author: str = ""
    tab: str = ""
    summary: str = ""
    replaces: list[str] = []
    scope: list[str] = []
    marks: list[Mark] = []
    confirms: list[Picture] = []
    renames: list[tuple[str, Name]] = []
    threshold: FiniteFloat | None = None
    undoes: str = ""
    asset: str = ""


def union(actions: Iterable[Action]) -> list[Action]:
    """Return each action once, oldest first. The order in which logs are joined does not matter."""
    return sorted({x.id: x for x in actions}.values(), key=lambda action: (action.time, action.id))


def in_force(actions: Iterable[Action]) -> list[Action]:
    """Return the actions that are not undone, oldest first. Undos are among them."""
    undone, kept = set(), []
    for action in reversed(union(actions)):
        if action.id not in undone:
            undone.add(action.undoes)
            kept.append(action)
    return kept[::-1]
