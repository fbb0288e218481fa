"""Inputs on which to show dilation: square or cubic grids of booleans, true at the active sites."""

import base64
from collections.abc import Callable, Sequence

import numpy as np

from sscn.data.extents import box_centre
from sscn.errors import InputError

PATTERN_SIZE = 32
_TURN = np.linspace(0, 2 * np.pi, 2000)

Site = tuple[int, ...]


def _traced(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    grid = _empty()
    grid[rows.astype(int), columns.astype(int)] = True
    return grid


def _empty() -> np.ndarray:
    return np.zeros((PATTERN_SIZE, PATTERN_SIZE), bool)


def _curve() -> np.ndarray:
    """A closed curve, like the one in the paper's Figure 2."""
    radius = 9.6 + 0.7 * np.sin(2 * _TURN + 0.6) + 0.5 * np.cos(3 * _TURN)
    return _traced(16 + radius * np.sin(_TURN), 16 + radius * np.cos(_TURN))


def _two_pieces() -> np.ndarray:
    """Two rings, with two empty columns between them."""
    left = _traced(16 + 5.9 * np.sin(_TURN), 9 + 5.9 * np.cos(_TURN))
    return left | left[:, ::-1]


def _spiral() -> np.ndarray:
    radius = 1.5 + 2 * _TURN
    return _traced(17 + radius * np.sin(2.5 * _TURN), 17 + radius * np.cos(2.5 * _TURN))


PATTERNS: dict[str, Callable[[], np.ndarray]] = {
    "curve": _curve,
    "two pieces": _two_pieces,
    "spiral": _spiral,
    "one site": lambda: _traced(np.array([16]), np.array([16])),
    "scattered": lambda: np.random.default_rng(0).random((PATTERN_SIZE, PATTERN_SIZE)) < 0.02,
    "empty": _empty,
}


def occupancy(points: np.ndarray, size: int) -> np.ndarray:
    """Points (N, 3) scaled into a sphere of diameter `size` voxels, as the paper's shapes are."""
    grid = np.zeros((size,) * 3, bool)
    if len(points):
        axes = np.array(points.T, np.float64, order="C")
        axes -= box_centre(axes)
        axes *= size / 2 / (np.sqrt(np.einsum("ij,ij->j", axes, axes).max()) or 1)
        axes += size / 2
        grid[*axes.astype(np.int16).clip(0, size - 1)] = True
    return grid


def drawing_to_text(cells: Sequence[int]) -> str:
    """Text for an address, from the row-major numbers of the active sites."""
    bits = np.packbits(np.isin(np.arange(PATTERN_SIZE**2), cells))
    return base64.urlsafe_b64encode(bits.tobytes()).decode().rstrip("=")


def drawing_from_text(text: str) -> np.ndarray:
    try:
        bits = np.unpackbits(np.frombuffer(base64.urlsafe_b64decode(text + "="), np.uint8))
        return bits.reshape(PATTERN_SIZE, PATTERN_SIZE).astype(bool)
    except ValueError as error:
        raise InputError("The drawing in this address is damaged or cut short. Discard it to go on.") from error


def site_from_text(text: str, grid: np.ndarray) -> Site:
    """From whole numbers with commas between them."""
    parts = [part.strip() for part in text.split(",")]
    if len(parts) != grid.ndim or not set(parts) <= set(map(str, range(len(grid)))):
        raise InputError(f"A site here is {grid.ndim} whole numbers from 0 to {len(grid) - 1}, not {text!r}.")
    return tuple(map(int, parts))


def central_site(grid: np.ndarray) -> Site:
    """The active site that is nearest to the centre; the centre itself if there is none."""
    centre = np.full((1, grid.ndim), len(grid) // 2)
    sites = np.argwhere(grid) if grid.any() else centre
    return tuple(sites[np.square(sites - centre).sum(axis=1).argmin()].tolist())
