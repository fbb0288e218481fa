"""Sum a network's logits over the views of some clouds, and read labels off the sums."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import nn

from sscn.data.taxonomy import Category, Taxonomy
from sscn.inference.card import Card
from sscn.inference.preprocessing import Cloud, make_batch
from sscn.inference.views import evaluation_view

_BATCH_POINTS = 40_000


class Votes(NamedTuple):
    """Points share a row where they can: with one view, the rows are the sites."""

    sums: np.ndarray  # (rows, classes)
    views: int
    row_of_point: np.ndarray | slice = slice(None)

    def likeliest_category(self, taxonomy: Taxonomy) -> Category:
        belief = torch.from_numpy(self.sums / self.views).softmax(1).sum(0).numpy()
        return max(taxonomy.categories, key=lambda candidate: belief[candidate.parts].sum())

    def labels(self, classes: range) -> np.ndarray:
        return (self.sums[:, classes.start : classes.stop].argmax(axis=1) + classes.start)[self.row_of_point]

    def confidence(self, classes: range) -> np.ndarray:
        """The probability of each point's label, among these classes."""
        logits = torch.from_numpy(self.sums[:, classes.start : classes.stop] / self.views)
        return logits.softmax(1).amax(1).numpy()[self.row_of_point]


@torch.inference_mode()
def vote(card: Card, network: nn.Module, clouds: Sequence[Cloud], views: range) -> list[Votes]:
    """The clouds go through the network as one batch. Small ones share it with several of their views."""
    device, points, total = next(network.parameters()).device, sum(map(len, clouds)), None
    together = 1 if card.model.family == "dense-3d" else max(1, _BATCH_POINTS // max(points, 1))
    for first in range(0, len(views), together):
        indices = views[first : first + together]
        poses = [evaluation_view(card, cloud.sample.name, index) for index in indices for cloud in clouds]
        x, site_of_point, spans, _ = make_batch(card, [*clouds] * len(indices), poses)
        logits = network(x.to(device))
        if len(views) == 1:
            starts, rows = np.searchsorted(x.sites.coords[0], range(len(clouds) + 1)), site_of_point.numpy()
            sums = np.split(logits.numpy(force=True), starts[1:-1])
            return [Votes(sums[at], 1, rows[span] - starts[at]) for at, span in enumerate(spans)]
        for sites in site_of_point.to(device).view(len(indices), points):
            of_points = logits.index_select(0, sites)
            total = of_points if total is None else total.add_(of_points)
    assert total is not None
    return [Votes(total[span].numpy(force=True), len(views)) for span in spans[: len(clouds)]]
