"""Which of a file's columns are the coordinates and which the colours. Every format of clouds ends here."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from sscn.data.formats.checks import check_count
from sscn.data.formats.scan import Scan
from sscn.errors import InputError

Columns = dict[str, np.ndarray]

NAME_THEM = "name the columns, as in --columns x,y,z,r,g,b"
BRACKETED = re.compile(r"\s*[(\[]([^()\[\]]{0,40})[)\]]")

_AROUND_AXIS = r"(?:(?:pos|position|points?|coord|coordinate|vertex|cartesian)[ _.:-]?)?{}(?:[ _/-]?(?:{}))?"
_AXES = (
    ("x", "y", "z"),
    tuple(_AROUND_AXIS.format(axis, "[cm]?m|ft|in [cm]?m|pos|coord|coordinate") for axis in "xyz"),
    ("x|e|east|easting", "y|n|north|northing", "z|h|elev|elevation|height|alt|altitude|level"),
    tuple(f"points[:_]{axis}" for axis in range(3)),  # ParaView
)
_CHANNELS = tuple(
    tuple(form.format(name) for name in names)
    for names in (("red", "green", "blue"), "rgb")
    for form in ("{}", "(?:diffuse|colou?r)[ _.]?{}", "{}f")
)
_FARTHEST = 1e15  # beyond it, a number is a scanner's mark for "no data"
_LOOKED_AT = 20_000  # rows, to tell what unnamed columns hold


def tidy_names(names: Iterable[str], width: int = 0) -> list[str]:
    """At least `width` names, lower-case, without units, and all different."""
    tidy: dict[str, None] = {}
    given = list(names)
    for number, name in enumerate(given + [""] * (width - len(given)), 1):
        name = " ".join(BRACKETED.sub("", name).casefold().split()).removeprefix("scalar_")  # CloudCompare's prefix
        if name in tidy and name in _AXES[0]:
            raise InputError(f"two columns are named {name}; {NAME_THEM}")
        tidy[f"column {number}" if not name or name in tidy else name] = None
    return list(tidy)


def find_axes(names: Iterable[str]) -> list[str] | None:
    return _find(_AXES, list(names))


def are_invalid(points: np.ndarray) -> np.ndarray:
    """(N,), of points (N, 3)."""
    return ~(np.abs(points) < _FARTHEST).all(axis=1)


def named_scan(columns: Columns, notes: Sequence[str] = ()) -> Scan:
    axes = find_axes(columns)
    if axes is None:
        raise InputError(f"no x, y and z among {', '.join(list(columns)[:12]) or 'its fields'}")
    if any(columns[axis].dtype.kind not in "iuf" for axis in axes):
        raise InputError("the coordinates are not real numbers")
    count = len(columns[axes[0]])
    check_count(count)
    points = np.empty((count, 3))
    with np.errstate(invalid="ignore"):  # signalling NaNs
        for index, axis in enumerate(axes):
            points[:, index] = columns[axis]
        invalid, at_origin = are_invalid(points), ~points.any(axis=1)
    colors, fields = split_colors({name: values for name, values in columns.items() if name not in axes})
    if max(10, count // 100) <= (holes := int(at_origin.sum())) < count:
        invalid |= at_origin
        notes = (*notes, f"{holes:,} points lie exactly at the origin, and were taken as a sensor's holes.")
    stored, points[invalid] = points[invalid], np.nan
    return Scan(points=points, colors=colors, fields=fields, notes=tuple(notes), stored_invalid=stored)


def unnamed_scan(values: Sequence[np.ndarray], names: Sequence[str] | None = None) -> Scan:
    """Columns that only the user can name. Otherwise x, y and z come first, and colours are told by their values."""
    notes = []
    if names is not None and len(names) > len(values):
        raise InputError(f"{len(names)} columns were named, and the file has {len(values)}")
    if names is None:
        numeric = [index for index, column in enumerate(values) if column.dtype.kind in "iuf"]
        if len(numeric) < 3:
            raise InputError(f"points need three columns of numbers, and the file has {len(numeric)}")
        if len(numeric) > 3 and _counts_rows(values[numeric[0]]) and not _whole(values[numeric[3]]):
            notes.append(f"Column {numeric.pop(0) + 1} was taken as the points' numbers.")
        roles = dict(zip(numeric, "xyz", strict=False))
        if (first := _first_channel(values, numeric[2] + 1)) is not None:
            roles |= dict(enumerate("rgb", first))
            notes.append(f"Columns {first + 1} to {first + 3} were taken as red, green and blue.")
        names = [roles.get(index, "") for index in range(len(values))]
    return named_scan(dict(zip(tidy_names(names, len(values)), values, strict=True)), notes)


def record_columns(records: np.ndarray) -> Columns:
    """A structured array's fields, in the machine's byte order. A field of several values gives several columns."""
    names, values = [], []
    for name in records.dtype.names or ():
        parts = records[name].reshape(len(records), records.dtype[name].itemsize // records.dtype[name].base.itemsize)
        names += [name] if parts.shape[1] == 1 else [f"{name} {index + 1}" for index in range(parts.shape[1])]
        values += [plain_column(part) for part in parts.T]
    return dict(zip(tidy_names(names), values, strict=True))


def plain_column(values: np.ndarray) -> np.ndarray:
    """A copy in memory: numbers in the machine's byte order, text as `str` objects."""
    if values.dtype.kind in "SU":
        return values.astype(str).astype(object)
    return np.array(values, values.dtype.newbyteorder("="))


def split_colors(columns: Columns) -> tuple[np.ndarray | None, Columns]:
    """The colours, and the other columns."""
    channels = _find(_CHANNELS, [name for name, values in columns.items() if values.dtype.kind in "iuf"])
    colors = None if channels is None else as_colors(np.column_stack([columns[name] for name in channels]))
    if channels is None or colors is None:
        return None, columns
    return colors, {name: values for name, values in columns.items() if name not in channels}


def as_colors(values: np.ndarray) -> np.ndarray | None:
    """uint8 from 0..1, 0..255 or 0..65535. The values tell which: many files keep 8 bits in a field of 16."""
    if values.dtype == np.uint8:
        return values
    values = np.nan_to_num(values.astype(np.float32), copy=False)
    low, high = values.min(initial=0), values.max(initial=0)
    if low < -0.01 or high > 65535:
        return None
    scaled = values // 256 if high > 255 else values if high > 1.01 else values * 255
    return scaled.round().clip(0, 255).astype(np.uint8)


def _find(choices: Sequence[Sequence[str]], names: Sequence[str]) -> list[str] | None:
    for patterns in choices:
        found = [next((name for name in names if re.fullmatch(pattern, name)), "") for pattern in patterns]
        if all(found):
            return found
    return None


def _whole(values: np.ndarray) -> bool:
    return not (np.abs(values - np.round(values)) > 0).any()


def _counts_rows(column: np.ndarray) -> bool:
    return len(column) > 3 and bool((np.diff(column) == 1).all()) and _whole(column)


def _first_channel(values: Sequence[np.ndarray], start: int) -> int | None:
    """Where three columns in a row look like colours: after the coordinates, an intensity, normals, or both."""
    likeness: dict[int, float] = {}
    for first in (start, start + 1, start + 3, start + 4):
        triple = values[first : first + 3]
        if len(triple) == 3 and all(column.dtype.kind in "iuf" for column in triple):
            some = np.column_stack([column[:: 1 + len(column) // _LOOKED_AT] for column in triple]).astype(float)
            some = some[np.isfinite(some).all(axis=1)]
            if len(some) and _could_be_colors(some):
                # In real scenes the channels rise and fall together, which an intensity or a label does less.
                with np.errstate(all="ignore"):
                    together = np.nan_to_num(np.corrcoef(some.T)).min() if len(some) > 30 else 0
                likeness[first] = together - 0.2 * bool(likeness)
    return max(likeness, key=likeness.__getitem__, default=None)


def _could_be_colors(values: np.ndarray) -> bool:
    if values.min() < 0 or not values.any():
        return False
    if values.max() <= 1:
        return not np.allclose(np.linalg.norm(values, axis=1), 1, atol=0.02)  # as normals are
    # All channels use the same range, which a normal or a label beside two of them does not.
    peaks = values.max(axis=0)
    return _whole(values) and (peaks.max() <= 255 or 255 < peaks.min() <= peaks.max() <= 65535)


def as_word(text: str) -> str:
    """For a name in a header or an archive."""
    return re.sub(r"[^\w.-]", "_", text, flags=re.ASCII)
