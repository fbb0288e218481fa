"""What PLY and PCD share: a text header that lists the fields, then one record for each point."""

from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np

from sscn.data.formats.checks import check_count, check_whole
from sscn.data.formats.columns import Columns, record_columns
from sscn.data.formats.dialect import MAX_COLUMNS, Dialect, Layout
from sscn.data.formats.tables import parse_rows

_LONGEST_HEADER = 10_000  # lines


def header_words(file: BinaryIO, last: str) -> list[list[str]]:
    """The words of each line, up to the one that begins with `last`."""
    lines: list[list[str]] = []
    while len(lines) < _LONGEST_HEADER and (line := file.readline(10_000)):
        lines.append(line.decode("utf-8-sig", errors="replace").split())
        if lines[-1][:1] == [last]:
            return lines
    raise ValueError(f"its header has no {last} line")


def read_records(file: BinaryIO, record: np.dtype, count: int, lines_before: int | None) -> Columns:
    """Binary ones, or text if there are `lines_before`."""
    check_count(count)
    check_count(record.itemsize, "bytes for each point", MAX_COLUMNS * 8)
    if lines_before is None:
        check_whole((Path(file.name).stat().st_size - file.tell()) // record.itemsize, count)
        return record_columns(np.fromfile(file, record, count))
    kinds = record_columns(np.empty(0, record))
    text = b"\n" * lines_before + b"".join(islice((line for line in file if line.strip()), count))
    every = tuple(range(len(kinds)))
    values = parse_rows(text, Layout(Dialect(" ", "."), lines_before, len(kinds), every), every)
    check_whole(len(values[0]), count)
    # A "float" stays as precise as it was written, since survey coordinates are often declared so.
    return {
        name: column.astype(kind.dtype) if kind.dtype == np.uint8 and column.dtype.kind == "i" else column
        for (name, kind), column in zip(kinds.items(), values, strict=True)
    }
