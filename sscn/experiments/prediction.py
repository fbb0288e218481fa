"""Label one sample as a user has posed it, with what that cost and what happened inside the network."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import NamedTuple

import numpy as np

from sscn.analysis.activations import Probe, probed
from sscn.analysis.meter import Meter
from sscn.data.sample import UNLABELLED, Sample
from sscn.experiments.blueprint import blueprint
from sscn.experiments.turning import turned, turned_cloud
from sscn.inference.segmenter import Segmenter
from sscn.inference.views import evaluation_view

_SURELY_FITS = 1_000_000  # points, or cells of a grid


class Request(NamedTuple):
    """`turn` and `tilt` are in degrees. The rest is as for `Segmenter.infer`."""

    views: int | None = None
    turn: int = 0
    tilt: int = 0
    posed: bool = True
    up: str | None = None
    category: str | None = None


class Prediction(NamedTuple):
    """Labels and confidence belong to the given sample's points, however it was rotated."""

    labels: np.ndarray
    confidence: np.ndarray
    category: str | None
    rotation: np.ndarray
    """What the model did to the sample that it was handed."""
    views: int
    flops: int
    seconds: float


class Predictor:
    """Several threads may use one. Each borrows a metered copy of the network, which later calls use again."""

    def __init__(self, segmenter: Segmenter) -> None:
        self.card, self._network = segmenter.card, segmenter.network
        self._idle: SimpleQueue[Meter] = SimpleQueue()

    def predict(self, sample: Sample, request: Request) -> Prediction:
        given, places = self._input(sample, request)
        views = request.views or self.card.views
        with self._borrowed() as meter:
            segmenter = Segmenter(self.card, meter.model)
            if not meter.cost.layers and len(given) < _SURELY_FITS:
                segmenter.infer(given, 1, posed=True)  # a first call is slow, and says nothing of the latency
            before, start = meter.cost.flops, time.perf_counter()
            found = segmenter.infer(given, views, up=request.up, posed=request.posed)
            seconds, flops = time.perf_counter() - start, meter.cost.flops - before
        labels = np.full(len(sample), UNLABELLED, np.int16)
        labels[sample.usable] = found.labels[places][sample.usable]
        return Prediction(labels, found.confidence[places], found.category, found.rotation, views, flops, seconds)

    def inspect(self, sample: Sample, request: Request, rotation: np.ndarray, layer: int, plane: int | None) -> Probe:
        """The first view of the prediction that found this `rotation`. Its places are turned back from that view."""
        given = turned_cloud(self._input(sample, request)[0], rotation)
        with self._borrowed() as meter, probed(meter.model, layer, plane) as probe:
            Segmenter(self.card, meter.model).infer(given, 1, posed=True)
        view = evaluation_view(self.card, sample.name, 0).matrix
        probe.inputs, probe.places = (np.einsum("pi,ij->pj", places, view) for places in (probe.inputs, probe.places))
        return probe

    def _input(self, sample: Sample, request: Request) -> tuple[Sample, np.ndarray | slice]:
        known = {category.name for category in self.card.taxonomy.categories}
        category = request.category if request.category in known else None
        given, places = turned(replace(sample, category=category), request.turn, request.tilt)
        if max(len(given), self.card.input.scale**3) > _SURELY_FITS:
            blueprint(self.card, given, twins=False).check_memory()
        return given, places

    @contextmanager
    def _borrowed(self) -> Iterator[Meter]:
        try:
            meter = self._idle.get_nowait()
        except Empty:
            meter = Meter(self._network)
        yield meter
        self._idle.put(meter)
