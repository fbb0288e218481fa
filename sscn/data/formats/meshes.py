"""OBJ, OFF, STL and GLB. trimesh is handed bytes and no path, so a file cannot make it open another."""

import io
import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sscn.data.files import utf8_text
from sscn.data.formats.checks import MAX_FACES, MAX_TEXT_MESH_BYTES, check_count, check_faces, check_whole, parsing
from sscn.data.formats.columns import are_invalid, as_colors, named_scan
from sscn.data.formats.scan import ReadOptions, Scan
from sscn.data.formats.surface import Mesh
from sscn.errors import InputError

_STL_HEADER, _STL_FACE = 84, 50  # bytes
_COMPRESSIONS = {"KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression"}


def read_obj(path: Path, options: ReadOptions) -> Scan:
    from trimesh.exchange.obj import load_obj

    # Only vertices and corners are kept: with materials or normals, trimesh would regroup both.
    lines = re.findall(rb"(?m)^[ \t]*([vf])[ \t]+([^\n#]*)", _text(path).replace(b"\\\n", b" "))
    kept, vertices = [], 0
    with parsing("OBJ"):
        for kind, rest in lines:
            words = rest.split()
            if len(words) < 3:
                raise ValueError(f"the line '{kind.decode()} {rest.decode(errors='replace')}' is incomplete")
            if kind == b"v":
                vertices += 1
                kept.append(b"v " + b" ".join(words))
                continue
            # A negative index counts back from its own line, where trimesh would count from the file's end.
            corners = [at if (at := int(word.partition(b"/")[0])) >= 0 else vertices + 1 + at for word in words]
            if min(corners) < 1:
                raise InputError(f"the face 'f {rest.decode(errors='replace')[:40]}' names a vertex that is not there")
            kept += [b"f %d %d %d" % (corners[0], *corners[at : at + 2]) for at in range(1, len(corners) - 1)]
        if not vertices:
            raise InputError("not an OBJ file, or an empty one: it has no vertices")
        loaded = load_obj(io.BytesIO(b"\n".join(kept)), skip_materials=True, maintain_order=True)
        return _scan(next(iter(loaded["geometry"].values())) if "geometry" in loaded else loaded, options)


def read_off(path: Path, options: ReadOptions) -> Scan:
    from trimesh.exchange.off import load_off

    text = re.sub(rb"#[^\n]*", b"", _text(path))
    header = re.match(rb"\s*[A-Z]{0,4}?OFF\s*(\d+)[ \t]+(\d+)[^\n]*", text)  # ModelNet has "OFF490 518 0"
    if header is None:
        raise InputError("not an OFF file: it does not begin with 'OFF' and the numbers of vertices and faces")
    vertices, faces = int(header[1]), int(header[2])
    check_count(vertices)
    check_count(faces, "faces", MAX_FACES)
    with parsing("OFF"):
        lines = [line for line in text[header.end() :].splitlines() if line.strip()]
        check_whole(len(lines), vertices, "vertices")
        check_faces(lines[vertices:], faces)
        return _scan(load_off(io.BytesIO(text)), options)


def read_stl(path: Path, options: ReadOptions) -> Scan:
    from trimesh.exchange.stl import load_stl_ascii, load_stl_binary

    with path.open("rb") as file, parsing("STL"):
        head = file.read(1000)
        # Binary files may begin with "solid" too, but their count of faces has a zero byte.
        if b"\0" not in head or head.startswith((b"\xff\xfe", b"\xfe\xff")):
            text = _text(path)
            if b"solid" not in text[:1000].lower():
                raise InputError("not an STL file: it is text, and does not begin with 'solid'")
            if b"endsolid" not in text[-1000:].lower().rpartition(b"endfacet")[2]:
                raise InputError("the file is truncated: it does not end with 'endsolid'")
            # Without the normals, which are not needed and are often "1.#QNAN".
            loaded = load_stl_ascii(io.BytesIO(re.sub(rb"normal[^\n]*", b"", text.lower())))
        else:
            count = int.from_bytes(head[_STL_HEADER - 4 : _STL_HEADER], "little")
            check_whole((path.stat().st_size - _STL_HEADER) // _STL_FACE, count, "faces")
            check_count(count, "faces", MAX_FACES)
            file.seek(0)
            loaded = load_stl_binary(io.BytesIO(file.read(_STL_HEADER + count * _STL_FACE)))
        return _scan(_merged(list(loaded["geometry"].values()) if "geometry" in loaded else [loaded]), options)


def read_glb(path: Path, options: ReadOptions) -> Scan:
    import trimesh

    content = path.read_bytes()
    with parsing("GLB"):
        _check_glb(content)
        scene = trimesh.load_scene(io.BytesIO(content), file_type="glb")
        placed = [(scene.geometry[name], pose) for pose, name in map(scene.graph.get, scene.graph.nodes_geometry)]
        surfaces = [(shape, pose) for shape, pose in placed if isinstance(shape, trimesh.Trimesh)]
        # A scene may place one mesh many times.
        check_count(sum(len(shape.faces) for shape, _ in surfaces), "faces", MAX_FACES)
        placed = surfaces or [(shape, pose) for shape, pose in placed if isinstance(shape, trimesh.PointCloud)]
        check_count(sum(len(shape.vertices) for shape, _ in placed))
        parts = [
            {
                "vertices": shape.vertices @ pose[:3, :3].T + pose[:3, 3],
                "faces": getattr(shape, "faces", np.empty((0, 3), int)),
                "vertex_colors": _vertex_colors(shape),
            }
            for shape, pose in placed
        ]
        return replace(_scan(_merged(parts), options), units="m", up="y")


def _text(path: Path) -> bytes:
    check_count(path.stat().st_size, "bytes of a mesh in text", MAX_TEXT_MESH_BYTES)
    return utf8_text(path.read_bytes())


def _check_glb(content: bytes) -> None:
    if not content.startswith(b"glTF"):
        raise InputError("not a GLB file: it does not begin with 'glTF'")
    _, _, length, json_length = np.frombuffer(content, "<u4", 4).tolist()
    check_whole(len(content), length, "bytes")
    header = json.loads(content[20 : 20 + json_length])
    if any(not buffer.get("uri", "data:").startswith("data:") for buffer in header.get("buffers", ())):
        raise InputError("its geometry is in another file; export one GLB file that holds everything")
    if packed := _COMPRESSIONS.intersection(header.get("extensionsRequired", ())):
        raise InputError(f"its geometry is compressed ({min(packed)}); export it without compression")
    check_count(sum(entry["count"] for entry in header.get("accessors", ()) if "bufferView" not in entry))


def _vertex_colors(shape: Any) -> np.ndarray | None:
    """Its own, or those of its material or embedded texture."""
    visual = shape.visual
    if visual.kind == "texture":
        colors = visual.vertex_attributes.get("color")
        colors = visual.to_color().vertex_colors if colors is None else colors
    else:
        colors = visual.vertex_colors if visual.kind else np.empty(0)
    return as_colors(np.broadcast_to(colors[..., :3], (len(shape.vertices), 3))) if np.size(colors) else None


def _merged(parts: list[dict[str, Any]]) -> dict[str, Any]:
    if not parts:
        raise InputError("the file holds no points")
    starts = np.cumsum([0, *(len(part["vertices"]) for part in parts)])
    merged = {
        "vertices": np.concatenate([part["vertices"] for part in parts]),
        "faces": np.concatenate([part["faces"] + start for part, start in zip(parts, starts, strict=False)]),
    }
    if any(part.get("vertex_colors") is not None for part in parts):
        merged["vertex_colors"] = colors = np.full((starts[-1], 3), 128, np.uint8)
        for part, start in zip(parts, starts, strict=False):
            if part["vertex_colors"] is not None:
                colors[start : start + len(part["vertices"])] = part["vertex_colors"]
    return merged


def _scan(loaded: dict[str, Any], options: ReadOptions) -> Scan:
    """From what trimesh's loaders return. Vertices without faces are a cloud."""
    vertices, faces = np.array(loaded["vertices"], float), np.asarray(loaded.get("faces", ()))
    colors = None if loaded.get("vertex_colors") is None else as_colors(loaded["vertex_colors"])
    if not len(faces):
        return replace(named_scan(dict(zip("xyz", vertices.T, strict=True))), colors=colors)
    check_count(len(faces), "faces", MAX_FACES)
    vertices[are_invalid(vertices)] = np.nan
    return Scan(points=vertices).with_surface(Mesh(vertices, faces, colors), options.mesh_points, options.seed)
