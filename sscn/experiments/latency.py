"""How long a model takes on this machine."""

import threading
from importlib.util import find_spec

import torch
from torch import nn

from sscn.data.sample import Sample
from sscn.experiments.bench.timing import typical_seconds
from sscn.inference.card import Card
from sscn.inference.preprocessing import make_batch, prepare
from sscn.inference.segmenter import Segmenter
from sscn.inference.views import evaluation_view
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
    cloud, view = prepare(card, sample), evaluation_view(card, sample.name, 0)

    @torch.inference_mode()
    def run(backend: str) -> None:
        x = make_batch(card, [cloud], [view]).x
        x.backend = backend
        network(x)

    def seconds_on(backend: str) -> float:
        run(backend)  # which loads it
        return typical_seconds([lambda: run(backend)], _BUDGET_SECONDS)

    with ALONE:
        return {backend: seconds_on(backend) for backend in BACKENDS if find_spec(backend)}
