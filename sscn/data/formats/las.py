"""LAS and LAZ, in and out."""

import copy
import os
import re
import struct
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from sscn.data.formats.checks import check_count, check_whole, parsing
from sscn.data.formats.columns import Columns, named_scan, tidy_names
from sscn.data.formats.scan import ReadOptions, Scan
from sscn.data.formats.units import UNITS
from sscn.errors import InputError

_LINEAR_UNITS_KEY, _EPSG_UNITS = 3076, {9001: "m", 9002: "ft", 9003: "us-ft"}  # GeoTIFF's
_VLR_HEADER = 54  # bytes
_LARGEST_CHUNK = 5_000_000  # points; writers use 50,000


def read_las(path: Path, options: ReadOptions) -> Scan:
    import laspy

    with path.open("rb") as file, parsing("LAS"):
        _check_header(file, path.stat().st_size)
        with laspy.open(file, closefd=False) as reader:
            header = reader.header
            check_count(header.point_count)
            if header.are_points_compressed:
                _check_chunks(path, header)
            else:
                room = path.stat().st_size - header.offset_to_point_data
                check_whole(room // header.point_format.size, header.point_count)
            las = reader.read()
        check_whole(len(las.points), header.point_count)
    names, values = [*"xyz"], [np.asarray(las[axis]) for axis in "xyz"]
    for name in list(las.point_format.dimension_names)[3:]:
        parts = np.atleast_2d(np.asarray(las[name]).T)
        names += [name] if len(parts) == 1 else [f"{name} {index + 1}" for index in range(len(parts))]
        values += list(parts)
    scan = named_scan(dict(zip(tidy_names(names), values, strict=True)))
    invalid = ~scan.valid | (scan.fields["withheld"] > 0)  # the standard's word for deleted
    scan.points[invalid] = np.nan
    return replace(
        scan,
        colors=scan.colors if scan.colors is not None and scan.colors.any() else None,  # black: never filled in
        stored_invalid=np.column_stack([axis[invalid] for axis in values[:3]]),
        units=_units(header),
        up="z",
        las=las,
    )


def write_las(file: BinaryIO, scan: Scan, added: Columns, colors: np.ndarray | None, compress: bool) -> None:
    """The `added` columns become extra dimensions. What came from a LAS file is kept bit for bit."""
    import laspy

    las = _new_las(scan, colors is not None) if scan.las is None else _copy(scan.las)
    standard = set(las.point_format.standard_dimension_names)
    extra = {}
    for name, values in added.items():
        if name in standard and _fits(values, las.point_format.dimension_by_name(name)):
            las[name] = values.astype(np.asarray(las[name]).dtype)
        else:
            extra[(f"input_{name}" if name in standard else name).encode("ascii", "replace")[:32].decode()] = values
    las.remove_extra_dims([name for name in las.point_format.extra_dimension_names if name in extra])
    las.add_extra_dims([laspy.ExtraBytesParams(name, values.dtype) for name, values in extra.items()])
    for name, values in extra.items():
        las[name] = values
    if colors is not None and "red" in standard and (scan.las is None or colors is not scan.colors):
        las.red, las.green, las.blue = colors.T.astype(np.uint16) * 257
    # A header's texts should be ASCII, and not all are.
    with laspy.LasWriter(file, las.header, compress, closefd=False, encoding_errors="ignore") as writer:
        writer.write_points(las.points)
        if las.evlrs:
            writer.write_evlrs(las.evlrs)


def _check_header(file: BinaryIO, size: int) -> None:
    """laspy would go on reading as many records as the header claims."""
    head = file.read(247)
    file.seek(0)
    if not head.startswith(b"LASF"):
        raise InputError("not a LAS file: it does not begin with 'LASF'")
    start, records = np.frombuffer(head, "<u4", 2, offset=96).tolist()
    extended = int.from_bytes(head[243:], "little") if head[25] >= 4 else 0
    check_whole(size, max(start, (records + extended) * _VLR_HEADER), "bytes of header")


def _check_chunks(path: Path, header: Any) -> None:
    """lazrs allocates whatever a LAZ file's table of chunks claims, and ends the process if that fails."""
    import lazrs

    size, layout = path.stat().st_size, lazrs.LazVlr(header.vlrs.get("LasZipVlr")[0].record_data)
    with path.open("rb") as file:
        file.seek(header.offset_to_point_data)
        if (table := struct.unpack("<q", file.read(8))[0]) == -1:  # a streaming writer puts the place at the end
            file.seek(-8, os.SEEK_END)
            (table,) = struct.unpack("<q", file.read(8))
        check_whole(size, table + 8, "bytes")
        file.seek(max(table, 0))
        _, count = struct.unpack("<II", file.read(8))
        if count > min(size, header.point_count + 1) or layout.item_size() != header.point_format.size:
            raise ValueError("its table of chunks does not fit its points")
        file.seek(header.offset_to_point_data)
        for points, length in lazrs.read_chunk_table(file, layout):
            if length > size or points > max(header.point_count, _LARGEST_CHUNK):
                raise ValueError("a chunk is larger than the file")


def _units(header: Any) -> str | None:
    """Those of the coordinate system, if the file has one that is projected."""
    for record in (*header.vlrs, *(header.evlrs or ())):
        for key in getattr(record, "geo_keys", ()):
            if key.id == _LINEAR_UNITS_KEY:
                return _EPSG_UNITS.get(key.value_offset)
        for length in re.findall(r'UNIT\["[^"]*",\s*(\d+\.?\d*)', getattr(record, "string", "").partition("PROJC")[2]):
            for name in ("ft", "us-ft", "m"):
                if abs(float(length) / UNITS[name] - 1) < 1e-7:
                    return name
    return None


def _copy(las: Any) -> Any:
    import laspy

    header = copy.deepcopy(las.header)
    for records in (header.vlrs, header.evlrs or []):  # a COPC index would be wrong for the new file
        records[:] = [record for record in records if record.user_id != "copc"]
    return laspy.LasData(header, laspy.PackedPointRecord(las.points.array.copy(), header.point_format))


def _new_las(scan: Scan, colored: bool) -> Any:
    """With the finest scale that its 32-bit integers allow. LAS has no NaN, so invalid points are marked withheld."""
    import laspy

    low, high = scan.bounds
    header = laspy.LasHeader(version="1.4", point_format=7 if colored else 6)
    decimals = min(12, int(np.floor(np.log10(4e9 / max((high - low).max(), 1e-9)))))
    header.scales, header.offsets = np.full(3, 10.0**-decimals), ((low + high) / 2).round(decimals - 3)
    header.generating_software = "sscn"
    las = laspy.LasData(header, laspy.ScaleAwarePointRecord.zeros(len(scan), header=header))
    las.x, las.y, las.z = np.where(scan.valid[:, None], scan.points, header.offsets).T
    las.withheld = ~scan.valid
    las.return_number = las.number_of_returns = np.ones(len(scan), np.uint8)
    return las


def _fits(values: np.ndarray, dimension: Any) -> bool:
    whole = (dimension.dtype is not None and dimension.dtype.kind == "f") or np.array_equal(values, values.round())
    return bool(whole and dimension.min <= values.min() and values.max() <= dimension.max)
