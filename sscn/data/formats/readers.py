"""Choose a file's reader."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from sscn.data.files import reading
from sscn.data.formats.arrays import read_kitti, read_npy, read_npz
from sscn.data.formats.checks import MAX_BYTES, check_count
from sscn.data.formats.frames import IMAGE_SUFFIXES
from sscn.data.formats.las import read_las
from sscn.data.formats.meshes import read_glb, read_obj, read_off, read_stl
from sscn.data.formats.pcd import read_pcd
from sscn.data.formats.ply import read_ply
from sscn.data.formats.scan import ReadOptions, Scan
from sscn.data.formats.tables import read_table
from sscn.errors import InputError

_READERS: dict[str, Callable[[Path, ReadOptions], Scan]] = {
    ".ply": read_ply,
    ".pcd": read_pcd,
    ".las": read_las,
    ".laz": read_las,
    ".npy": read_npy,
    ".npz": read_npz,
    ".bin": read_kitti,
    **dict.fromkeys((".xyz", ".pts", ".txt", ".csv", ".tsv", ".asc", ".xyzn", ".xyzrgb"), read_table),
    ".obj": read_obj,
    ".off": read_off,
    ".stl": read_stl,
    ".glb": read_glb,
}
SUFFIXES = tuple(_READERS)
"""What `read_scan` reads, in any letter case."""

_SIGNATURES: tuple[tuple[tuple[bytes, ...], str, tuple[str, ...]], ...] = (
    ((b"ply\n", b"ply\r"), "a PLY file", (".ply",)),
    ((b"# .PCD",), "a PCD file", (".pcd",)),
    ((b"LASF",), "a LAS file", (".las", ".laz")),
    ((b"\x93NUMPY",), "an NPY file", (".npy",)),
    ((b"glTF",), "a GLB file", (".glb",)),
    ((b"OFF\n", b"OFF\r"), "an OFF file", (".off",)),
    ((b"PK\x03\x04",), "a zip archive, such as a workbook or an NPZ file", (".npz",)),
    ((b"\x1f\x8b\x08",), "a gzip archive", ()),
    ((b"\x89PNG", b"\xff\xd8\xff\xe0", b"\xff\xd8\xff\xe1"), "an image", ()),
    ((b"<!DOCTYPE", b"<!doctype", b"<html"), "a web page", ()),
    ((b"version https://git-lfs",), "a Git LFS pointer", ()),
)


def read_scan(path: Path, options: ReadOptions = ReadOptions()) -> Scan:  # noqa: B008 (it is frozen)
    """A cloud, or points drawn on a mesh. At least one of them is valid."""
    path = Path(path)
    suffix = path.suffix.lower()
    if path.is_dir():
        raise InputError(f"{path}: a folder, not a file")
    with reading(path), np.errstate(over="ignore", invalid="ignore"):  # what overflows is an invalid point
        if suffix in IMAGE_SUFFIXES:
            raise InputError("an image needs its depth map: give it with --depth")
        if suffix not in _READERS:
            raise InputError(f"its extension is not one that is read: {' '.join(SUFFIXES)}")
        check_count(path.stat().st_size, "bytes", MAX_BYTES)
        with path.open("rb") as file:
            head = file.read(32)
        for signatures, what, suffixes in _SIGNATURES:
            if head.startswith(signatures) and suffix not in suffixes:
                raise InputError(f"it is named {suffix}, but is {what}")
        scan = _READERS[suffix](path, options)
        if not scan.valid.any():
            raise InputError(f"all its {len(scan):,} points are invalid" if len(scan) else "the file holds no points")
    return replace(scan, name=path.name, units=options.units or scan.units)
