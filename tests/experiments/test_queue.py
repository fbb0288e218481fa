"""The queue and sweeps. Most tests run the worker in this process, with jobs that need no torch."""

import errno
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from sscn.data.catalog import open_dataset
from sscn.errors import InputError
from sscn.experiments import jobs
from sscn.experiments import sweep as sweeps
from sscn.experiments.records import State
from sscn.experiments.run import Run
from sscn.experiments.runs import NO_WORKER, create_run, hold_queue, list_runs, open_run
from sscn.experiments.sweep import expand, sweep
from tests.conftest import queue_processes
from tests.experiments.tiny import STORED, TINY, tiny, unbroken_weights, wait_until, weights


@pytest.fixture
def work(monkeypatch):
    """`work(job)` empties the queue with `job(run)`, which gives an exit code. It returns the runs' names in turn."""

    def work(job=lambda run: run.set_state("finished")):
        taken = []

        def process(command, **_):
            run = open_run(command[-1].rpartition("/")[2])
            taken.append(run.name)
            assert len(taken) < 10, "the queue spins"
            return subprocess.CompletedProcess(command, job(run) or 0)

        monkeypatch.setattr(subprocess, "run", process)
        jobs._work()
        return taken

    return work


def queued(*names):
    return [create_run(tiny(), name, "queued") for name in names]


def test_a_job_outlives_its_submitter_and_that_ones_folder(one_thread, tmp_path, sscn_home):
    (tmp_path / "here").mkdir()
    (tmp_path / "here" / "tiny.toml").write_text(tiny().to_toml())
    command = [sys.executable, "-m", "sscn", "train", "tiny.toml", "--queue", "--name", "job"]
    subprocess.run(command, cwd=tmp_path / "here", check=True, capture_output=True)
    (tmp_path / "here" / "tiny.toml").unlink()
    (tmp_path / "here").rmdir()
    wait_until(lambda: not queue_processes(sscn_home))
    run = open_run("job")
    assert run.state().status == "finished", run.log.read_text()
    assert weights(run) == unbroken_weights(tiny())


def test_the_queue_ends_with_a_job_that_cannot_start(monkeypatch):
    (run,) = queued("a")
    monkeypatch.setattr(jobs, "_command", lambda *_: [sys.executable, "-c", "import a_missing_library"])
    jobs._work()
    assert run.state().status == "failed" and "a_missing_library" in run.log.read_text()


def test_runs_go_in_the_order_of_queueing(work):
    first, stopped, _, deleted, _ = queued("z", "y", "x", "w", "v")
    first.request_stop()
    stopped.request_stop()
    deleted.delete()
    assert first.state().status == "stopped"
    jobs.requeue(first)
    assert work() == ["x", "v", "z"]
    jobs.requeue(stopped)
    assert work() == ["y"]


def test_a_run_queued_meanwhile_is_taken(work):
    def job(run):
        run.set_state("finished")
        if run.name == "first":
            queued("second")

    queued("first")
    assert work(job) == ["first", "second"]


def test_a_job_stopped_while_it_starts_does_not_train():
    (run,) = queued("a")
    run.request_stop()
    jobs._train_queued(run)
    assert run.state().status == "stopped" and not run.checkpoint.exists()


def test_the_queue_waits_for_a_run_in_the_foreground(work, monkeypatch):
    lock = create_run(tiny(), "foreground", "running").hold()
    monkeypatch.setattr(jobs.time, "sleep", lambda seconds: seconds == 1 and lock.release())
    queued("a")
    assert work(lambda run: run.set_state("failed" if lock.is_locked else "finished")) == ["a"]
    assert open_run("a").state().status == "finished"


def test_there_is_one_worker_at_a_time(work):
    queued("a")
    lock = hold_queue(0)
    assert work() == []
    lock.release()
    assert work() == ["a"]


def test_a_job_that_dies_says_how_and_the_next_one_runs(work):
    early, killed, last = queued("early", "killed", "last")

    def job(run):
        if run != early:
            run.set_state("running" if run == killed else "finished")
        return {early: 1, killed: -9, last: 0}[run]

    assert work(job) == ["early", "killed", "last"]
    assert early.state().status == "failed" and "log.txt" in early.state().message
    assert killed.state().status == "interrupted" and "memory" in killed.state().message


def test_on_a_full_disk_each_run_is_tried_once(work, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    queued("a", "b")
    monkeypatch.setattr(Run, "save", full)
    assert work(lambda run: 1) == ["a", "b"]
    with pytest.raises(InputError, match="cannot be queued: No space"):
        jobs.requeue(open_run("a"))


def test_a_queue_without_a_worker_is_noticed():
    (run,) = queued("a")
    assert list_runs()[0][0].state.message == ""  # its worker may still be starting
    run.save("state.json", State(status="queued", since=datetime.now(UTC) - timedelta(hours=1)))
    assert list_runs()[0][0].state.message == NO_WORKER
    lock = hold_queue(0)
    assert list_runs()[0][0].state.message == ""
    lock.release()


def test_resuming_leaves_alone_a_run_that_a_job_has_just_finished(monkeypatch):
    (run,) = queued("a")
    with monkeypatch.context() as patch:
        patch.setattr(jobs, "check_resumable", lambda run: run.set_state("finished"))
        jobs.requeue(run)
    with pytest.raises(InputError, match="finished, so there is nothing to resume"):
        jobs.requeue(run)


def test_a_grid_expands_to_each_combination_once():
    families = ["ssc-unet", "ssc-c3", "shape-context"]
    configs = expand(TINY, {"model.family": families, "model.widths": [[4, 8], [4, 6]], "seed": [0, 1, 1]})
    nets = [("ssc-unet", (4, 8)), ("ssc-unet", (4, 6)), ("ssc-c3", (4,))]
    nets += [("shape-context", (8, 8)), ("shape-context", (6, 6))]
    assert [(c.model.family, c.model.widths, c.seed) for c in configs] == [(*net, s) for net in nets for s in (0, 1)]


@pytest.mark.parametrize(
    ("base", "grid", "message"),
    [
        (TINY, {"seed": range(40), "input.scale": range(2, 42)}, "1,600 points"),
        (TINY, {"input.scale": [8, 1]}, "input.scale"),
        ({"dataset": "generated-rooms"}, {"input.scale": [8, 16]}, "no effect"),
    ],
)
def test_a_bad_grid_is_refused(base, grid, message):
    with pytest.raises(InputError, match=message):
        expand(base, grid)


def test_a_sweep_skips_what_is_done_and_resumes_what_was_cut_short(work, monkeypatch):
    started = []
    monkeypatch.setattr(sweeps, "start_worker", lambda: started.append(True))
    configs = expand(TINY, {"seed": range(5)})
    done, twin, cut, waiting = (create_run(configs[at], status="queued") for at in (0, 0, 1, 2))
    twin.request_stop()
    done.save("scores.json", (STORED / "format-1-finished" / "scores.json").read_bytes())
    done.set_state("finished")
    cut.set_state("running")
    with monkeypatch.context() as patch:
        patch.setattr("sscn.experiments.runs.open_dataset", lambda name: replace(open_dataset(name), fingerprint="old"))
        create_run(configs[3], "on-other-data")
    expected = ["skipped", "resumed", "skipped", "queued", "queued"]
    assert [result.action for result in sweep(configs, dry=True)] == expected
    assert not started and len(list_runs()[0]) == 5 and cut.state().status == "interrupted"
    results = sweep(configs)
    assert [result.action for result in results] == expected and started
    assert {result.action for result in sweep(configs)} == {"skipped"}
    assert work() == [waiting.name, cut.name, results[3].run.name, results[4].run.name]


def test_a_sweep_with_one_bad_point_queues_nothing():
    rooms = expand(TINY | {"dataset": "generated-rooms", "protocol": "aligned"}, {})
    with pytest.raises(InputError, match="does not apply"):
        sweep([tiny(), *rooms])
    assert list_runs() == ([], {})
