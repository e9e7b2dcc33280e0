"""Brands as users give them: typed with commas, or in a text file or a table."""

import csv
import io
import logging
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from logocli._base import UNKNOWN, LogocliError, UsageError, brand_key
from logocli._formats import workbooks
from logocli._formats.media.artwork import read_artwork
from logocli._pipeline.brand_names import names_beside
from logocli._plugins import Brand

MAX_BRANDS = 10_000
_MAX_OTHER_NAMES = 50
_MAX_ARTWORK = 500
_MAX_NAME_LENGTH = 100
_MAX_FILE_BYTES = 5_000_000
_SEPARATORS = ",;\t"
_HEADINGS = [
    re.compile(rf"(?:{word})(?: ?names?)?\*?:?")
    for word in ("brands?", "sponsors?", "advertisers?|partners|company|companies", "names?")
]
_TITLE = re.compile(
    r".*(\bsponsor(s|ship)\b|\b(sponsor|brand|partner|logo)s? list\b|\blist of\b).*|.*:"
    r"|(?=.*\b(brands|partners|logos|advertisers)\b).*\b(19|20)\d\d\b.*",
    re.IGNORECASE,
)
_MAY_BE_TITLE = re.compile(r".*\b(19|20)\d\d\b.*|\S+(\s+\S+){2,}")
_COMMENT = re.compile(r"#(\s|#|$)")
_TITLE_LINES = 5
_NULL_CELLS = "n/a", "#n/a"
_OTHER_NAMES = re.compile(r"((other|alternat(iv)?e)names?|alias(es)?|aka|alsoknownas)\d*")
_ARTWORK = re.compile(r"(artworks?|(artwork|logo)files?)\d*")
_LIST_SUFFIXES = (".txt", ".csv", ".tsv", ".lst", ".json", *workbooks.SUFFIXES)
# The comma of "Acme, Inc." does not end a name.
_COMMA = re.compile(r"[,\uff0c\u3001](?!\s*(?:inc|ltd|llc|plc|co|corp|s\.?a)\.?\s*(?:,|$))", re.I)
_BREAK = re.compile(r"[;\uff1b|\n]")


class _Row(NamedTuple):
    name: str
    other_names: Sequence[str] = ()
    artwork: Sequence[Path] = ()


def read_brands(text_or_path: str | Path) -> list[Brand]:
    """Return the brands in `"Nike, Red Bull"` or in a file, in order and without repeats.

    A file holds one name a line, or one line of names, or a table with a `brand` or `name` column.
    A table may have `other names` and `artwork` too; those files are found from its own folder.
    """
    rows = _read_rows(text_or_path)
    if (count := sum(len(row.artwork) for row in rows)) > _MAX_ARTWORK:
        raise UsageError(f"{count:,} files of artwork are too many. Give at most {_MAX_ARTWORK}.")
    try:
        return [
            Brand(row.name, [*map(read_artwork, row.artwork)], other_names=row.other_names)
            for row in rows
        ]
    except LogocliError as error:
        raise UsageError(f"In the artwork column of {text_or_path}: {error}") from None


def checked_name(name: str) -> str:
    """Return a name without stray spaces, or refuse one that cannot be a brand's."""
    name = " ".join(name.split())
    if not any(letter.isalnum() for letter in name) or len(name) > _MAX_NAME_LENGTH:
        raise UsageError(
            f"'{name[:_MAX_NAME_LENGTH]}' is not a brand's name. Give up to {_MAX_NAME_LENGTH} "
            "characters, with a letter or a digit among them."
        )
    if brand_key(name) == UNKNOWN:
        raise UsageError(f"'{name}' is the label of logos without a name. Choose another.")
    return name


def checked_other_names(brand: str, names: Iterable[str]) -> list[str]:
    """Return a brand's aliases, validated and without duplicates."""
    others = names_beside(brand, map(checked_name, names))
    if len(others) > _MAX_OTHER_NAMES:
        raise UsageError(f"'{brand}' has over {_MAX_OTHER_NAMES} other names. Give fewer.")
    return others


def _read_rows(text_or_path: str | Path) -> list[_Row]:
    text = str(text_or_path)
    if os.path.isfile(text):  # noqa: PTH113 - Path.is_file raises on a long list of names.
        rows = _rows_in_file(Path(text))
    elif isinstance(text_or_path, Path) or text.lower().endswith(_LIST_SUFFIXES):
        raise UsageError(f"There is no file of brands {text}. Check the path.")
    else:
        rows = [_Row(name) for line in text.splitlines() for name in _cells(line)]
    by_brand: dict[str, list[_Row]] = {}
    for row in rows:
        if row.name:
            by_brand.setdefault(brand_key(row.name), []).append(row)
    if not by_brand:
        raise UsageError(
            'No brand is named. Give names such as "Nike,Red Bull", or a file of them.'
        )
    if len(by_brand) > MAX_BRANDS:
        raise UsageError(f"{len(by_brand):,} brands are too many. Give at most {MAX_BRANDS:,}.")
    return [_merge_rows(group) for group in by_brand.values()]


def _merge_rows(rows: Sequence[_Row]) -> _Row:
    name = checked_name(rows[0].name)
    for other in dict.fromkeys(
        row.name for row in rows if row.name.casefold() != rows[0].name.casefold()
    ):
        logging.getLogger("logocli").warning(
            "'%s' is taken for the same brand as '%s'.", other, name
        )
    others = checked_other_names(name, (other for row in rows for other in row.other_names))
    return _Row(name, others, list(dict.fromkeys(file for row in rows for file in row.artwork)))


def _rows_in_file(path: Path) -> list[_Row]:
    if path.stat().st_size > _MAX_FILE_BYTES:
        raise UsageError(f"{path} is over {_MAX_FILE_BYTES // 10**6} MB. Give a list of names.")
    if path.suffix.lower() in workbooks.SUFFIXES:
        return _rows_in_workbook(path)
    advice = "Save it as UTF-8 text, with one name a line."
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8 text. {advice}") from None
    if "\0" in text or text.lstrip().startswith(("[", "{")):
        raise UsageError(f"{path} is not a plain list of names. {advice}")
    return _Sheet([line.strip(" ") for line in text.splitlines()], str(path), path.parent).rows()


def _rows_in_workbook(path: Path) -> list[_Row]:
    """Read the only sheet that holds anything, or else each that has a heading."""
    sheets = {
        name: _Sheet(_as_lines(rows), f"{path}, sheet '{name}'", path.parent)
        for name, rows in workbooks.read_sheets(path).items()
        if rows
    }
    if len(sheets) < 2:
        return [row for sheet in sheets.values() for row in sheet.rows()]
    headed = {name: found for name, sheet in sheets.items() if (found := sheet.headed_table())}
    # Beside a sheet of sponsors, one that is only headed "Name" lists people or files.
    brand_sheets = {
        name: found for name, found in headed.items() if found.heading not in ("name", "names")
    }
    if not (chosen := brand_sheets or headed):
        raise UsageError(
            f"{path} has several sheets ({', '.join(sheets)}), and none has a heading. Head each "
            "column of names 'brand'."
        )
    if others := [name for name in sheets if name not in chosen]:
        logging.getLogger("logocli").warning(
            "Left out the sheets of %s that have no column of brands: %s.", path, ", ".join(others)
        )
    return [row for found in chosen.values() for row in found.rows]


def _as_lines(rows: Iterable[tuple[int, list[str]]]) -> list[str]:
    text = io.StringIO()
    last = 0
    for number, cells in rows:
        if number > last + 1:
            text.write("\n")
        csv.writer(text).writerow(cells)
        last = number
    return text.getvalue().splitlines()


class _HeadedTable(NamedTuple):
    rows: list[_Row]
    heading: str


class _Sheet:
    """The lines of a text file or a worksheet. An `index` skips blank lines and comments."""

    def __init__(self, all_lines: Sequence[str], source: str, folder: Path) -> None:
        self._all_lines = all_lines
        self._source = source
        self._folder = folder
        self._line_numbers = [
            number
            for number, line in enumerate(all_lines)
            if line.strip(_SEPARATORS) and not _COMMENT.match(line)
        ]
        self._lines = [all_lines[number] for number in self._line_numbers]

    def rows(self) -> list[_Row]:
        return found.rows if (found := self.headed_table()) else self._plain_rows()

    def headed_table(self) -> _HeadedTable | None:
        """Return the rows below the heading, if there is one. A title may stand above it."""
        lines = self._lines
        for index, line in enumerate(lines[:_TITLE_LINES]):
            cells = _cells(line)
            if (column := _brand_column(cells)) is None:
                continue
            keys = [brand_key(cell) for cell in cells]
            if sum(map(bool, cells)) > 1:
                has_columns = any(
                    _OTHER_NAMES.fullmatch(key) or _ARTWORK.fullmatch(key) for key in keys
                )
                if has_columns or index + 1 < len(lines):
                    below = self._all_lines[self._line_numbers[index] + 1 :]
                    table = _table(
                        below, _separator(line), keys, column, self._source, self._folder
                    )
                    return _HeadedTable(list(table), keys[column])
            elif any(map(_is_table_header, lines[index + 1 : _TITLE_LINES])):
                continue  # It is a title, such as "Sponsors".
            elif (
                not index
                or self._is_followed_by_blank(index - 1)
                or any(map(self._is_title, range(index)))
            ):
                names = [_single_name(row, self._source) for row in lines[index + 1 :]]
                # "Sponsors" too may be a title above "Brand".
                start = 0 if _brand_column(names[:1]) is None else 1
                return _HeadedTable([_Row(name) for name in names[start:]], keys[column])
            elif index == 1 and len(lines) > 2:
                raise UsageError(
                    f"{self._source}: '{lines[0][:60]}' may be a brand, or a title above the "
                    f"heading '{line}'. Delete the title, or start with the heading 'brand'."
                )
        return None

    def _plain_rows(self) -> list[_Row]:
        lines = self._lines
        if len(lines) > 1 and self._is_title(0):
            lines = lines[1:]
        elif (
            len(lines) > 2
            and self._is_followed_by_blank(0)
            and not self._is_followed_by_blank(1)
            and _MAY_BE_TITLE.fullmatch(lines[0])
        ):
            raise UsageError(
                f"{self._source}: '{lines[0][:60]}' may be a brand or a title. Put the heading "
                "'brand' just above the first brand."
            )
        if len(lines) == 1:
            return [_Row(workbooks.checked_cell(cell, self._source)) for cell in _cells(lines[0])]
        return [_Row(_single_name(line, self._source)) for line in lines]

    def _is_followed_by_blank(self, index: int) -> bool:
        is_last = index + 1 == len(self._line_numbers)
        return not is_last and not self._all_lines[self._line_numbers[index] + 1].strip(_SEPARATORS)

    def _is_title(self, index: int) -> bool:
        return bool(_TITLE.fullmatch(self._lines[index].strip(_SEPARATORS + ' "')))


def _brand_column(cells: Sequence[str]) -> int | None:
    """Return the index of the brand heading, if any. `BRAND'S` and `Name-It` are not headings."""
    normalised = [" ".join(cell.lower().replace("_", " ").split()) for cell in cells]
    return next(
        (
            column
            for heading in _HEADINGS
            for column, cell in enumerate(normalised)
            if heading.fullmatch(cell)
        ),
        None,
    )


def _is_table_header(line: str) -> bool:
    cells = _cells(line)
    return sum(map(bool, cells)) > 1 and _brand_column(cells) is not None


def _table(
    lines: Sequence[str],
    separator: str,
    headings: Sequence[str],
    column: int,
    source: str,
    folder: Path,
) -> Iterator[_Row]:
    # A quoted cell may run over several lines.
    terminated = (f"{line}\n" for line in lines)
    try:
        rows = list(csv.reader(terminated, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise UsageError(f"Cannot read the table {source}: {error}. Check its quotes.") from None
    for row in (row for row in rows if len(row) > column and not _COMMENT.match(row[0])):
        cells = [(heading, cell.strip()) for heading, cell in zip(headings, row, strict=False)]
        others = [cell for heading, cell in cells if _OTHER_NAMES.fullmatch(heading)]
        files = [cell for heading, cell in cells if _ARTWORK.fullmatch(heading)]
        if not row[column].strip() and (stray := "".join(others + files)):
            raise UsageError(f"{source}: the row with '{stray[:60]}' has no brand. Name it there.")
        if any(map(str.strip, row[len(headings) :])) and (others or files):
            raise UsageError(
                f"{source}: the row of '{row[column][:60]}' has more cells than headings. "
                "Separate several names or files in one cell with |."
            )
        yield _Row(
            workbooks.checked_cell(row[column].strip(), source),
            [workbooks.checked_cell(name, source) for cell in others for name in _items(cell)],
            [file for cell in files for file in _files(cell, folder)],
        )


def _items(cell: str) -> list[str]:
    """Split a cell into the items that it lists, without placeholders such as "-" and "n/a"."""
    items = (item.strip() for item in (_BREAK if _BREAK.search(cell) else _COMMA).split(cell))
    return [
        item for item in items if item.strip("-\u2013\u2014") and item.lower() not in _NULL_CELLS
    ]


def _files(cell: str, folder: Path) -> list[Path]:
    # A table saved on Windows has backslashes, and a file's name may hold a comma.
    cell = cell.replace("\\", "/")
    names = [cell] if os.path.isfile(folder / cell) else _items(cell)  # noqa: PTH113
    return [folder / os.path.expanduser(name) for name in names]  # noqa: PTH111


def _single_name(line: str, source: str) -> str:
    cells = [cell for cell in _cells(line) if cell]
    if len(cells) > 1:
        raise UsageError(
            f"{source}: '{line[:60]}' may be one name or several columns. Put a name that holds "
            "a comma in quotes, or head the column of names 'brand'."
        )
    return workbooks.checked_cell("".join(cells), source)


def _separator(line: str) -> str:
    return max(_SEPARATORS, key=lambda separator: len(_cells(line, separator)))


def _cells(line: str, separator: str | None = None) -> list[str]:
    """Split a CSV line; by default, at whichever separator gives the most cells."""
    try:
        row = next(
            csv.reader([line], delimiter=separator or _separator(line), skipinitialspace=True)
        )
    except csv.Error as error:
        raise UsageError(f"Cannot read the brands: {error}. Give one name a line.") from None
    return [cell.strip() for cell in row]
