"""Furniture made of boxes, in metres.

A piece stands against a wall: `u` runs along the wall from 0 to the piece's width, `y` is up, and `v` leaves the wall.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

Span = tuple[float, float]


class Box(NamedTuple):
    label: str
    color: np.ndarray
    u: Span
    y: Span
    v: Span


Boxes = Iterator[Box]


class Piece(NamedTuple):
    build: Callable[[Generator, float], Boxes]
    widths: Span
    hides_wall: bool = False
    """If not, a picture or a window may hang above it."""


def wood(rng: Generator) -> np.ndarray:
    return np.array([190, 135, 85]) * rng.uniform(0.45, 1.1) + rng.uniform(-10, 10, 3)


def cloth(rng: Generator) -> np.ndarray:
    return rng.uniform(70, 170) + rng.uniform(-55, 55, 3)


def paint(rng: Generator) -> np.ndarray:
    return rng.uniform(195, 230) + rng.uniform(-16, 16, 3)


def bed(rng: Generator, width: float) -> Boxes:
    frame, top, length = wood(rng), rng.uniform(0.48, 0.62), rng.uniform(1.9, 2.1)
    yield Box("bed", frame, (0, width), (0, rng.uniform(0.9, 1.15)), (0, 0.07))
    yield Box("bed", frame, (0.03, width - 0.03), (0, 0.25), (0.07, length - 0.03))
    yield Box("bed", cloth(rng), (0, width), (0.25, top), (0.07, length))
    linen = paint(rng) + 15
    for left in (0.1, width / 2 + 0.05):
        yield Box("pillow", linen, (left, left + width / 2 - 0.15), (top, top + 0.16), (0.1, 0.5))


def sofa(rng: Generator, width: float) -> Boxes:
    color, depth = cloth(rng), rng.uniform(0.8, 0.95)
    yield Box("sofa", color, (0, width), (0, rng.uniform(0.8, 0.95)), (0, 0.25))
    for left in (0, width - 0.2):
        yield Box("sofa", color, (left, left + 0.2), (0, 0.62), (0.25, depth))
    for left in (0.2, width / 2):
        yield Box("sofa", color * 1.1, (left + 0.01, left + width / 2 - 0.21), (0, 0.44), (0.25, depth))
    yield Box("pillow", cloth(rng), (0.24, 0.64), (0.44, 0.78), (0.25, 0.38))


def _on_legs(label: str, color: np.ndarray, u: Span, v: Span, height: float, leg: float) -> Boxes:
    yield Box(label, color, u, (height - 0.04, height), v)
    for left in (u[0], u[1] - leg):
        for back in (v[0], v[1] - leg):
            yield Box(label, color, (left, left + leg), (0, height - 0.04), (back, back + leg))


def table_and_chairs(rng: Generator, width: float) -> Boxes:
    near, color = rng.uniform(0.6, 0.8), wood(rng)
    far = near + rng.uniform(0.65, 0.9)
    yield from _on_legs("table", wood(rng), (0, width), (near, far), rng.uniform(0.72, 0.78), 0.06)
    for seat, back in ((near - 0.4, near - 0.44), (far - 0.1, far + 0.32)):
        left = rng.uniform(0.1, width - 0.55)
        yield from _on_legs("chair", color, (left, left + 0.42), (seat, seat + 0.42), 0.46, 0.04)
        yield Box("chair", color, (left, left + 0.42), (0.62, 0.92), (back, back + 0.04))
        for post in (left, left + 0.38):
            yield Box("chair", color, (post, post + 0.04), (0.42, 0.62), (back, back + 0.04))


def cabinet(rng: Generator, width: float) -> Boxes:
    color, height, depth = wood(rng), rng.uniform(1.2, 2), rng.uniform(0.4, 0.6)
    yield Box("cabinet", color * 0.8, (0, width), (0, height), (0, depth))
    for left, knob in ((0.02, width / 2 - 0.07), (width / 2 + 0.01, width / 2 + 0.05)):
        yield Box("cabinet", color, (left, left + width / 2 - 0.03), (0.08, height - 0.03), (depth, depth + 0.02))
        yield Box("cabinet", paint(rng), (knob, knob + 0.02), (0.85, 1), (depth, depth + 0.04))


def bookshelf(rng: Generator, width: float) -> Boxes:
    color, shelves = wood(rng), 0.05 + 0.38 * np.arange(rng.integers(4, 7))
    yield Box("bookshelf", color * 0.6, (0, width), (0, shelves[-1]), (0, 0.02))
    for left in (0, width - 0.03):
        yield Box("bookshelf", color, (left, left + 0.03), (0, shelves[-1]), (0, 0.32))
    for y in shelves:
        yield Box("bookshelf", color, (0, width), (y - 0.03, y), (0, 0.32))
    for y in shelves[:-1]:
        for left in np.arange(0.04, rng.uniform(0.2, width - 0.1), 0.07):
            yield Box("books", cloth(rng), (left, left + 0.06), (y, y + rng.uniform(0.18, 0.3)), (0.04, 0.26))


def night_stand(rng: Generator, width: float) -> Boxes:
    top, middle = rng.uniform(0.5, 0.62), width / 2
    yield Box("night stand", wood(rng), (0, width), (0, top), (0, 0.42))
    yield Box("lamp", cloth(rng), (middle - 0.03, middle + 0.03), (top, top + 0.25), (0.18, 0.24))
    yield Box("lamp", paint(rng) + 40, (middle - 0.12, middle + 0.12), (top + 0.25, top + 0.47), (0.09, 0.33))


def door(rng: Generator, width: float) -> Boxes:
    color = wood(rng)
    yield Box("door", color * 0.75, (0, width), (0, 2.08), (0, 0.02))
    yield Box("door", color, (0.06, width - 0.06), (0, 2.02), (0, 0.04))
    yield Box("door", paint(rng), (0.12, 0.24), (1, 1.03), (0, 0.09))


def picture(rng: Generator, width: float) -> Boxes:
    u, y = (0.2 * width, 0.8 * width), (rng.uniform(1.25, 1.4), rng.uniform(1.75, 2))
    yield Box("picture", wood(rng) * 0.6, u, y, (0, 0.03))
    horizon = y[0] + rng.uniform(0.12, 0.25)
    for band in ((y[0] + 0.04, horizon), (horizon, y[1] - 0.04)):
        yield Box("picture", cloth(rng) * 1.3, (u[0] + 0.04, u[1] - 0.04), band, (0, 0.032))


def window(rng: Generator, width: float) -> Boxes:
    sill, top, sky = rng.uniform(1.15, 1.25), rng.uniform(2, 2.25), np.array([215, 250, 300]) * rng.uniform(0.9, 1.1)
    yield Box("window", paint(rng) + 30, (0.15, width - 0.15), (sill, top), (0, 0.03))
    for left in (0.21, width / 2 + 0.02):
        yield Box("window", sky, (left, left + width / 2 - 0.23), (sill + 0.06, top - 0.06), (0, 0.032))
    if rng.random() < 0.5:
        color = cloth(rng)
        for left in (-0.05, width - 0.2):
            yield Box("curtain", color, (left, left + 0.25), (sill - 0.1, top + 0.1), (0, 0.08))


LARGE = (Piece(bed, (1.3, 1.8)), Piece(sofa, (1.6, 2.1)), Piece(table_and_chairs, (1.1, 1.6)))
SMALL = (
    Piece(cabinet, (0.7, 1.2), hides_wall=True),
    Piece(bookshelf, (0.6, 1), hides_wall=True),
    Piece(door, (0.85, 0.95), hides_wall=True),
    Piece(night_stand, (0.45, 0.6)),
)
