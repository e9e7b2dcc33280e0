"""Brand names as users give them: typed with commas, or in a text or CSV file."""

import csv
import os
from collections.abc import Sequence
from pathlib import Path

from logocli._base.errors import UsageError
from logocli._base.names import UNKNOWN, brand_key

MOST_BRANDS = 10_000
_LONGEST_NAME = 100
_LARGEST_FILE = 5_000_000
_SEPARATORS = ",;\t"
_HEADINGS = ("brand", "brands", "brandname", "brandnames", "name", "names")
_LIST_SUFFIXES = (".txt", ".csv", ".tsv", ".lst", ".json", ".xlsx", ".xls")


def read_brand_list(text_or_path: str | Path) -> list[str]:
    """Return the names in `"Nike, Red Bull"` or in a file, in order and without repeats.

    A file holds one name a line, or one line of names, or a table with a `brand` or `name` column.
    """
    text = str(text_or_path)
    if os.path.isfile(text):  # noqa: PTH113 - Path.is_file raises on a long list of names.
        names = _names_in(_read_lines(Path(text)), text)
    elif isinstance(text_or_path, Path) or text.lower().endswith(_LIST_SUFFIXES):
        raise UsageError(f"There is no file of brands {text}. Check the path.")
    else:
        names = [name for line in text.splitlines() for name in _cells(line, _separator(line))]
    unique: dict[str, str] = {}
    for name in filter(None, names):
        unique.setdefault(brand_key(name), checked_name(name))
    if not unique:
        raise UsageError(
            'No brand is named. Give names such as "Nike,Red Bull", or a file of them.'
        )
    if len(unique) > MOST_BRANDS:
        raise UsageError(f"{len(unique):,} brands are too many. Give at most {MOST_BRANDS:,}.")
    return list(unique.values())


def checked_name(name: str) -> str:
    """Return a name without stray spaces, or refuse one that cannot be a brand's."""
    name = " ".join(name.split())
    if not any(letter.isalnum() for letter in name) or len(name) > _LONGEST_NAME:
        raise UsageError(
            f"'{name[:_LONGEST_NAME]}' is not a brand's name. Give up to {_LONGEST_NAME} "
            "characters, with a letter or a digit among them."
        )
    if brand_key(name) == UNKNOWN:
        raise UsageError(f"'{name}' is the label of logos without a name. Choose another.")
    return name


def _read_lines(path: Path) -> list[str]:
    if path.stat().st_size > _LARGEST_FILE:
        raise UsageError(f"{path} is over {_LARGEST_FILE // 10**6} MB. Give a list of names.")
    advice = "Save it as UTF-8 text, with one name a line."
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. {advice}") from None
    if "\0" in text or text.lstrip().startswith(("[", "{")):
        raise UsageError(f"{path} is not a plain list of names. {advice}")
    return [line.strip(" ") for line in text.splitlines()]


def _names_in(all_lines: Sequence[str], source: str) -> list[str]:
    lines = [line for line in all_lines if line.strip(_SEPARATORS) and not line.startswith("#")]
    for index, line in enumerate(lines[:5]):  # A title may stand above the heading.
        separator = _separator(line)
        keys = [brand_key(cell) for cell in _cells(line, separator)]
        if columns := [keys.index(heading) for heading in _HEADINGS if heading in keys]:
            if len(keys) > 1:
                below = all_lines[all_lines.index(line) + 1 :]
                return _column(below, separator, columns[0], source)
            return [_only_name(row, source) for row in lines[index + 1 :]]
    if len(lines) == 1:
        return _cells(lines[0], _separator(lines[0]))
    return [_only_name(line, source) for line in lines]


def _column(lines: Sequence[str], separator: str, column: int, source: str) -> list[str]:
    # A quoted cell may run over several lines.
    ended = (f"{line}\n" for line in lines)
    try:
        rows = list(csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise UsageError(f"Cannot read the table {source}: {error}. Check its quotes.") from None
    return [row[column].strip() for row in rows if len(row) > column and row[0][:1] != "#"]


def _only_name(line: str, source: str) -> str:
    cells = [cell for cell in _cells(line, _separator(line)) if cell]
    if len(cells) > 1:
        raise UsageError(
            f"{source}: '{line[:60]}' may be one name or several columns. Put a name that holds "
            "a comma in quotes, or head the column of names 'brand'."
        )
    return "".join(cells)


def _separator(line: str) -> str:
    return max(_SEPARATORS, key=lambda separator: len(_cells(line, separator)))


def _cells(line: str, separator: str) -> list[str]:
    try:
        row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise UsageError(f"Cannot read the brands: {error}. Give one name a line.") from None
    return [cell.strip() for cell in row]
