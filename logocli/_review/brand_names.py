"""The brands of a review: one spelling for each, and the renames of whole brands."""

from collections.abc import Container, Iterable, Sequence

from logocli._base import brand_key
from logocli._formats.marks.actions import Action


class BrandNames:
    """Numbers the brands as they are called after the `renames`, which are given oldest first.

    Attributes:
        names: The spelling of each brand, by its number.
        conflicts: Pairs of actions that gave one brand two names, neither knowing of the other.
            The second is the newer, and counts.
    """

    def __init__(self, spellings: Iterable[str], renames: Sequence[Action]) -> None:
        self.names: list[str] = []
        self.conflicts: list[tuple[Action, Action]] = []
        self._numbers: dict[str, int] = {}
        self._steps = [(x, {brand_key(old): new for old, new in x.renames}) for x in renames]
        for index, (newer, new_names) in enumerate(self._steps):
            for older, old_names in self._steps[:index]:
                if older.id not in newer.replaces:
                    shared = old_names.keys() & new_names.keys()
                    if any(brand_key(old_names[x]) != brand_key(new_names[x]) for x in shared):
                        self.conflicts.append((older, newer))
                    for key in shared:
                        del old_names[key]
        for spelling in spellings:
            self.number(spelling)
        for _, new_names in self._steps:
            for name in new_names.values():
                if (number := self._numbers.get(brand_key(name))) is not None:
                    self.names[number] = name

    def number(self, name: str, known_renames: Container[str] = ()) -> int:
        """Return a brand's number. A name that was given after some renames is exempt from them."""
        for action, new_names in self._steps:
            if action.id not in known_renames:
                name = new_names.get(brand_key(name), name)
        if (key := brand_key(name)) not in self._numbers:
            self._numbers[key] = len(self.names)
            self.names.append(name)
        return self._numbers[key]

    def spelt(self, name: str) -> str:
        """Return a name as the review spells that brand, if it has the brand."""
        number = self._numbers.get(brand_key(name))
        return name if number is None else self.names[number]
