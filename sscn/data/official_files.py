"""The tables and images of the official data sets, which are read strictly."""

import io
from collections.abc import Sequence

import numpy as np

from sscn.data.files import Place, read_bytes, reading
from sscn.errors import InputError


def read_numbers(path: Place, columns: int, wanted: Sequence[int] | None = None) -> np.ndarray:
    """Finite float32 numbers from text separated by spaces or tabs: all the columns, or the wanted ones."""
    import pandas

    with reading(path), np.errstate(over="ignore"):  # what overflows is refused below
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
    return whole_numbers(read_numbers(path, 1)[:, 0], allowed, what, path)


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
