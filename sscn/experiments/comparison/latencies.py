"""The latency of trained models on this machine. It is measured when asked for, and kept while the process lives."""

import threading
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean

from sscn.data.dataset import Dataset
from sscn.errors import InputError
from sscn.experiments.comparison.results import Result

_SAMPLES = {"shapes": 3}  # shapes vary in size, and are quick
_KEPT = 4096

_milliseconds: dict[tuple[object, ...], float] = {}
_writing = threading.Lock()


def known_latencies(results: Iterable[Result], dataset: Dataset) -> dict[str, float]:
    """Milliseconds per sample of this data set, by name, for those that have been timed on it."""
    found = {result.name: _milliseconds.get(_key(result, dataset)) for result in results}
    return {name: milliseconds for name, milliseconds in found.items() if milliseconds}


def measure_latencies(results: Sequence[Result], dataset: Dataset, progress: Callable[[int], object]) -> list[str]:
    """Times each on the same few validation samples. Returns why any of them could not be timed."""
    from sscn.experiments.sizing.latency import latency  # torch is slow to import
    from sscn.inference.segmenter import load

    samples, problems = list(dataset.split("val").thinned(_SAMPLES.get(dataset.kind, 1))), []
    for done, result in enumerate(results):
        progress(done)
        try:
            segmenter = load(result.entry.run.checkpoint)
            seconds = fmean(latency(segmenter, sample, result.summary.views) for sample in samples)
        except InputError as error:
            problems.append(f"{result.name}: {error}")
            continue
        with _writing:
            _milliseconds[_key(result, dataset)] = 1000 * seconds
            if len(_milliseconds) > _KEPT:
                del _milliseconds[next(iter(_milliseconds))]
    return problems


def _key(result: Result, dataset: Dataset) -> tuple[object, ...]:
    run = result.entry.run
    return run.folder, run.origin.created, result.summary.views, dataset.fingerprint
