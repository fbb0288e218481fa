"""How long a model takes on this machine."""

import threading
from importlib.util import find_spec

import torch
from torch import nn

from sscn.data.sample import Sample
from sscn.experiments.timing import typical_seconds
from sscn.inference.card import Card
from sscn.inference.preprocessing import first_view, prepare
from sscn.inference.segmenter import Segmenter
from sscn.sparse.tensor import BACKENDS

ALONE = threading.Lock()
"""Held while timing, so that two tabs do not time each other."""
_BUDGET_SECONDS = 0.15


def latency(segmenter: Segmenter, sample: Sample, views: int | None = None) -> float:
    """Seconds from a sample's points to its labels, over all views."""
    with ALONE:
        return typical_seconds([lambda: segmenter.label([sample], views)], _BUDGET_SECONDS)


def backend_latencies(card: Card, network: nn.Module, sample: Sample) -> dict[str, float]:
    """Seconds for one view on each installed backend, with voxelizing and rule books."""
    cloud = prepare(card, sample)

    @torch.inference_mode()
    def run(backend: str) -> None:
        x = first_view(card, [cloud])
        x.backend = backend
        network(x)

    def seconds_on(backend: str) -> float:
        run(backend)  # which loads it
        return typical_seconds([lambda: run(backend)], _BUDGET_SECONDS)

    with ALONE:
        return {backend: seconds_on(backend) for backend in BACKENDS if find_spec(backend)}
