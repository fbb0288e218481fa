"""The Point Cloud Library's PCD."""

from pathlib import Path
from types import ModuleType
from typing import BinaryIO

import numpy as np

from sscn.data.formats.checks import check_count, check_whole, parsing
from sscn.data.formats.columns import Columns, named_scan
from sscn.data.formats.records import header_words, read_records
from sscn.data.formats.scan import ReadOptions, Scan
from sscn.errors import InputError


def read_pcd(path: Path, options: ReadOptions) -> Scan:
    with path.open("rb") as file, parsing("PCD"):
        lines = header_words(file, "DATA")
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
        columns = read_records(file, record, count, {"ascii": len(lines), "binary": None}[encoding])
    for name in {"rgb", "rgba"} & set(columns) & set(names):
        # Three bytes, in an integer or in the bits of a float.
        packed = np.nan_to_num(columns.pop(name)) if encoding == "ascii" else columns.pop(name)
        packed = packed.astype(record[name].base if packed.dtype.kind == "f" else np.uint32).view(np.uint32)
        columns |= {
            channel: (packed >> shift).astype(np.uint8) for channel, shift in zip("rgb", (16, 8, 0), strict=True)
        }
    return named_scan({name: values for name, values in columns.items() if not name.startswith("_")})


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
