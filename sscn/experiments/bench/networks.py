"""Whole networks on the CPU, from raw coordinates to logits, so that sorting and rule books count."""

import importlib.util
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from sscn.analysis.meter import Meter
from sscn.experiments.bench.cases import Case, inputs_of
from sscn.experiments.timing import threads, typical_seconds
from sscn.models import FCN, UNet
from sscn.sparse.tensor import SparseTensor


class Timing(NamedTuple):
    """In seconds. `spconv` is at the better of one thread and all, and None if it is not installed."""

    ours: float
    spconv: float | None
    limit: float  # the network's FLOPs at the rate of a dense matrix product

    @property
    def ratio(self) -> float | None:
        return self.spconv and self.spconv / self.ours


class Result(NamedTuple):
    case: str
    data: str
    sites: int
    inference: Timing
    training: Timing  # forward and backward


class Contender(NamedTuple):
    network: nn.Module
    make_input: Callable[[Tensor, Tensor], Any]

    def infer(self, coords: Tensor, features: Tensor) -> Tensor:
        with torch.no_grad():
            return self.network(self.make_input(coords, features))

    def train(self, coords: Tensor, features: Tensor, gradient: Tensor) -> None:
        self.network(self.make_input(coords, features)).backward(gradient)
        self.network.zero_grad()


def has_spconv() -> bool:
    return importlib.util.find_spec("spconv") is not None


def spconv_twin(ours: UNet | FCN, scales: int) -> Contender:
    from sscn.experiments.bench import peer

    peer.allow_cpu_backward()
    network = peer.PeerFCN(ours) if isinstance(ours, FCN) else peer.PeerUNet(ours)
    return Contender(network.train(ours.training), partial(peer.peer_input, scales=scales))


def time_case(case: Case, dense_rate: float, budget: float) -> Result:
    origin, tensors = inputs_of(case.source)
    network = case.network(tensors[0][1].shape[1])
    ours, twin = Contender(network, SparseTensor), spconv_twin(network, len(case.widths)) if has_spconv() else None
    meter = Meter(network)
    gradients = [torch.randn_like(Contender(meter.model, SparseTensor).infer(*pair)) for pair in tensors]
    limit = meter.cost.flops / len(tensors) / dense_rate

    def measure(contender: Contender, training: bool, thread_count: int) -> float:
        contender.network.train(training)
        calls = [
            partial(contender.train, *pair, gradient) if training else partial(contender.infer, *pair)
            for pair, gradient in zip(tensors, gradients, strict=True)
        ]
        with threads(thread_count):
            return typical_seconds(calls, budget)

    def compare(training: bool) -> Timing:
        available = torch.get_num_threads()
        theirs = min(measure(twin, training, count) for count in {1, available}) if twin else None
        return Timing(measure(ours, training, available), theirs, limit * (3 if training else 1))

    sites = sum(len(coords) for coords, _ in tensors) // len(tensors)
    return Result(case.name, origin, sites, compare(False), compare(True))
