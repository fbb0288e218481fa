"""An experiment of six steps, and ways to end it early."""

import time
from functools import cache
from pathlib import Path

import safetensors.torch
import torch

from sscn.data.catalog import open_dataset
from sscn.experiments.config_reader import make_config
from sscn.experiments.runs import create_run
from sscn.experiments.training.cluster import Cluster
from sscn.experiments.training.loop import train
from sscn.experiments.training.trainer import Trainer

STORED = Path(__file__).with_name("stored")
STEPS = 6
TINY = {
    "dataset": "generated-shapes",
    "model.widths": [4, 8],
    "input.scale": 8,
    "training.epochs": 0.05,
    "training.batch_size": 4,
}
PATIENCE_SECONDS = 300


def tiny(**training):
    return make_config(TINY | {f"training.{key}": value for key, value in training.items()})


def stopped_run(config=None, name=None, step=2):
    run = create_run(config or tiny(), name)
    train(run, lambda stage, done, _: done == step - 1 and run.request_stop())
    run.clear_stop()
    return run


def weights(run):
    return _as_bytes(safetensors.torch.load_file(run.checkpoint))


@cache
def unbroken_weights(config):
    """From the bare steps, with no folder, checkpoints or scoring in between."""
    trainer = Trainer(config, open_dataset(config.dataset), Cluster(torch.device("cpu")))
    for number in range(trainer.steps):
        trainer.step(number)
    return _as_bytes(trainer.network.state_dict())


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def _as_bytes(tensors):
    return {name: value.numpy().tobytes() for name, value in tensors.items() if not name.startswith("training.")}
