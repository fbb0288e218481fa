"""PLY clouds and meshes."""

import io
import struct
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from sscn.data.formats.checks import MAX_FACES, MAX_TEXT_MESH_BYTES, check_count, check_faces, check_whole, parsing
from sscn.data.formats.columns import (
    Columns,
    as_word,
    named_scan,
    plain_column,
    split_colors,
    tidy_names,
)
from sscn.data.formats.records import header_words, read_records
from sscn.data.formats.scan import ReadOptions, Scan
from sscn.data.formats.surface import Mesh
from sscn.errors import InputError

_PLY_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4", "float": "f4"}
_TYPE_NAMES = {code: name for name, code in _PLY_TYPES.items()}


@dataclass
class _Element:
    count: int
    properties: list[list[str]]


def read_ply(path: Path, options: ReadOptions) -> Scan:
    with path.open("rb") as file, parsing("PLY"):
        if not file.readline(100).lower().removeprefix(b"\xef\xbb\xbf").startswith(b"ply"):
            raise InputError("not a PLY file: it does not begin with 'ply'")
        header, elements, encoding = header_words(file, "end_header"), {}, ""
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
        scan = named_scan(read_records(file, record, vertex.count, len(header) + 1 if encoding == "ascii" else None))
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


def ply_records(columns: Columns) -> tuple[list[str], np.ndarray]:
    """An element's lines of the header, and its records. An (N, 3) column is a list of corners."""
    lines, parts = [], {}
    for name, values in columns.items():
        while (name := as_word(name)) in parts:
            name += "_"
        if values.dtype.kind in "iu" and values.itemsize == 8 and np.array_equal(values, values.astype(np.int32)):
            values = values.astype(np.int32)
        kind = _TYPE_NAMES.get(values.dtype.str[1:], "double")
        if values.ndim == 2:
            kind, parts["number of corners"] = f"list uchar {kind}", np.full(len(values), 3, np.uint8)
        lines.append(f"property {kind} {name}")
        parts[name] = values.astype(float, copy=False) if kind == "double" else values
    records = np.empty(
        len(values), [(name, part.dtype.newbyteorder("<"), part.shape[1:]) for name, part in parts.items()]
    )
    for name, part in parts.items():
        records[name] = part
    return lines, records
