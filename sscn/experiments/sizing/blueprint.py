"""An untrained network on one sample: its layers, and their cost beside that of its twins."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import psutil

from sscn.analysis.meter import Cost, parameter_count
from sscn.analysis.twins import Layer, dense_cost, layers_of, sparse_cost
from sscn.data.sample import Sample
from sscn.errors import InputError
from sscn.inference.card import ON_A_GRID, Card
from sscn.inference.networks import build_network
from sscn.inference.preprocessing import first_view, prepare
from sscn.sparse.keys import distinct
from sscn.sparse.sites import Sites

Kind = Literal["SSC", "SC", "dense"]
KINDS: tuple[Kind, ...] = ("SSC", "SC", "dense")

_TRAINING_COPIES = 3  # of each hidden value: before and after batch norm, and a gradient
_SHARE_OF_MEMORY = 0.6


def kind_of(card: Card) -> Kind:
    return "SC" if card.model.family == "sc-fcn" else "dense" if card.model.family in ON_A_GRID else "SSC"


@dataclass(frozen=True)
class Placement:
    """A sample's sites in its first view. Twins on a grid need them inside it."""

    card: Card
    sample: Sample

    @cached_property
    def sites(self) -> Sites:
        return self._placed(self.card)

    @cached_property
    def sites_on_grid(self) -> Sites:
        if self.card.model.family in ON_A_GRID:
            return self.sites
        gridded = self.card.model.model_copy(update={"family": "sc-fcn"})
        return self._placed(self.card.model_copy(update={"model": gridded}))

    def cost(self, layers: list[Layer], kind: Kind) -> Cost:
        """Without a sphere, the grid is the sample's bounding box, though a real SC network then has no bounds."""
        if kind == "SSC":
            return sparse_cost(layers, self.sites)
        sites, in_sphere = self.sites_on_grid, self.card.input.layout == "sphere"
        extent = [self.card.input.scale] * sites.dim if in_sphere else (np.max(sites.coords[1:], axis=1) + 1).tolist()
        if kind == "dense":
            return dense_cost(layers, extent)
        return sparse_cost(layers, sites, True, extent if in_sphere or kind_of(self.card) != "SC" else None)

    def _placed(self, card: Card) -> Sites:
        cloud = prepare(card, self.sample)
        if not len(cloud):
            raise InputError(f"{self.sample.name} has no usable points.")
        sites = first_view(card, [cloud]).sites
        return Sites(distinct(sites.coords[:-1])) if card.model.family == "multiview-2d" else sites


@dataclass(frozen=True)
class Blueprint:
    """Costs are for one view. The SC twin's may lack its last layers, where it grew too large to follow."""

    card: Card
    layers: list[Layer]
    costs: dict[Kind, Cost]
    parameters: int

    @property
    def own(self) -> Cost:
        return self.costs[kind_of(self.card)]

    def check_memory(self, batch_size: int | None = None) -> None:
        """Refuses what this machine cannot hold: one forward pass, or with `batch_size`, a step of training."""
        logits = self.own.layers[0].sites * len(self.card.taxonomy.classes)
        copies = 1 if batch_size is None else _TRAINING_COPIES
        needed = 4 * copies * ((self.own.activations + logits) * (batch_size or 1) + self.parameters)
        if needed > _SHARE_OF_MEMORY * (total := psutil.virtual_memory().total):
            raise InputError(
                f"{'Running' if batch_size is None else f'Training in batches of {batch_size}'} would take about "
                f"{needed / 1e9:,.1f} GB, and this machine has {total / 1e9:.0f} GB. Choose larger voxels, a narrower "
                f"network{'' if batch_size is None else ' or a smaller training.batch_size'}."
            )


def blueprint(card: Card, sample: Sample, twins: bool = True) -> Blueprint:
    network, placement = build_network(card, seed=0), Placement(card, sample)
    layers = layers_of(network)
    costs = {kind: placement.cost(layers, kind) for kind in (KINDS if twins else (kind_of(card),))}
    return Blueprint(card, layers, costs, parameter_count(network))
