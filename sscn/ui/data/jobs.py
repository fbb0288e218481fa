"""Downloads and imports that go on in the background, and their progress."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from sscn.data.catalog import store_folder
from sscn.data.dataset import Dataset
from sscn.errors import failure_text
from sscn.progress import Report
from sscn.ui.text import plain

THREAD = "adding a data set"

Work = Callable[[Report], Dataset]


class _Stopped(Exception):
    pass


@dataclass
class _Job:
    """A download or an import. Its thread is the server's, so it outlives reruns and tabs."""

    progress: tuple[str, int, int] = ("Starting", 0, 1)
    running: bool = True
    stopped: bool = False
    failure: str = ""

    def run(self, work: Work) -> None:
        try:
            work(self._report)
            self.stopped = False  # it came too late
        except _Stopped:
            pass
        except Exception as error:
            self.failure = failure_text(error)
        finally:
            self.running = False

    def stop(self) -> None:
        self.stopped = True

    def _report(self, stage: str, done: int, total: int) -> None:
        if self.stopped:
            raise _Stopped
        self.progress = stage, done, total


@st.cache_resource(show_spinner=False)
def _jobs() -> tuple[dict[Path, _Job], threading.Lock]:
    """By the store's folder: those at work, and those that have ended since the last one was started."""
    return {}, threading.Lock()


def job_for(name: str) -> _Job | None:
    return _jobs()[0].get(store_folder(name))


def start_job(name: str, work: Work) -> None:
    jobs, lock = _jobs()
    with lock:
        for folder in [folder for folder, job in jobs.items() if not job.running]:
            del jobs[folder]
        if store_folder(name) not in jobs:
            job = jobs[store_folder(name)] = _Job()
            threading.Thread(target=job.run, args=[work], name=THREAD, daemon=True).start()


def show_job(name: str) -> None:
    if not (job := job_for(name)):
        return
    if job.running:
        _show_progress(name, job)
    elif job.failure:
        st.error("  \n".join(map(plain, job.failure.splitlines())))
    elif not job.stopped:
        st.success(plain(f"{name} is ready: it is among the data sets on every page."))


@st.fragment(run_every=1)
def _show_progress(name: str, job: _Job) -> None:
    if not job.running:
        st.rerun()
    stage, done, total = job.progress
    row = st.container(horizontal=True, vertical_alignment="bottom")
    row.progress(done / total, plain("Stopping" if job.stopped else f"{stage}: {done:,} of {total:,}"))
    row.button("Stop", key=f"stop {name}", on_click=job.stop)


def job_names() -> list[str]:
    return [folder.name for folder in list(_jobs()[0])]


def forget_job(name: str) -> None:
    _jobs()[0].pop(store_folder(name), None)
