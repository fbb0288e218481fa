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
from sscn.data.formats import Scan
from sscn.data.sample import UNLABELLED, Sample
from sscn.errors import InputError
from sscn.experiments.prediction.own_file import OwnFile
from sscn.experiments.prediction.turning import turned, turned_cloud
from sscn.experiments.sizing.blueprint import blueprint
from sscn.inference.scans import ScanLabels, label_scan, with_enough_points
from sscn.inference.segmenter import Labelling, Segmenter
from sscn.inference.tiles import infer_in_tiles
from sscn.inference.views import evaluation_view

_SURELY_FITS = 1_000_000  # points, or cells of a grid


class Request(NamedTuple):
    """`turn` and `tilt` are in degrees. The rest is as for `Segmenter.infer`; a user's file is never `posed`."""

    views: int | None = None
    turn: int = 0
    tilt: int = 0
    posed: bool = True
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

    def predict(self, source: Sample | OwnFile, request: Request) -> Prediction:
        sample = source.sample if isinstance(source, OwnFile) else source
        if self.card.input.scale**3 > _SURELY_FITS:
            blueprint(self.card, sample, twins=False).check_memory()
        given, places = self._input(source, request)
        views = request.views or self.card.views
        with self._borrowed() as meter:
            segmenter = Segmenter(self.card, meter.model)
            if not meter.cost.layers and len(sample) < _SURELY_FITS:
                self._label(segmenter, given, request, 1)  # a first call is slow, and says nothing of the latency
            before, start = meter.cost.flops, time.perf_counter()
            found = self._label(segmenter, given, request, views)
            seconds, flops = time.perf_counter() - start, meter.cost.flops - before
        labels = np.full(len(sample), UNLABELLED, np.int16)
        labels[sample.usable] = found.labels[places][sample.usable]
        confidence = found.confidence[places] * (labels != UNLABELLED)
        return Prediction(labels, confidence, found.category, found.rotation, views, flops, seconds)

    def inspect(
        self, source: Sample | OwnFile, request: Request, rotation: np.ndarray, layer: int, plane: int | None
    ) -> Probe:
        """The first view of the prediction that found this `rotation`, turned back from that view."""
        given = self._input(source, request)[0]
        sample = given if isinstance(given, Sample) else given.scan.sample()
        if len(sample) > _SURELY_FITS and self.card.input.layout != "sphere":  # here it is not cut into tiles
            blueprint(self.card, sample, twins=False).check_memory()
        with self._borrowed() as meter, probed(meter.model, layer, plane) as probe:
            Segmenter(self.card, meter.model).infer(turned_cloud(sample, rotation), 1, posed=True)
        if not probe.layers:
            raise InputError(f"{sample.name} has no usable points.")
        probe.turn(evaluation_view(self.card, sample.name, 0).matrix)
        return probe

    def _input(self, source: Sample | OwnFile, request: Request) -> tuple[Sample | OwnFile, np.ndarray | slice]:
        """What the model is handed, and where the source's points are in it."""
        if isinstance(source, Sample):
            return turned(replace(source, category=self._category(request)), request.turn, request.tilt)
        scan = source.scan
        places: np.ndarray | slice = slice(None)
        if (denser := with_enough_points(self.card, scan, 0)) is not scan:
            from scipy.spatial import KDTree

            scan, places = denser, KDTree(denser.points).query(scan.points)[1]
        if not (request.turn or request.tilt):
            return replace(source, scan=scan), places
        sample, moved = turned(turned_cloud(scan.sample(), source.uprighting), request.turn, request.tilt)
        searches = request.tilt and self.card.protocol == "aligned"
        given = OwnFile(Scan.of(sample), "y" if source.knows_up and not searches else None)
        return given, places if sample.depth is None else moved

    def _label(
        self, segmenter: Segmenter, given: Sample | OwnFile, request: Request, views: int
    ) -> Labelling | ScanLabels:
        if isinstance(given, OwnFile):
            category = self._category(request)
            return label_scan(segmenter, given.scan, category=category, views=views, up=given.up)
        if given.depth is None and self.card.input.layout == "metric":
            return infer_in_tiles(segmenter, given, views, None)
        return segmenter.infer(given, views, posed=request.posed)

    def _category(self, request: Request) -> str | None:
        """Of two models, only one may know it."""
        return next((known.name for known in self.card.taxonomy.categories if known.name == request.category), None)

    @contextmanager
    def _borrowed(self) -> Iterator[Meter]:
        try:
            meter = self._idle.get_nowait()
        except Empty:
            meter = Meter(self._network)
        yield meter
        self._idle.put(meter)
