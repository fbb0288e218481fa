"""Two processes on loopback: once under `torchrun`, and otherwise with the variables that it sets."""

import os
import signal
import socket
import subprocess
import sys

import pytest

from sscn.experiments.runs import list_runs, open_run
from tests.experiments import children
from tests.experiments.tiny import PATIENCE_SECONDS, tiny, unbroken_weights, weights

LOOPBACK = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo", "CUDA_VISIBLE_DEVICES": ""}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as placeholder:
        return str(placeholder.getsockname()[1])


@pytest.fixture
def config(tmp_path):
    (tmp_path / "tiny.toml").write_text(tiny().to_toml())
    return str(tmp_path / "tiny.toml")


@pytest.fixture
def pair(start, sscn_home, tmp_path):
    """Runs a command in two processes, and returns their exit codes and output. The second has no run folder."""

    def pair(*arguments, signals=({}, {})):
        shared = LOOPBACK | {"WORLD_SIZE": "2", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": free_port()}
        logs, processes = [tmp_path / "0.log", tmp_path / "1.log"], []
        for rank, home in enumerate([sscn_home, tmp_path / "other"]):
            own = {"RANK": str(rank), "SSCN_HOME": str(home)}
            processes.append(start(children.command, shared | own, logs[rank], arguments, signals[rank]))
        for process in processes:
            process.join(PATIENCE_SECONDS)
        output = "".join(log.read_text() for log in logs)
        assert "Traceback" not in output
        return [process.exitcode for process in processes], output

    return pair


def test_torchrun_makes_one_run_and_an_interrupted_pair_reaches_its_weights(pair, config):
    options = ["--nnodes", "1", "--nproc-per-node", "2", "--master-addr", "127.0.0.1", "--master-port", free_port()]
    command = [sys.executable, "-m", "torch.distributed.run", *options, "-m", "sscn", "train", config]
    with subprocess.Popen([*command, "--name", "whole"], env=os.environ | LOOPBACK) as launcher:
        try:
            assert launcher.wait(PATIENCE_SECONDS) == 0
        finally:
            launcher.terminate()
    assert [(entry.run.name, entry.state.status) for entry in list_runs()[0]] == [("whole", "finished")]

    assert pair("train", config, "--name", "parts", signals=[{1: signal.SIGTERM}] * 2)[0] == [0, 0]
    run = open_run("parts")
    assert (run.state().status, run.curves().step) == ("stopped", 2)
    codes, _ = pair("runs", "resume", "parts", signals=({}, {4: signal.SIGKILL}))
    assert codes == [1, -signal.SIGKILL] and run.state().status == "failed"
    assert pair("runs", "resume", "parts")[0] == [0, 0]
    assert weights(run) == weights(open_run("whole")) != unbroken_weights(tiny())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--name", "../x"], "letters and digits"),
        (["-s", "training.batch_size=3"], "2 processes cannot share"),
        (["-s", "training.learning_rate=1e30"], "diverged"),
    ],
)
def test_an_error_of_the_leader_ends_both(pair, config, options, message):
    codes, output = pair("train", config, *options)
    assert codes == [1, 1] and message in output
