"""What a run will take on this machine, before it starts."""

from itertools import count

import numpy as np
import torch

from sscn.data.dataset import Dataset
from sscn.experiments.config import Config
from sscn.experiments.sizing.blueprint import Blueprint, blueprint
from sscn.experiments.sizing.latency import ALONE
from sscn.experiments.timing import seconds
from sscn.experiments.training.cluster import Cluster
from sscn.experiments.training.thinning import random_part
from sscn.experiments.training.trainer import Trainer
from sscn.inference.segmenter import default_device

_STEP_FLOPS = 4e9  # a larger batch is timed in part
_MOST_FLOPS = 3e10
_SECONDS = 0.5


def training_blueprint(config: Config, dataset: Dataset) -> Blueprint:
    """On the part that training sees of a sample of middling size."""
    random = np.random.default_rng(0)
    parts = sorted((random_part(sample, config, random) for sample in dataset.split("train").thinned(5)), key=len)
    return blueprint(config.card(dataset), parts[len(parts) // 2], twins=False)


def seconds_per_step(config: Config, dataset: Dataset, sample_flops: float) -> float | None:
    """None if even one sample would take too long to time."""
    if sample_flops > _MOST_FLOPS:
        return None
    whole = config.training.batch_size
    part = max(1, min(whole, 64, int(_STEP_FLOPS / max(sample_flops, 1))))
    smaller = config.model_copy(update={"training": config.training.model_copy(update={"batch_size": part})})
    with ALONE, torch.enable_grad():
        trainer, numbers, times = Trainer(smaller, dataset, Cluster(default_device())), count(), list[float]()
        trainer.step(next(numbers))  # the first one allocates the optimizer
        while sum(times) < _SECONDS and len(times) < 20:
            times.append(seconds(lambda: trainer.step(next(numbers))))
    return sum(times) / len(times) * whole / part
