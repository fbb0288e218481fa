"""Text tables, as scanners and spreadsheets write them."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress, islice
from pathlib import Path
from typing import Any

import numpy as np

from sscn.data.files import utf8_text
from sscn.data.formats.checks import check_count, check_whole, parsing
from sscn.data.formats.columns import BRACKETED, find_axes, named_scan, tidy_names, unnamed_scan
from sscn.data.formats.dialect import COMMENT, MISSING, Dialect, Layout, find_layout
from sscn.data.formats.scan import ReadOptions, Scan
from sscn.data.formats.units import UNITS
from sscn.errors import InputError

_HEAD_LINES = 500
_LONGEST_LINE = 100_000
_CHUNK_ROWS = 200_000
_LEICA = ("x", "y", "z", "intensity", "r", "g", "b")


def read_table(path: Path, options: ReadOptions) -> Scan:
    text = utf8_text(path.read_bytes())
    if re.match(rb'(?:[^\n]*\n){0,5}?(?:"[^"\n]*\d[^"\n]*"(?:\n|\Z)){3}', text[:_LONGEST_LINE]):
        text = text.replace(b'"', b"")  # a spreadsheet held each row in one cell
    lines = (line[:_LONGEST_LINE].decode(errors="replace") for line in islice(io.BytesIO(text), _HEAD_LINES))
    later = (line[:_LONGEST_LINE].decode(errors="replace") for line in islice(io.BytesIO(text), 0, 200_000, 2000))
    layout = find_layout(list(lines), list(later), named=options.columns is not None)
    text, promised = _only_points(text, layout)
    names = options.columns or layout.names
    tidy = tidy_names(names or (), layout.width)
    axes = [tidy.index(axis) for axis in find_axes(tidy) or ()] or layout.numeric[:3]
    values = parse_rows(text, layout, axes)
    check_whole(len(values[0]), promised)
    if options.columns or not layout.names:
        while len(values) > 3 and values[-1].dtype.kind == "f" and np.isnan(values[-1]).all():  # trailing separators
            values.pop()
        is_leica = path.suffix.lower() == ".pts" and layout.count is not None and len(values) == len(_LEICA)
        return unnamed_scan(values, options.columns or (_LEICA if is_leica else None))
    for index in range(len(layout.names), len(values)):
        if values[index].dtype.kind != "f" or not np.isnan(values[index]).all():
            raise InputError(
                f"the header names {len(layout.names)} columns and the rows have {len(values)}; "
                "with commas between the columns, decimals need a point"
            )
    named = {name: column for name, column in zip(tidy, values, strict=True) if not _is_padding(name, column)}
    units = BRACKETED.search(layout.names[axes[0]])
    return replace(named_scan(named), units=units[1].lower() if units and units[1].lower() in UNITS else None)


def parse_rows(text: bytes, layout: Layout, numbers: Sequence[int]) -> list[np.ndarray]:
    """The columns of `text`, whose lines are rows or blank. Those listed in `numbers` must hold nothing else."""
    import pandas

    dialect, parts, rows = layout.dialect, [], 0
    check_count(text.count(b"\n") - layout.start, "lines")
    usual = max(numbers) if dialect.separator != " " else max(*numbers, *layout.numeric)
    try:
        with pandas.read_csv(
            io.BytesIO(text),
            sep=r"\s+" if dialect.separator == " " else dialect.separator,
            decimal=dialect.decimal,
            names=range(layout.width + 1),  # the extra one shows rows that are too long
            skipinitialspace=True,
            keep_default_na=False,
            na_values=MISSING,
            encoding_errors="replace",
            low_memory=False,
            chunksize=_CHUNK_ROWS,
        ) as chunks:
            for chunk in chunks:
                if chunk[layout.width].notna().any() or not isinstance(chunk.index, pandas.RangeIndex):
                    raise ValueError("a row has too many columns")
                parts.append([_column(chunk[index], dialect, index in numbers) for index in range(layout.width)])
                rows += len(chunk)
    except ValueError as error:
        with parsing("text"):
            _raise_first_fault(islice(_lines(text), rows, None), layout, numbers, usual)
            raise error
    values = [_joined(pieces) for pieces in zip(*parts, strict=True)] or [np.empty(0)] * layout.width
    # pandas fills a short row with NaN, which would pass for a hole. A cut-off file ends on one.
    if values[usual].dtype.kind == "f" and (gaps := np.isnan(values[usual])).any():
        _raise_first_fault(compress(_lines(text), gaps), layout, (), usual)
    if rows and not text.endswith(b"\n") and (last := text[text.rfind(b"\n") + 1 :]).strip():
        _raise_first_fault(iter([(text.count(b"\n") + 1, last)]), layout, (), max(layout.numeric))
    return values


def _only_points(text: bytes, layout: Layout) -> tuple[bytes, int]:
    """With every other line left blank, so that lines keep their numbers; and how many points count lines promise."""
    body = sum(map(len, islice(io.BytesIO(text), layout.start)))
    text = b"\n" * layout.start + text[body:] if body else text
    others, promised = [COMMENT.encode() + rb"[^\n]*"], layout.count or 0
    if layout.header:  # files that were joined repeat it
        others.append(rb"(?:\xef\xbb\xbf)?" + re.escape(layout.header.rstrip("\n").encode()))
    if layout.count is not None:  # each scan in a PTS file has its own
        promised += sum(map(int, re.findall(rb"\n *(\d{1,18}) *(?=\n)", text)))
        others.append(rb" *\d{1,18} *")
    others.append(rb'""')  # a spreadsheet's empty line
    text = re.sub(rb"\n(?:%b)(?=\n|\Z)" % b"|".join(others), b"\n", text)
    if layout.dialect.separator == " ":
        text = re.sub(rb"[ \t]#[^\n]*", b"", text) if b"#" in text else text
        return text.replace(b",\n", b"\n").replace(b";\n", b"\n"), promised
    # A row of empty cells is a hole, but a spreadsheet's unused rows are not: those come only at the end.
    filled = text.rstrip(b'\n\t ,;|"')
    end = text.find(b"\n", len(filled))
    if 0 < end < len(text) - 1 and not re.search(rb"\n[\t,;|]+\n", filled):
        text = text[: end + 1]
    return text, promised


def _column(cells: Any, dialect: Dialect, numbers: bool) -> np.ndarray:
    if cells.dtype.kind in "iufb":
        return cells.to_numpy()
    words = cells.fillna("").astype(str).str.strip().str.normalize("NFC").to_numpy(object)
    try:
        return np.fromiter(map(dialect.number, words), float, len(words))
    except ValueError:
        if numbers:
            raise
        return words


def _joined(pieces: Sequence[np.ndarray]) -> np.ndarray:
    """A column is text if any chunk of it is."""
    if any(piece.dtype == object for piece in pieces):
        pieces = [
            piece if piece.dtype == object else np.where(piece != piece, "", piece.astype(str)).astype(object)
            for piece in pieces
        ]
    return np.concatenate(pieces)


def _is_padding(name: str, column: np.ndarray) -> bool:
    return name.startswith("column ") and column.dtype.kind == "f" and bool(np.isnan(column).all())


def _lines(text: bytes) -> Iterator[tuple[int, bytes]]:
    return ((number, line) for number, line in enumerate(io.BytesIO(text), 1) if line.strip(b" \n"))


def _raise_first_fault(lines: Iterator[tuple[int, bytes]], layout: Layout, numbers: Sequence[int], last: int) -> None:
    """For a row that is too long, does not reach the column `last`, or has a word among its `numbers`."""
    dialect, seen = layout.dialect, set()
    for number, raw in lines:
        if raw in seen or not (raw.strip() or dialect.separator == "\t"):
            continue
        seen = {raw}  # holes come in runs
        line = raw[:_LONGEST_LINE].decode(errors="replace")
        cells = dialect.cells(line)
        for cell in (cells[index] for index in numbers if index < len(cells)):
            if cell not in MISSING and not dialect.is_number(cell):
                mark = "point" if dialect.decimal == "." else "comma"
                raise InputError(f"line {number} has {cell[:40]!r} in place of a number (with a decimal {mark})")
        if len(cells) <= last or any(cells[layout.width :]) or len(cells) > layout.width + 1:
            cause = "" if raw.endswith(b"\n") or len(cells) > last else "the file is truncated: "
            raise InputError(
                f"{cause}line {number} has {len(cells)} columns, not {layout.width}: {line.strip()[:60]!r}"
            )
