"""Find which way a shape stands, for models that have only seen shapes in one pose."""

from itertools import permutations, product
from typing import Literal, get_args

import numpy as np
import torch
from torch import nn

from sscn.data.taxonomy import Taxonomy
from sscn.errors import InputError
from sscn.inference.card import Card
from sscn.inference.preprocessing import Cloud
from sscn.inference.voting import Votes, vote

Axis = Literal["x", "y", "z", "-x", "-y", "-z"]

_SIGNED_AXES = (
    np.eye(3)[list(order)] * signs for order in permutations(range(3)) for signs in product((1, -1), repeat=3)
)
ROTATIONS = np.array([matrix for matrix in _SIGNED_AXES if np.linalg.det(matrix) > 0], np.float32)
"""(24, 3, 3): all that map axes to axes. The first changes nothing."""

_MARGIN = 0.02  # by which another pose must beat the given one, in mean log-probability


def upright_rotations(up: str) -> np.ndarray:
    """The four that turn this axis to Y. The first is the one that turns least."""
    axis = up.strip().casefold().removeprefix("+")
    if axis not in get_args(Axis):
        raise InputError(f"The up axis is one of {', '.join(get_args(Axis))}, not {up!r}.")
    chosen = ROTATIONS[ROTATIONS[:, 1, "xyz".index(axis[-1])] == (-1 if axis[0] == "-" else 1)]
    return chosen[np.argsort(-np.trace(chosen, axis1=1, axis2=2), kind="stable")]


def likeliest_rotation(card: Card, network: nn.Module, cloud: Cloud, candidates: np.ndarray) -> np.ndarray:
    """The candidate under which the network is surest of what it sees. The first is preferred."""
    turned = [cloud.turned(rotation) for rotation in candidates]
    sureness = np.array(
        [_sureness(votes, card.taxonomy, cloud.sample.category) for votes in vote(card, network, turned, range(1))]
    )
    sureness[0] += _MARGIN
    return candidates[sureness.argmax()]


def _sureness(votes: Votes, taxonomy: Taxonomy, category: str | None) -> float:
    parts = (taxonomy.category(category) if category else votes.likeliest_category(taxonomy)).parts
    return torch.from_numpy(votes.sums).log_softmax(1)[:, parts.start : parts.stop].amax(1).mean().item()
