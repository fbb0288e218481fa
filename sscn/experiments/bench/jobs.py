"""What surrounds the network: a training step's other work, a whole prediction, large inputs, and memory."""

import gc
import multiprocessing
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np
import psutil
import torch
from torch import Tensor

from sscn.experiments.bench.cases import CASES, Case, best_dataset, inputs_of
from sscn.experiments.bench.networks import Contender, has_spconv, spconv_twin
from sscn.experiments.config_reader import load_config
from sscn.experiments.timing import typical_seconds
from sscn.experiments.training.cluster import Cluster
from sscn.experiments.training.trainer import Trainer
from sscn.inference.networks import build_network
from sscn.inference.segmenter import Segmenter
from sscn.jit.buffers import keep_freed_memory
from sscn.sparse.tensor import SparseTensor

_LARGE = CASES[3]


class Figure(NamedTuple):
    job: str
    data: str
    value: float
    unit: str


def training_steps(budget: float) -> Iterator[Figure]:
    """The share of loading, augmentation, voxelization, the loss and the optimizer."""
    keep_freed_memory()  # as training does
    shapes, frames = best_dataset("shapes"), best_dataset("frames")
    presets = {"quick": shapes, "rotated-ssc-unet": shapes, "quick-nyuv2": frames, "nyuv2-fcn-a": frames}
    for preset, dataset in presets.items():
        trainer = Trainer(load_config(preset, {"dataset": dataset.name}), dataset, Cluster(torch.device("cpu")))
        trainer.step(0)
        laps, end = list[np.ndarray](), time.monotonic() + 5 * budget
        while not laps or time.monotonic() < end:
            laps.append(_timed_step(trainer, (1 + len(laps)) % trainer.steps))
        batch, forward, loss, backward, update = np.mean(laps, axis=0)
        step = batch + forward + loss + backward + update
        yield Figure(f"{preset}: one training step", dataset.name, step * 1e3, "ms")
        yield Figure(f"{preset}: share outside the network", dataset.name, 100 * (batch + loss + update) / step, "%")


def _timed_step(trainer: Trainer, number: int) -> np.ndarray:
    marks = [time.perf_counter()]
    batch = trainer.batch(number)
    marks.append(time.perf_counter())
    logits = trainer.network(batch.x)
    marks.append(time.perf_counter())
    (gradient,) = torch.autograd.grad(trainer.loss(logits, batch), logits)
    marks.append(time.perf_counter())
    logits.backward(gradient)
    marks.append(time.perf_counter())
    trainer.update(number)
    return np.diff([*marks, time.perf_counter()])


def frame_prediction(budget: float) -> Iterator[Figure]:
    dataset = best_dataset("frames")
    card = load_config("nyuv2-fcn-a", {"dataset": dataset.name}).card(dataset)
    segmenter = Segmenter(card, build_network(card, seed=0).eval())
    calls = [
        partial(segmenter.predict_rgbd, frame.colors.reshape(*frame.depth.shape, 3), frame.depth)
        for frame in dataset.split("val").thinned(8)
        if frame.colors is not None and frame.depth is not None
    ]
    yield Figure("FCN A: from arrays to pixel labels", dataset.name, typical_seconds(calls, budget) * 1e3, "ms")


def large_inputs(budget: float) -> Iterator[Figure]:
    for copies in (1, 5, 22):
        data, sites, seconds, peak = _in_new_process(_LARGE, copies, budget=budget)
        yield Figure(f"inference on {sites:,} sites: time", data, seconds / sites * 1e9, "ns per site")
        yield Figure(f"inference on {sites:,} sites: memory", data, peak / sites, "bytes per site")


def training_memory(budget: float) -> Iterator[Figure]:
    for case in (CASES[2], _LARGE):
        for use_spconv in (False, True) if has_spconv() else (False,):
            data, _, _, peak = _in_new_process(case, 1, training=True, use_spconv=use_spconv)
            yield Figure(f"{case.name}: training memory, {'spconv' if use_spconv else 'ours'}", data, peak / 1e6, "MB")


# Prediction comes first, since a trainer changes how the process allocates.
MEASUREMENTS = (frame_prediction, training_steps, large_inputs, training_memory)


def _in_new_process(
    case: Case, copies: int, *, training: bool = False, use_spconv: bool = False, budget: float = 0
) -> tuple[str, int, float, int]:
    """The data, sites, seconds and peak bytes. Here, memory that was freed earlier would hide what the job needs."""
    data, ((coords, features), *_) = inputs_of(case.source)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        job = pool.submit(_run_case, case, coords.numpy(), features.numpy(), copies, training, use_spconv, budget)
        return data, len(coords) * copies, *job.result()


def _run_case(
    case: Case, sites: np.ndarray, planes: np.ndarray, copies: int, training: bool, use_spconv: bool, budget: float
) -> tuple[float, int]:
    coords, features = torch.from_numpy(sites), torch.from_numpy(planes)
    apart = torch.tensor([0, 1024, 0, 0])  # side by side, the copies are one scene with the same work per site
    coords, features = torch.cat([coords + copy * apart for copy in range(copies)]), features.repeat(copies, 1)
    network = case.network(features.shape[1]).train(training)
    contender = spconv_twin(network, len(case.widths)) if use_spconv else Contender(network, SparseTensor)
    gradient = torch.ones(len(coords) if training else 0, contender.infer(coords[:500], features[:500]).shape[1])

    def run(rows: slice = slice(None)) -> Tensor | None:
        pair = coords[rows], features[rows]
        return contender.train(*pair, gradient[rows]) if training else contender.infer(*pair)

    run(slice(500))  # loads the code
    peak = _peak_bytes(run)
    return typical_seconds([run], budget), peak


def _peak_bytes(job: Callable[[], object]) -> int:
    """How far the resident memory rises, sampled every millisecond."""
    gc.collect()
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.001):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    try:
        job()
    finally:
        done.set()
    return max(sizes) - sizes[0]
