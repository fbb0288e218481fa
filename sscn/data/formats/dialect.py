"""How a text table is written: its separator and decimal mark, where its rows begin, and its header."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sscn.data.formats.columns import BRACKETED, NAME_THEM, find_axes, tidy_names
from sscn.errors import InputError

MISSING = (
    *("", "nan", "NaN", "NAN", "-nan", "-NaN", "nan(ind)", "-nan(ind)", "1.#QNAN", "-1.#IND", "NA", "N/A", "n/a"),
    *("#N/A", "#NV", "#NUM!", "#VALUE!", "#DIV/0!", "null", "NULL"),
)
COMMENT = r"[ \t]*\"?(?:#(?!N/A|NV\b|NUM!|VALUE!|DIV/0!)|//|%)"
MAX_COLUMNS = 256

_NUMBER = {
    # Digits may be grouped where that cannot be misread: by spaces, or in a number that has a decimal mark too.
    mark: re.compile(
        rf"[-+−]?(?:(?:\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[-+]?\d+)?|inf|infinity"
        rf"|\d{{1,3}}(?:[{other}]\d{{3}})+[{mark}]\d+|\d{{1,3}}(?:[\s'’]\d{{3}})+(?:[{mark}]\d+)?)(?<!,)",
        re.IGNORECASE | re.UNICODE,
    )
    for mark, other in (".,", ",.")
}
_IN_DEGREES = re.compile(r"\b(?:lon|long|longitude|lng)\b.*\blat(?:itude)?\b|\blat(?:itude)?\b.*\b(?:lon|lng)", re.I)


@dataclass(frozen=True)
class Dialect:
    separator: str
    """A space stands for any run of spaces and tabs."""
    decimal: str

    def cells(self, line: str) -> list[str]:
        line = line.replace("\t", " ").strip().rstrip(",;") if self.separator == " " else line.strip("\r\n")
        return [cell.strip() for cell in next(csv.reader([line], delimiter=self.separator, skipinitialspace=True), [])]

    def is_number(self, cell: str) -> bool:
        return _NUMBER[self.decimal].fullmatch(cell) is not None

    def number(self, cell: str) -> float:
        """Raises ValueError for anything but a number or a mark for a missing one."""
        if (cell := cell.strip()) in MISSING:
            return float("nan")
        if not self.is_number(cell):
            raise ValueError(cell)
        grouping = r"[\s'’,]" if self.decimal == "." else r"[\s'’.]"
        return float(re.sub(grouping, "", cell).replace(",", ".").replace("−", "-"))

    def numeric(self, cells: Sequence[str]) -> tuple[int, ...]:
        """Which cells hold a number, or a word such as "nan"."""
        return tuple(index for index, cell in enumerate(cells) if self.is_number(cell) or cell in MISSING[1:])


_DIALECTS = [Dialect(separator, decimal) for decimal in ".," for separator in ",;\t| "]


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    start: int
    """The lines before the first point."""
    width: int
    numeric: tuple[int, ...]
    """The columns that hold numbers in most rows."""
    header: str | None = None
    """The line that names the columns."""
    names: list[str] | None = None
    """As written there."""
    count: int | None = None
    """What a count line promises."""


def find_layout(head: Sequence[str], later: Sequence[str], named: bool) -> Layout:
    """From a file's first lines and a few later ones. If the user has `named` the columns, any header will do."""
    lines = [line for line in (*head, *later) if line.strip() and not re.match(COMMENT, line)]
    lines = lines[:: 1 + len(lines) // 200]
    dialect = max(_DIALECTS, key=lambda candidate: sum(len(numeric) for _, numeric in _rows(candidate, lines)))
    rows = _rows(dialect, lines)
    if not rows:
        shown = f"; it begins {lines[0].strip()[:60]!r}" if lines else ""
        raise InputError(f"the file holds no points: no line has three numbers{shown}")
    width, numeric = Counter((len(cells), numeric) for cells, numeric in rows).most_common(1)[0][0]
    if width > MAX_COLUMNS:
        raise InputError(f"{width:,} columns are past the limit of {MAX_COLUMNS}; each row must be one point")
    if dialect == Dialect(",", ","):
        _check_commas([cell for cells, _ in rows for cell in cells if "," in cell and dialect.is_number(cell)])
    start = next((at for at, line in enumerate(head) if _is_point(dialect, line, numeric)), len(head))
    if _numbers_columns(dialect, head[start : start + 2]):
        return Layout(dialect, start + 1, width, numeric)
    filled = [(at, line) for at, line in enumerate(head[:start]) if re.search(r"[^\s,;|\"]", line)]
    counts = [int(found[1]) for _, line in filled[-2:] if (found := re.fullmatch(r"\s*(\d{1,18})[\s,;]*", line))]
    count = counts[-1] if counts else None
    for _, line in reversed(filled):
        if names := _names(dialect, line, width):
            # Rows of empty cells right below the header are holes.
            return Layout(dialect, filled[-1][0] + 1, max(width, len(names)), numeric, line, names, count)
    if filled and not named:
        _check_unknown_header(dialect, filled[-1][1], width)
    return Layout(dialect, start, width, numeric, count=count)


def _rows(dialect: Dialect, lines: Sequence[str]) -> list[tuple[list[str], tuple[int, ...]]]:
    rows = ((cells, dialect.numeric(cells)) for cells in map(dialect.cells, lines))
    return [(cells, numeric) for cells, numeric in rows if len(numeric) >= 3]


def _is_point(dialect: Dialect, line: str, usual: tuple[int, ...]) -> bool:
    """Generous, so that a faulty first row is reported and not skipped as a title."""
    cells = dialect.cells(line)
    numeric = set(dialect.numeric(cells))
    if re.match(COMMENT, line) or re.fullmatch(r"\s*\d+[\s,;]*", line):
        return False
    words = [index for index in usual if index < len(cells) and cells[index] and index not in numeric]
    return len(numeric.intersection(usual)) > len(words)


def _numbers_columns(dialect: Dialect, lines: Sequence[str]) -> bool:
    """Whether the first is the header "0,1,2" that pandas gives an array, above fractions."""
    if len(lines) < 2 or dialect.separator == " " or dialect.decimal not in lines[1]:
        return False
    cells = [cell for cell in dialect.cells(lines[0]) if cell]
    return cells == [str(index) for index in range(len(cells))]


def _names(dialect: Dialect, line: str, width: int) -> list[str] | None:
    """The line's cells, if they name x, y and z. In a comment they may have another separator than the rows."""
    line = re.sub(r"^(\"?)(?:[#%/]+ *)?(?:(?:columns|fields|format):? +)?", r"\1", line.lstrip(" "), flags=re.I)
    glued = BRACKETED.sub(lambda units: f"({units[1].replace(' ', '')})", line)
    for cells in (dialect.cells(glued), re.split(r"[\s,;]+", glued.strip())):
        if find_axes(tidy_names(cells)) and (len(cells) <= width or len(cells) == len(dialect.cells(line)) != 1):
            # A title such as "Scan of x y z" is no header: its words do not stand above the columns.
            axes = [tidy_names(cells).index(axis) for axis in find_axes(tidy_names(cells)) or ()]
            if max(axes) < width:
                return cells
    return None


def _check_commas(cells: Sequence[str]) -> None:
    if cells and all(re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cell) for cell in cells):
        raise InputError(f"the comma in {cells[0]!r} may mark decimals or thousands; save the numbers without it")


def _check_unknown_header(dialect: Dialect, line: str, width: int) -> None:
    """Columns whose names we do not know may be in any order."""
    cells = [cell for cell in dialect.cells(line) if cell]
    if _IN_DEGREES.search(line) and len(cells) == width:
        raise InputError("longitude and latitude are angles; project the points first, to UTM for instance")
    is_header = len(cells) >= max(3, width - 1) and dialect.separator != " " and not re.match(COMMENT, line)
    if (is_header and width > 3) or (len(cells) == width and len({"x", "y", "z"} & set(tidy_names(cells))) > 1):
        raise InputError(f"no x, y and z in the header {line.strip()[:80]!r}; {NAME_THEM}")
