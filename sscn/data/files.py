"""Reading a data set's tables and images, from a folder or a zip, with errors that name the file and the cause."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from sscn.errors import InputError

Place = Path | zipfile.Path
"""A file or folder, on disk or in a zip. A zip is read where it lies: nothing is extracted."""

_MAX_BYTES = 16_000_000  # the data sets' largest tables and images have under 1 MB


@contextmanager
def reading(path: Place) -> Iterator[None]:
    """Puts the file's name before whatever goes wrong in reading it. Checks inside give only the cause."""
    try:
        if isinstance(path, Path) and path.is_file() and path.stat().st_size == 0:
            raise InputError("the file is empty")
        yield
    except FileNotFoundError:
        raise InputError(f"{path}: the file is missing") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text") from None
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise InputError(f"{path}: the zip is cut short or damaged ({error})") from error
    except (OSError, ValueError, RuntimeError) as error:  # the last for a zip's password or rare compression
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def read_bytes(path: Place) -> bytes:
    """A small file's content. For use within `reading`."""
    with path.open("rb") as file:
        content = file.read(_MAX_BYTES + 1)
    if len(content) > _MAX_BYTES:
        raise InputError(f"the file is past the limit of {_MAX_BYTES // 10**6} MB")
    return content


def open_folder(path: Path) -> Place:
    """The folder, or the top of the zip."""
    if path.is_dir():
        return path
    if not path.exists():
        raise InputError(f"{path}: no such folder or file")
    if path.suffix.lower() != ".zip":
        raise InputError(f"{path}: expected a folder or a .zip, not a file of this kind")
    with reading(path):
        archive = zipfile.ZipFile(path)
        for name in archive.namelist():
            if name.startswith("/") or ".." in name.split("/"):
                raise InputError(f"its entry {name[:80]!r} points outside the zip")
        return zipfile.Path(archive)


def children(folder: Place) -> list[Place]:
    """By name, without hidden files and those that macOS adds to a zip."""
    with reading(folder):
        found: list[Place] = list(folder.iterdir()) if folder.is_dir() else []
    return sorted((child for child in found if not child.name.startswith((".", "__MACOSX"))), key=str)


def find_folder(path: Path, markers: Sequence[str]) -> Place:
    """The folder that holds one of the `markers`: `path`, or one directly inside it."""
    top = open_folder(path)
    found = [top] if _holds(top, markers) else [child for child in children(top) if _holds(child, markers)]
    if not found:
        wanted = " or ".join(markers)
        raise InputError(f"{path}: no {wanted} here or in a folder directly inside; is this the right folder?")
    if len(found) > 1:
        raise InputError(f"{path}: several folders hold the data ({', '.join(f.name for f in found)}); name one")
    return found[0]


def _holds(folder: Place, markers: Sequence[str]) -> bool:
    try:
        return any((folder / marker).exists() for marker in markers)
    except PermissionError:  # such as lost+found
        return False


def read_table(path: Place, columns: int, wanted: Sequence[int] | None = None) -> np.ndarray:
    """Finite float32 numbers from text separated by spaces or tabs: all the columns, or the wanted ones."""
    import pandas

    with reading(path):
        content = read_bytes(path)
        try:
            # Twice as fast as numpy.loadtxt on a shape, and it lets other threads run.
            table = pandas.read_csv(
                io.BytesIO(content),
                sep=r"\s+",
                header=None,
                usecols=wanted,
                dtype=np.float32,
                na_filter=False,
                low_memory=False,
            ).to_numpy()
        except ValueError as error:
            raise InputError(_first_fault(content, columns) or str(error)) from error
        if table.shape[1] != len(wanted or range(columns)) or not np.isfinite(table).all():
            raise InputError(_first_fault(content, columns) or "a number is too large")
        return np.ascontiguousarray(table)


def _first_fault(content: bytes, columns: int) -> str | None:
    lines = content.decode("utf-8-sig").splitlines()
    if not any(line.strip() for line in lines):
        return "the file is empty"
    for number, line in enumerate(lines, 1):
        fields = line.split()
        if fields and (len(fields) != columns or not all(map(_is_finite, fields))):
            expected = "one finite number" if columns == 1 else f"{columns} finite numbers separated by spaces"
            return f"line {number} is {line.strip()[:60]!r}, expected {expected}"
    return None


def _is_finite(text: str) -> bool:
    try:
        return bool(np.isfinite(float(text)))
    except ValueError:
        return False


def read_integers(path: Place, allowed: range, what: str) -> np.ndarray:
    """One whole number per line."""
    return whole_numbers(read_table(path, 1)[:, 0], allowed, what, path)


def whole_numbers(values: np.ndarray, allowed: range, what: str, path: Place) -> np.ndarray:
    wrong = (values < allowed.start) | (values >= allowed.stop) | (values != np.floor(values))
    if wrong.any():
        raise InputError(
            f"{path}: {what} {values[wrong][0]:g} is out of range, "
            f"expected whole numbers from {allowed.start} to {allowed[-1]}"
        )
    return values.astype(np.int32)


def read_image(path: Place, size: tuple[int, int], modes: tuple[str, ...], expected: str) -> np.ndarray:
    """The pixels of an image of (width, height) `size` in one of Pillow's `modes`, which `expected` puts in words."""
    from PIL import Image

    with reading(path):
        try:
            with Image.open(io.BytesIO(read_bytes(path))) as image:
                if image.size != size:
                    raise InputError(f"the image is {image.width} x {image.height}, expected {size[0]} x {size[1]}")
                if image.mode not in modes:
                    raise InputError(f"the image has mode {image.mode}, expected {expected}")
                return np.asarray(image)
        except (Image.UnidentifiedImageError, Image.DecompressionBombError, SyntaxError) as error:
            raise InputError("not an image, or a damaged one") from error
