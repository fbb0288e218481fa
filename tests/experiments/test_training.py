"""However a run ends, its folder says so, and resuming reaches the weights of an unbroken run."""

import math
import resource
import signal
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pytest
import torch

import sscn
from sscn.data.catalog import open_dataset
from sscn.errors import InputError
from sscn.experiments.runs import create_run
from sscn.experiments.training import loop
from sscn.experiments.training.loop import train
from sscn.experiments.training.muon import Muon
from sscn.experiments.training.trainer import Trainer
from sscn.inference.checkpoint import encode, read_checkpoint
from tests.experiments import children
from tests.experiments.tiny import PATIENCE_SECONDS, STEPS, stopped_run, tiny, unbroken_weights, weights

pytestmark = pytest.mark.usefixtures("one_thread")


def assert_resumes_exactly(run):
    run.clear_stop()
    train(run)
    assert (run.state().status, run.state().message) == ("finished", "")
    assert weights(run) == unbroken_weights(run.config)
    assert [step for step, _ in run.curves().loss] == list(range(1, STEPS + 1))
    assert run.summary().samples == 64
    assert not list(run.folder.glob("*.partial"))


@contextmanager
def files_limited_to(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("optimizer", ["adamw", "sgd", "muon"])
def test_stop_and_resume(optimizer):
    run = stopped_run(tiny(optimizer=optimizer), step=3)
    assert (run.state().status, run.curves().step, run.summary()) == ("stopped", 3, None)
    assert weights(run) != unbroken_weights(run.config)
    assert_resumes_exactly(run)
    assert list(read_checkpoint(run.checkpoint).training_state) == ["curves"]


def test_the_final_scoring_can_be_stopped():
    run = create_run(tiny())
    train(run, lambda stage, *_: stage == "Scoring" and run.request_stop())
    assert (run.state().status, run.curves().step, run.summary()) == ("stopped", STEPS, None)
    assert_resumes_exactly(run)


@pytest.mark.parametrize(
    ("optimizer", "moment", "call", "has_checkpoint"),
    [
        ("adamw", "step", 1, False),
        ("adamw", "step", 4, True),
        ("sgd", "step", 4, True),
        ("adamw", "model.safetensors", 1, False),
        ("sgd", "model.safetensors", 3, True),
        ("adamw", "model.safetensors", STEPS, True),
        ("adamw", "curves.json", 2, True),
        ("sgd", "Scoring", 1, True),
        ("adamw", "scores.json", 1, True),
        ("adamw", "state.json", 2, True),
    ],
)
def test_kill_and_resume(start, optimizer, moment, call, has_checkpoint):
    run = create_run(tiny(optimizer=optimizer), "victim")
    process = start(children.train_until_killed, run, moment, call)
    process.join(PATIENCE_SECONDS)
    assert process.exitcode == -signal.SIGKILL
    assert run.listed().state.status == "interrupted"
    if has_checkpoint:
        assert sscn.load("victim").predict(np.eye(3), "chair").shape == (3,)
    else:
        with pytest.raises(InputError, match="no checkpoint"):
            sscn.load("victim")
    assert_resumes_exactly(run)


@pytest.mark.parametrize(("room", "message"), [(4000, "disk is full"), (0, "ended unexpectedly")])
def test_a_disk_that_fills_leaves_the_last_checkpoint(room, message):
    run = stopped_run()
    before = run.checkpoint.read_bytes()

    def fill(*_):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, resource.getrlimit(resource.RLIMIT_FSIZE)[1]))
        nonlocal before
        before = run.checkpoint.read_bytes()

    with pytest.raises(InputError, match="disk is full"), files_limited_to(10**9):
        train(run, fill)
    assert run.state().status == "interrupted" and message in run.state().message
    assert run.checkpoint.read_bytes() == before
    assert not list(run.folder.glob("*.partial"))
    assert_resumes_exactly(run)


def test_a_full_disk_makes_no_half_run_and_lets_one_be_deleted(sscn_home):
    run = create_run(tiny())
    with files_limited_to(0):
        with pytest.raises(InputError, match="No run can be made"):
            create_run(tiny())
        run.delete()
    assert not list((sscn_home / "runs").iterdir())


def test_a_diverged_run_says_so_and_keeps_finite_weights():
    run = create_run(tiny(learning_rate=1e30))
    with pytest.raises(InputError, match="diverged"):
        train(run)
    assert run.state().status == "failed" and "learning_rate" in run.state().message
    assert sscn.load(run.folder).card.dataset == "generated-shapes"
    assert all(math.isfinite(loss) for _, loss in run.curves().loss)


def test_a_crashed_run_says_why_and_logs_where(monkeypatch):
    run = create_run(tiny())
    with monkeypatch.context() as patch, pytest.raises(InputError, match="ZeroDivisionError"):
        patch.setattr(Trainer, "update", lambda *_: 1 / 0)
        train(run)
    assert (run.state().status, run.state().message) == ("failed", "ZeroDivisionError: division by zero")
    assert "trainer.py" in run.log.read_text()
    assert_resumes_exactly(run)


def test_other_data_is_refused(monkeypatch):
    run = stopped_run()
    before = run.checkpoint.read_bytes()
    with monkeypatch.context() as patch, pytest.raises(InputError, match="generated-shapes here differs"):
        patch.setattr(loop, "open_dataset", lambda name: replace(open_dataset(name), fingerprint="other"))
        train(run)
    assert run.checkpoint.read_bytes() == before
    assert_resumes_exactly(run)


@pytest.mark.parametrize("damage", ["cut short", "weights only", "config edited"])
def test_an_unusable_checkpoint_is_kept_and_the_way_out_is_named(damage):
    run = stopped_run()
    if damage == "config edited":
        run.save("config.toml", run.config.to_toml().replace("blocks = 1", "blocks = 2").encode())
        run = replace(run)
    else:
        card, network, _ = read_checkpoint(run.checkpoint)
        run.save(run.checkpoint.name, encode(card, network)[: -9 if damage == "cut short" else None])
    with pytest.raises(InputError, match=r"model\.safetensors .* would start over"):
        train(run)
    run.checkpoint.unlink()
    assert_resumes_exactly(run)


def test_a_run_trains_in_one_place_and_only_once():
    run = create_run(tiny())
    lock = run.hold()
    with pytest.raises(InputError, match="is running"):
        train(run)
    lock.release()
    train(run)
    state = run.state()
    train(run)
    assert run.state() == state


def test_a_dead_planes_momentum_ends_at_zero_and_not_among_the_subnormal_numbers():
    weight = torch.nn.Parameter(torch.ones(27, 4, 4))
    muon = Muon([weight], weight_decay=0)
    for step in range(300):
        weight.grad = torch.full_like(weight, float(step == 0))
        muon.step()
    assert not muon.state[weight]["momentum"].any() and weight.isfinite().all()
