"""PLY and PCD: a text header that lists the fields, then one record for each point."""

import io
import struct
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path
from types import ModuleType
from typing import BinaryIO

import numpy as np

from sscn.data.formats.checks import MAX_FACES, MAX_TEXT_MESH_BYTES, check_count, check_whole, parsing
from sscn.data.formats.columns import Columns, named_scan, plain_column, record_columns, split_colors, tidy_names
from sscn.data.formats.dialect import MAX_COLUMNS, Dialect, Layout
from sscn.data.formats.scan import ReadOptions, Scan
from sscn.data.formats.surface import Mesh
from sscn.data.formats.tables import parse_rows
from sscn.errors import InputError

_PLY_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4", "float": "f4"}
_LONGEST_HEADER = 10_000  # lines


@dataclass
class _Element:
    count: int
    properties: list[list[str]]


def read_ply(path: Path, options: ReadOptions) -> Scan:
    with path.open("rb") as file, parsing("PLY"):
        if not file.readline(100).lower().removeprefix(b"\xef\xbb\xbf").startswith(b"ply"):
            raise InputError("not a PLY file: it does not begin with 'ply'")
        header, elements, encoding = _header(file, "end_header"), {}, ""
        for word, *rest in filter(None, header):
            if word == "format":
                encoding = rest[0]
            elif word == "element":
                elements[rest[0]] = element = _Element(int(rest[1]), [])
            elif word == "property":
                element.properties.append(rest)
        elements = {name: element for name, element in elements.items() if element.count}
        if "vertex" not in elements:
            raise InputError("the file holds no points")
        vertex, face = elements["vertex"], elements.get("face")
        if next(iter(elements)) != "vertex" or any(kind == "list" for kind, *_ in vertex.properties):
            raise InputError("the vertices must come first in a PLY file, and have no list properties")
        order = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}[encoding]
        record = np.dtype([(" ".join(name), _ply_type(kind, order)) for kind, *name in vertex.properties])
        if face is not None:
            check_count(face.count, "faces", MAX_FACES)
        if face is not None and encoding == "ascii":
            check_count(path.stat().st_size, "bytes of a mesh in text", MAX_TEXT_MESH_BYTES)
        scan = named_scan(_records(file, record, vertex.count, len(header) + 1 if encoding == "ascii" else None))
        if face is None:
            return scan
        if encoding == "ascii":
            check_faces(file.read().splitlines(), face.count)
        try:
            faces, face_columns = _ply_faces(path, face.count)
        except ValueError:  # trimesh reads binary faces only if all have as many corners
            if encoding == "ascii" or list(elements)[1] != "face":
                raise
            faces, face_columns = _polygons(file.read(), face, order), {}
    points = scan.points.copy()
    points[~scan.valid] = np.where(scan.stored_invalid == 0, 0, np.nan)  # a mesh may have many corners at the origin
    mesh = Mesh(points, faces, scan.colors, scan.fields, *split_colors(face_columns))
    return Scan(points=points).with_surface(mesh, options.mesh_points, options.seed)


def read_pcd(path: Path, options: ReadOptions) -> Scan:
    with path.open("rb") as file, parsing("PCD"):
        lines = _header(file, "DATA")
        header = {word: rest for word, *rest in filter(None, lines)}
        names, encoding = header["FIELDS"], header["DATA"][0]
        count = int(header["POINTS"][0]) if "POINTS" in header else int(header["WIDTH"][0]) * int(header["HEIGHT"][0])
        layout = zip(names, header["TYPE"], header["SIZE"], header.get("COUNT", "1" * len(names)), strict=True)
        record = np.dtype(
            [
                (f"_{index}" if name == "_" else name, f"<{kind.lower()}{size}", (int(repeats),))
                for index, (name, kind, size, repeats) in enumerate(layout)
            ]
        )
        if encoding == "binary_compressed":
            return _compressed_pcd(path, file, count)
        columns = _records(file, record, count, {"ascii": len(lines), "binary": None}[encoding])
    for name in {"rgb", "rgba"} & set(columns) & set(names):
        # Three bytes, in an integer or in the bits of a float.
        packed = np.nan_to_num(columns.pop(name)) if encoding == "ascii" else columns.pop(name)
        packed = packed.astype(record[name].base if packed.dtype.kind == "f" else np.uint32).view(np.uint32)
        columns |= {
            channel: (packed >> shift).astype(np.uint8) for channel, shift in zip("rgb", (16, 8, 0), strict=True)
        }
    return named_scan({name: values for name, values in columns.items() if not name.startswith("_")})


def check_faces(lines: list[bytes], count: int) -> None:
    """Lines that each give a number of corners, and then the corners. Parsers take what there is, and say nothing."""
    lines = [line for line in lines if line.strip()][:count]
    last = lines[-1].split() if lines else [b"0"]
    check_whole(len(lines) - (len(last) <= int(last[0])), count, "faces")


def _header(file: BinaryIO, last: str) -> list[list[str]]:
    """The words of each line, up to the one that begins with `last`."""
    lines: list[list[str]] = []
    while len(lines) < _LONGEST_HEADER and (line := file.readline(10_000)):
        lines.append(line.decode("utf-8-sig", errors="replace").split())
        if lines[-1][:1] == [last]:
            return lines
    raise ValueError(f"its header has no {last} line")


def _records(file: BinaryIO, record: np.dtype, count: int, lines_before: int | None) -> Columns:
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


def _ply_faces(path: Path, count: int) -> tuple[np.ndarray, Columns]:
    """Triangles and, if the faces were all triangles, their other properties."""
    from trimesh.exchange.ply import load_ply
    from trimesh.geometry import triangulate_quads

    # trimesh reads only headers in UTF-8.
    header, end, body = path.read_bytes().partition(b"end_header")
    content = io.BytesIO(header.decode("ascii", "ignore").encode() + end + body)
    loaded = load_ply(content, fix_texture=False, skip_materials=True)
    if "faces" not in loaded or loaded["faces"] is None:
        raise InputError("the file is truncated: it ends before its faces")
    faces, data = triangulate_quads(loaded["faces"]), loaded["metadata"]["_ply_raw"]["face"]["data"]
    names = data if isinstance(data, dict) else data.dtype.names
    single = [name for name in names if data[name].dtype.kind in "iuf" and data[name].size == count == len(faces)]
    columns = zip(tidy_names(single), single, strict=True)
    return faces, {name: plain_column(data[stored].ravel()) for name, stored in columns}


def _polygons(content: bytes, face: _Element, order: str) -> np.ndarray:
    """Binary faces with any numbers of corners, as triangles. open3d reads them too, but crashes on a cut file."""
    triangles, at = list[tuple[int, int, int]](), 0
    fields = [(name, [_ply_type(kind, order) for kind in kinds if kind != "list"]) for *kinds, name in face.properties]
    for done in range(face.count):
        for name, (*length, kind) in fields:
            size = length[0].itemsize if length else 0
            count = int.from_bytes(content[at : at + size], "big" if order == ">" else "little") if length else 1
            at += size
            if (end := at + count * kind.itemsize) > len(content):
                check_whole(done, face.count, "faces")
            if name.startswith("vertex_ind"):
                corners = struct.unpack_from(f"{order}{count}{kind.char}", content, at)
                triangles += [(corners[0], *pair) for pair in pairwise(corners[1:])]
            at = end
    return np.array(triangles, np.int64).reshape(-1, 3)


def _ply_type(name: str, order: str) -> np.dtype:
    return np.dtype(order + np.dtype(_PLY_TYPES.get(name, name)).str[1:])


def _compressed_pcd(path: Path, file: BinaryIO, count: int) -> Scan:
    check_count(count)
    packed, unpacked = np.frombuffer(file.read(8), "<u4").tolist()
    check_whole(path.stat().st_size - file.tell(), packed, "bytes of points")
    if not 12 * count <= unpacked <= 100 * packed:  # LZF cannot do better
        raise ValueError("its sizes do not agree")
    open3d = _open3d()
    with open3d.utility.VerbosityContextManager(open3d.utility.VerbosityLevel.Error):
        attributes = {
            name: values.numpy() for name, values in open3d.t.io.read_point_cloud(str(path), "pcd").point.items()
        }
    if len(attributes.get("positions", ())) != count:
        raise ValueError("its points cannot be unpacked")
    triples = {"positions": "xyz", "colors": "rgb", "normals": ("normal_x", "normal_y", "normal_z")}
    columns: Columns = {}
    for name, values in attributes.items():
        columns |= dict(zip(triples.get(name, [name.lower()]), values.T.copy(), strict=False))
    return named_scan(columns)


def _open3d() -> ModuleType:
    try:
        import open3d
    except (ImportError, OSError) as error:
        raise InputError(
            f"compressed PCD is read with open3d, which did not load ({error}). Run `pip install open3d` and, on "
            "Debian or Ubuntu, `apt install libgl1 libegl1 libusb-1.0-0`; or save the file in another format"
        ) from error
    return open3d
