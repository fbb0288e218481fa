"""Reading tables of numbers and images, with errors that name the file and the cause."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from sscn.errors import InputError


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Puts the file's name before whatever goes wrong in reading it. Checks inside give only the cause."""
    try:
        if path.stat().st_size == 0:
            raise InputError("the file is empty")
        yield
    except FileNotFoundError:
        raise InputError(f"{path}: the file is missing") from None
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def find_folder(path: Path, marker: str) -> Path:
    """The folder that holds `marker`: `path`, or one directly inside it."""
    if not path.is_dir():
        raise InputError(
            f"{path}: " + ("expected an unpacked folder, not a file" if path.exists() else "no such folder")
        )
    if (path / marker).exists():
        return path
    found = sorted(match.parent for match in path.glob(f"*/{marker}"))
    if not found:
        raise InputError(f"{path}: no {marker} here or in a folder directly inside; is this the right folder?")
    if len(found) > 1:
        raise InputError(f"{path}: several folders hold {marker} ({', '.join(f.name for f in found)}); name one")
    return found[0]


def read_table(path: Path, columns: int) -> np.ndarray:
    """(rows, columns) finite float32 numbers, from text separated by spaces or tabs."""
    import pandas

    with reading(path):
        try:
            # Twice as fast as numpy.loadtxt on a shape, and it lets other threads run.
            table = pandas.read_csv(
                path, sep=r"\s+", header=None, dtype=np.float32, na_filter=False, low_memory=False
            ).to_numpy()
        except ValueError as error:
            raise InputError(_first_fault(path, columns) or str(error)) from error
        if table.shape[1] != columns or not np.isfinite(table).all():
            raise InputError(_first_fault(path, columns) or "a number is too large")
        return np.ascontiguousarray(table)


def _first_fault(path: Path, columns: int) -> str | None:
    lines = path.read_text("utf-8-sig").splitlines()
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


def read_integers(path: Path, allowed: range, what: str) -> np.ndarray:
    """One whole number per line."""
    values = read_table(path, 1)[:, 0]
    wrong = (values < allowed.start) | (values >= allowed.stop) | (values != np.floor(values))
    if wrong.any():
        raise InputError(
            f"{path}: {what} {values[wrong][0]:g} is out of range, "
            f"expected whole numbers from {allowed.start} to {allowed[-1]}"
        )
    return values.astype(np.int32)


def read_image(path: Path, size: tuple[int, int], modes: tuple[str, ...], expected: str) -> np.ndarray:
    """The pixels of an image of (width, height) `size` in one of Pillow's `modes`, which `expected` puts in words."""
    from PIL import Image

    with reading(path):
        try:
            with Image.open(path) as image:
                if image.size != size:
                    raise InputError(f"the image is {image.width} x {image.height}, expected {size[0]} x {size[1]}")
                if image.mode not in modes:
                    raise InputError(f"the image has mode {image.mode}, expected {expected}")
                return np.asarray(image)
        except (Image.UnidentifiedImageError, Image.DecompressionBombError, SyntaxError) as error:
            raise InputError("not an image, or a damaged one") from error
