"""How a sample is posed before it is voxelized: at random in training, and in fixed, seeded ways in testing."""

import zlib
from typing import NamedTuple

import numpy as np
from pydantic import Field

from sscn.inference.card import Card, Settings


class Augmentation(Settings):
    """Each bounds a uniform draw. Every protocol also mirrors and shifts."""

    turn: float = Field(0.0, ge=0, le=3.1416)
    """About the vertical, in radians."""
    stretch: float = Field(0.0, ge=0, le=0.5)
    """Of each axis."""
    zoom: float = Field(0.0, ge=0, le=0.5)
    """Of all axes together."""
    shear: float = Field(0.0, ge=0, le=0.25)
    """Added to each entry of the matrix."""
    color: float = Field(0.0, ge=0, le=1)
    """Of the gain, and half as much of each channel's."""
    crop: float = Field(0.0, ge=0, le=0.9)
    """Up to this share of a frame's height, and of its width, is cut off."""
    dropout: float = Field(0.0, ge=0, le=0.9)
    """Up to this share is left out: of a cloud's points, or of a frame in patches."""


class View(NamedTuple):
    matrix: np.ndarray  # (3, 3) float32
    shift: np.ndarray  # (3,) in [0, 1), as a share of the room there is
    gains: np.ndarray  # (3,) of red, green and blue


def evaluation_view(card: Card, sample_name: str, index: int) -> View:
    """It depends on the sample's name, not its place in a batch. Odd views are mirrored."""
    random = np.random.default_rng([zlib.crc32(sample_name.encode()), index])
    mirror = random.random() < 0.5 if _rotates(card) else index % 2 == 1
    return View(_pose(card, random, mirror).astype(np.float32), random.random(3), np.ones(3))


def training_view(card: Card, augmentation: Augmentation, random: np.random.Generator) -> View:
    draw = random.uniform(-1, 1, 18)
    cos, sin = np.cos(augmentation.turn * draw[0]), np.sin(augmentation.turn * draw[0])
    distortion = np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]]) * (1 + augmentation.stretch * draw[1:4])
    distortion += augmentation.shear * draw[4:13].reshape(3, 3)
    if augmentation.zoom:  # drawn only then, so that a stored run without it resumes on the same numbers
        distortion *= 1 + augmentation.zoom * random.uniform(-1, 1)
    gains = (1 + augmentation.color * draw[13]) * (1 + augmentation.color / 2 * draw[14:17])
    return View((_pose(card, random, draw[17] < 0) @ distortion).astype(np.float32), random.random(3), gains)


def _rotates(card: Card) -> bool:
    return card.protocol == "rotated" or card.model.family == "multiview-2d"  # which has to see every side


def _pose(card: Card, random: np.random.Generator, mirror: bool) -> np.ndarray:
    matrix = _uniform_rotation(random) if _rotates(card) else np.eye(3)
    if mirror:
        # Aligned shapes are symmetric in Z, and a camera's left and right are X.
        matrix[:, 2 if card.input.layout == "sphere" else 0] *= -1
    return matrix


def _uniform_rotation(random: np.random.Generator) -> np.ndarray:
    """That of a normally distributed quaternion."""
    w, x, y, z = quaternion = random.normal(size=4)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * (w * cross + cross @ cross) / (quaternion @ quaternion)
