"""NumPy's NPY and NPZ, which are never unpickled, and the bare floats of KITTI's scans."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from sscn.data.formats.checks import MAX_BYTES, check_count, parsing
from sscn.data.formats.columns import (
    NAME_THEM,
    as_colors,
    find_axes,
    named_scan,
    plain_column,
    record_columns,
    tidy_names,
    unnamed_scan,
)
from sscn.data.formats.scan import ReadOptions, Scan
from sscn.errors import InputError

_POINTS = ("points", "xyz", "coords", "coord", "coordinates", "positions", "pos", "vertices", "cloud", "pc", "data")
_COLORS = ("colors", "colours", "color", "colour", "rgb")
_MOST_COLUMNS = 64
_LIDAR_RANGE = 10_000  # metres; bytes that are not floats give far more


def load_npy(path: Path) -> np.ndarray:
    """Mapped, so that a header's claim costs no memory."""
    with parsing("NPY"):
        try:
            return np.lib.format.open_memmap(path, mode="r")
        except ValueError as error:
            if "Python objects" in str(error):
                raise InputError("it holds pickled Python objects, which are never loaded; save plain arrays") from None
            raise


def read_npy(path: Path, options: ReadOptions) -> Scan:
    return _array_scan(load_npy(path), options)


def read_npz(path: Path, options: ReadOptions) -> Scan:
    with path.open("rb") as file, parsing("NPZ"), np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
        assert archive.zip is not None
        check_count(sum(entry.file_size for entry in archive.zip.infolist()), "bytes, unpacked,", MAX_BYTES)
        arrays, notes = {}, []
        for name, key in zip(tidy_names(archive.files), archive.files, strict=True):
            try:
                arrays[name] = np.asarray(archive[key])
            except ValueError as error:
                if "allow_pickle" not in str(error):
                    raise
                notes.append(f"The array {key} holds pickled Python objects, which are never loaded.")
    if axes := find_axes(arrays):
        if len({arrays[axis].shape for axis in axes}) > 1:
            raise InputError("the arrays x, y and z differ in shape")
        scan = named_scan({axis: arrays.pop(axis).ravel() for axis in axes})
    else:
        tables = [name for name, array in arrays.items() if array.ndim > 1 or array.dtype.names]
        chosen = [name for name in _POINTS if name in tables][:1] or [name for name in tables if name not in _COLORS]
        if len(chosen) != 1:
            held = ", ".join(list(arrays)[:12]) or "no plain arrays"
            raise InputError(" ".join([f"it holds {held}; name the array of coordinates 'points'.", *notes]))
        scan = _array_scan(arrays.pop(chosen[0]), options)
    others = {}
    for name, array in arrays.items():
        width, rest = divmod(array.size, max(len(scan), 1))
        if (
            array.ndim
            and not rest
            and not array.dtype.names
            and (width == 1 or width == array.shape[-1] <= _MOST_COLUMNS)
        ):
            others[name] = array.reshape(len(scan), width)
    colors = scan.colors
    for name in _COLORS:
        if name in others and others[name].shape[1] in (3, 4) and others[name].dtype.kind in "iuf":
            colors = as_colors(others.pop(name)[:, :3])
    fields = scan.fields | {
        name if array.shape[1] == 1 else f"{name} {index + 1}": plain_column(column)
        for name, array in others.items()
        for index, column in enumerate(array.T)
    }
    return replace(scan, colors=colors, fields=fields, notes=(*scan.notes, *notes))


def read_kitti(path: Path, options: ReadOptions) -> Scan:
    """Rows of float32 x, y, z and intensity. nuScenes adds the laser's ring."""
    size, kitti = path.stat().st_size, ("x", "y", "z", "intensity")
    for names in (options.columns,) if options.columns else (kitti, (*kitti, "ring")):
        if size % (4 * len(names)) == 0:
            check_count(size // (4 * len(names)))
            rows = np.fromfile(path, "<f4").reshape(-1, len(names))
            if options.columns or _is_lidar(rows):
                return replace(unnamed_scan(list(rows.T), names), units="m", up="z")
    cause = "its values are not a lidar's" if size % 16 == 0 else f"{size:,} bytes are no whole number of points"
    raise InputError(
        f"not a KITTI scan (float32 x, y, z, intensity), or a truncated one: {cause}. For other rows, {NAME_THEM}"
    )


def _is_lidar(rows: np.ndarray) -> bool:
    some = rows[:100_000]
    some = some[np.isfinite(some).all(axis=1)]
    # Text, read as floats, is all next to zero.
    return 0.01 < np.abs(some[:, :3]).max(initial=0) < _LIDAR_RANGE and bool(
        ((some[:, 3:] >= 0) & (some[:, 3:] < 65536)).all()
    )


def _array_scan(array: np.ndarray, options: ReadOptions) -> Scan:
    if array.dtype.names:
        check_count(array.size)
        columns = record_columns(array.ravel())
        return unnamed_scan(list(columns.values()), options.columns) if options.columns else named_scan(columns)
    if array.dtype.kind not in "iuf":
        raise InputError(f"the array holds {array.dtype}, not real numbers")
    if array.ndim == 2 and 3 <= len(array) <= 9 and array.shape[1] > 4 * len(array):
        array = array.T
    if array.ndim not in (2, 3) or not 3 <= array.shape[-1] <= _MOST_COLUMNS:
        raise InputError(
            f"the array has shape {array.shape}, not (N, 3 or more) or (H, W, 3 or more); "
            "a depth map goes with its image, as --depth"
        )
    check_count(array.size // array.shape[-1])
    return unnamed_scan([plain_column(column) for column in array.reshape(-1, array.shape[-1]).T], options.columns)
