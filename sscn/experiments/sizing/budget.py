"""The networks of one family that fit a budget of FLOPs."""

import math
from collections.abc import Sequence
from statistics import mean
from typing import Any, NamedTuple

from sscn.analysis.twins import Layer, layers_of
from sscn.data.sample import Sample
from sscn.experiments.config import fitted_widths
from sscn.experiments.sizing.blueprint import Placement, kind_of
from sscn.inference.card import Card
from sscn.inference.networks import build_network

_SCALES = (16, 24, 32, 48, 64)
_VOXEL_FACTORS = (4, 2, 1.5, 1, 0.5)
_BLOCKS = {"ssc-c3": (2, 4, 8), "shape-context": (1,)}
_FIRST_WIDTHS = (4, 8, 12, 16, 20, 24, 28, 32, 40, 48, 56, 64, 80, 96)
_WIDEST = 384


class Outline(NamedTuple):
    """A network up to a common factor w on its widths. Its FLOPs are `quadratic * w**2 + linear * w`."""

    settings: dict[str, Any]
    unit_widths: list[int]
    quadratic: float
    linear: float
    unit_activations: float


class Candidate(NamedTuple):
    settings: dict[str, Any]
    flops: float
    activations: float


def outlines(card: Card, samples: Sequence[Sample]) -> list[Outline]:
    """Several resolutions and depths of the card's family. Costs are means over the samples, for all views."""
    found = []
    for key, value, finer in _resolutions(card):
        resized = card.model_copy(update={"input": card.input.model_copy(update={key: value})})
        placements = [Placement(resized, sample) for sample in samples]
        scales = min(max(len(card.model.widths) + round(math.log2(finer)), 2), 12)  # so that the reach stays alike
        widths = fitted_widths(card.model.family, range(1, scales + 1))
        widths = [width // min(widths) for width in widths]
        for blocks in _BLOCKS.get(card.model.family, (1, 2, 3)):
            layers = _layers(resized, widths, blocks)
            costs = [placement.cost(layers, kind_of(card)) for placement in placements]
            if all(len(cost.layers) == len(layers) for cost in costs):
                first = card.views * mean(cost.layers[0].flops for cost in costs)  # its input planes do not grow
                rest = card.views * mean(cost.flops for cost in costs) - first
                activations = card.views * mean(cost.activations for cost in costs)
                found.append(Outline({f"input.{key}": value, "model.blocks": blocks}, widths, rest, first, activations))
    return found


def fitting(options: Sequence[Outline], budget: float) -> list[Candidate]:
    """The widest network of each outline that fits."""
    candidates = []
    for outline in options:
        for width in reversed(_FIRST_WIDTHS):
            flops, widths = outline.quadratic * width**2 + outline.linear * width, outline.unit_widths
            if flops <= budget and width * max(widths) <= _WIDEST:
                settings = outline.settings | {"model.widths": [width * unit for unit in widths]}
                candidates.append(Candidate(settings, flops, outline.unit_activations * width))
                break
    return candidates


def _resolutions(card: Card) -> list[tuple[str, float, float]]:
    """A setting of the input, its value, and how many times finer that is than the card's."""
    if card.input.layout == "sphere":
        return [("scale", scale, scale / card.input.scale) for scale in _SCALES]
    return [("voxel_size", float(f"{card.input.voxel_size * factor:.3g}"), 1 / factor) for factor in _VOXEL_FACTORS]


def _layers(card: Card, widths: list[int], blocks: int) -> list[Layer]:
    model = card.model.model_copy(update={"widths": tuple(widths), "blocks": blocks})
    return layers_of(build_network(card.model_copy(update={"model": model}), seed=0))
