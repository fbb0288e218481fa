"""The queue. Queued runs are simply runs in that state; one detached worker trains them in turn."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import psutil
from filelock import Timeout

from sscn.errors import InputError, reason
from sscn.experiments.config import Config
from sscn.experiments.run import RESUMABLE, Run
from sscn.experiments.runs import create_run, hold_queue, list_runs
from sscn.home import home


def submit(config: Config, name: str | None = None) -> Run:
    run = create_run(config, name, "queued")
    start_worker()
    return run


def requeue(run: Run) -> None:
    """Follow it with `start_worker`."""
    check_resumable(run)
    lock = run.hold()  # a job may have taken it since
    try:
        if run.state().status != "finished":
            run.set_state("queued")
            run.clear_stop()
    except OSError as error:
        raise InputError(f"The run {run.name} cannot be queued: {reason(error)}.") from error
    finally:
        lock.release()


def check_resumable(run: Run) -> None:
    if (status := run.state().status) not in (*RESUMABLE, "queued"):
        raise InputError(f"The run {run.name} is {status}, so there is nothing to resume.")


def start_worker() -> None:
    """It outlives this process. If one is at work already, the new one soon ends."""
    home().mkdir(parents=True, exist_ok=True)
    worker = subprocess.Popen(
        _command(),
        cwd=home(),  # this process's folder may be gone before the queue is done
        env=os.environ | {"SSCN_HOME": str(home())},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # on Windows, a hidden console that its jobs share
    )
    threading.Thread(target=worker.wait, daemon=True).start()


def _command(*arguments: str) -> list[str]:
    return [sys.executable, "-P", "-m", "sscn.experiments.jobs", *arguments]  # -P: no imports from the user's folder


def _work() -> None:
    tried: set[tuple[str, datetime]] = set()  # on a full disk, a run stays queued however it ends

    def waiting() -> list[tuple[datetime, Run]]:
        queued = [(entry.state.since, entry.run) for entry in list_runs()[0] if entry.state.status == "queued"]
        return [(since, run) for since, run in queued if (run.name, since) not in tried]

    # The outer loop catches a run that was queued just as this worker let go of the lock.
    with suppress(Timeout):
        while waiting():
            lock = hold_queue(patience=1)  # readers hold it for an instant, to see whether there is a worker
            try:
                while queue := waiting():
                    if any(entry.state.status == "running" for entry in list_runs()[0]):
                        time.sleep(1)
                        continue
                    since, run = min(queue, key=lambda item: item[0])
                    tried.add((run.name, since))
                    _supervise(run, since)
            finally:
                lock.release()


def _supervise(run: Run, since: datetime) -> None:
    """Each run gets a process of its own, so that a crash ends that run alone."""
    with suppress(OSError, InputError):
        with run.log.open("ab") as log:
            code = subprocess.run(_command(str(run.folder)), stdout=log, stderr=log, check=False).returncode
        state = run.state()
        if code and state.status == "queued" and state.since == since:
            run.set_state("failed", f"It ended with code {code} before it began. See {run.log}.")
        elif code < 0 and state.status == "interrupted":
            hint = ", as happens when memory runs out" if code == -9 else ""
            run.set_state("interrupted", f"Its process was killed by signal {-code}{hint}.")


def _train_queued(run: Run) -> None:
    from sscn.experiments.training.loop import train

    try:
        if run.state().status == "queued":
            train(run)
    except InputError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    if sys.argv[1:]:
        _train_queued(Run(Path(sys.argv[1])))
    else:
        # The jobs inherit this, which keeps the app responsive. It is denied if the priority is lower already.
        with suppress(psutil.AccessDenied):
            psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10))
        _work()
