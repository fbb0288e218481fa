"""Find which way a shape stands, for models that have only seen shapes in one pose."""

from itertools import permutations, product

import numpy as np
import torch
from torch import nn

from sscn.data.axes import axis_name
from sscn.data.taxonomy import Category
from sscn.inference.card import Card
from sscn.inference.preprocessing import Cloud
from sscn.inference.voting import Votes, vote

_SIGNED_AXES = (
    np.eye(3)[list(order)] * signs for order in permutations(range(3)) for signs in product((1, -1), repeat=3)
)
ROTATIONS = np.array([matrix for matrix in _SIGNED_AXES if np.linalg.det(matrix) > 0], np.float32)
"""(24, 3, 3): all that map axes to axes. The first changes nothing."""

# Another pose than the given one must leave this many times less doubt. Without a category there are more ways
# to be fooled: a car on its side can pass for a bag.
_PREFERENCE, _PREFERENCE_WITHOUT_CATEGORY = 2, 4


def upright_rotations(up: str) -> np.ndarray:
    """The four that turn this axis to Y. The first is the one that turns least."""
    axis = axis_name(up)
    chosen = ROTATIONS[ROTATIONS[:, 1, "xyz".index(axis[-1])] == (-1 if axis[0] == "-" else 1)]
    return chosen[np.argsort(-np.trace(chosen, axis1=1, axis2=2), kind="stable")]


def likeliest_rotation(card: Card, network: nn.Module, cloud: Cloud, candidates: np.ndarray) -> np.ndarray:
    """The candidate under which the network is surest of the shape's category. The first is preferred."""
    turned = [cloud.turned(rotation) for rotation in candidates]
    votes, taxonomy, given = vote(card, network, turned, range(1)), card.taxonomy, cloud.sample.category
    categories = [taxonomy.category(given) if given else one.likeliest_category(taxonomy) for one in votes]
    doubts = np.array(list(map(_doubt, votes, categories)))
    doubts[0] /= _PREFERENCE if given else _PREFERENCE_WITHOUT_CATEGORY
    return candidates[doubts.argmin()]


def _doubt(votes: Votes, category: Category) -> float:
    """Not about the parts: that would favour any pose in which the shape passes for one with few borders."""
    logits, parts = torch.from_numpy(votes.sums).double(), category.parts
    return (logits.logsumexp(1) - logits[:, parts.start : parts.stop].logsumexp(1)).mean().item()
