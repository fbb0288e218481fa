"""The shipped models still score what is stored with them."""

import numpy as np
import pytest
import safetensors.torch
import torch

import sscn
from sscn.experiments.config_reader import load_config, preset_names
from sscn.experiments.evaluation import evaluate
from sscn.experiments.run import Run
from sscn.home import shipped_folder

RUNS = [Run(folder) for folder in sorted(shipped_folder().iterdir())]
SAMPLES = {"shapenet": 20, "nyuv2": 1}


@pytest.mark.parametrize("run", RUNS, ids=lambda run: run.name)
def test_it_scores_real_samples_as_it_did(run, real):
    name = run.config.dataset
    now = evaluate(sscn.load(run.name), real[name], "val", at_most=SAMPLES[name]).per_sample
    stored = run.evaluation("val").per_sample
    # Rounding on another processor can tip a point, which a part of very few points feels.
    assert np.mean([abs(score - stored[sample]) for sample, score in now.items()]) < 0.1


@pytest.mark.parametrize("run", RUNS, ids=lambda run: run.name)
def test_its_records_agree_and_its_name_trains_it_again(run):
    for split in ("val", "test"):
        summary = run.summary(split)
        assert (summary.split, summary.complete, summary.views) == (split, True, run.config.views)
        assert summary.data_fingerprint == run.origin.data_fingerprint
    assert run.curves().step == run.origin.steps
    assert run.name not in preset_names() and load_config(run.name) == run.config
    tensors = safetensors.torch.load_file(run.checkpoint).values()
    assert {tensor.dtype for tensor in tensors if tensor.is_floating_point()} <= {torch.float16}


def test_the_weights_stay_within_50_megabytes():
    assert 0 < sum(run.checkpoint.stat().st_size for run in RUNS) <= 50e6
