"""A furnished corner of a room, as NYU's camera would see it."""

import numpy as np
from numpy.random import Generator

from sscn.data.generated import furniture
from sscn.data.generated.furniture import Box, Boxes, Piece
from sscn.data.generated.raycast import cast
from sscn.data.nyuv2 import CROP_SHAPE, CROPPED_CAMERA
from sscn.data.sample import Sample
from sscn.data.taxonomy import NYUV2

_WALL_LENGTH = 12.0  # far enough for every ray to end on a wall, the floor or the ceiling
_FURNISHED_LENGTH = 4.2


def make_room(name: str, rng: Generator) -> Sample:
    """The corner is the origin, with one wall along X and one along Z."""
    boxes = list(_furnish(rng))
    eye = np.array([rng.uniform(3, 4), rng.uniform(1.25, 1.55), rng.uniform(3.6, 4.4)])
    yaw, pitch = rng.uniform(0.35, 0.75), rng.uniform(-0.22, -0.06)
    if rng.random() < 0.5:
        boxes = [box._replace(u=(-box.u[1], -box.u[0])) for box in boxes]
        eye[0], yaw = -eye[0], -yaw
    corners = [np.array([box.u, box.y, box.v]).T for box in boxes]
    depth, seen, axis = cast(corners, eye, _look(yaw, pitch), CROPPED_CAMERA, CROP_SHAPE)

    light = np.array([rng.uniform(0.68, 0.85), 1.05, rng.uniform(0.85, 1)], np.float32)[axis] * (1.12 - 0.04 * depth)
    grain = rng.standard_normal((2, *CROP_SHAPE), np.float32)
    colors = np.array([box.color for box in boxes], np.float32).take(seen, axis=0)
    colors *= (light + 0.012 * grain[0])[..., None]
    # A depth camera's error grows with the square of the distance.
    depth += 0.0003 * depth**2 * grain[1]
    labels = np.array([NYUV2.classes.index(box.label) for box in boxes], np.int16)
    return Sample(
        name=name,
        depth=depth,
        intrinsics=CROPPED_CAMERA,
        colors=colors.clip(0, 255).astype(np.uint8).reshape(-1, 3),
        labels=labels[seen.ravel()],
        generated=True,
    )


def _look(yaw: float, pitch: float) -> np.ndarray:
    """The camera's right, up and backward directions, as columns."""
    right = np.array([np.cos(yaw), 0, -np.sin(yaw)])
    backward = np.array([np.sin(yaw) * np.cos(pitch), -np.sin(pitch), np.cos(yaw) * np.cos(pitch)])
    return np.stack([right, np.cross(backward, right), backward], axis=1)


def _furnish(rng: Generator) -> Boxes:
    height, paint, whole, behind = rng.uniform(2.35, 2.7), furniture.paint(rng), (-1, _WALL_LENGTH), (-1, 0)
    yield Box("floor", furniture.wood(rng) if rng.random() < 0.6 else furniture.cloth(rng), whole, behind, whole)
    yield Box("ceiling", np.full(3, 235), whole, (height, height + 1), whole)
    yield Box("wall", paint, whole, whole, behind)
    yield Box("wall", paint, behind, whole, whole)

    large, small = ([pieces[i] for i in rng.permutation(len(pieces))] for pieces in (furniture.LARGE, furniture.SMALL))
    along_x = list(_line_up(rng, [small[0], large[0], small[1]], rng.uniform(0.1, 0.4)))
    yield from along_x
    # The second wall's furniture starts beyond whatever of the first's it could run into.
    start = max(box.v[1] for box in along_x if box.u[0] < 2.1) + rng.uniform(0.1, 0.3)
    for box in _line_up(rng, [large[1], small[2]] if start < 1.6 else small[2:], start):
        yield box._replace(u=box.v, v=box.u)


def _line_up(rng: Generator, pieces: list[Piece], start: float) -> Boxes:
    for piece in pieces:
        width = rng.uniform(*piece.widths)
        if start > _FURNISHED_LENGTH:
            return
        boxes = list(piece.build(rng, width))
        if not piece.hides_wall:
            boxes += (furniture.window if width > 1 and rng.random() < 0.55 else furniture.picture)(rng, width)
        yield from (box._replace(u=(box.u[0] + start, box.u[1] + start)) for box in boxes)
        start += width + rng.uniform(0.1, 0.35)
