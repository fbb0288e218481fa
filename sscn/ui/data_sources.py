"""Getting data into the workbench: the downloads, and adding a folder by its path."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from sscn.data.catalog import add_dataset, whole_copy
from sscn.data.dataset import Dataset
from sscn.data.download import Report
from sscn.data.official import OFFICIAL, Official, download_dataset
from sscn.errors import InputError
from sscn.ui.access import is_guest
from sscn.ui.text import plain


@dataclass
class _Job:
    """A download or an import. Its thread is the server's, so it outlives reruns and tabs."""

    progress: tuple[str, int, int] = ("Starting", 0, 1)
    running: bool = True
    cancelled: bool = False
    failure: str = ""

    def run(self, work: Callable[[Report], Dataset]) -> None:
        try:
            work(self._report)
        except Exception as error:
            self.failure = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        finally:
            self.running = False

    def _report(self, stage: str, done: int, total: int) -> None:
        if self.cancelled:
            raise InputError("stopped")
        self.progress = stage, done, total


@st.cache_resource
def _jobs() -> dict[str, _Job]:
    """The latest job for each data set."""
    return {}


def add_data_panel() -> None:
    """Shows nothing to a guest."""
    if is_guest():
        return
    for column, wanted in zip(st.columns(len(OFFICIAL)), OFFICIAL.values(), strict=True):
        with column:
            _download_offer(wanted)
    with st.form("add official", border=False):
        name = st.selectbox("Data set", OFFICIAL)
        path = st.text_input("Path")
        if st.form_submit_button("Add") and path:
            _start(name, lambda report: add_dataset(name, path, lambda *done: report("Reading", *done)))
    for name, job in list(_jobs().items()):
        if job.running:
            _progress(name, job)
        elif job.failure:
            st.error(plain(job.failure))


def _download_offer(wanted: Official) -> None:
    st.markdown(f"**{wanted.title}**")
    st.caption(plain(f"{wanted.sizes} {wanted.terms}"))
    if whole_copy(wanted.name):
        st.caption("It has been added.")
    elif st.button("Download", key=f"download {wanted.name}"):
        _start(wanted.name, lambda report: download_dataset(wanted.name, report))


def _start(name: str, work: Callable[[Report], Dataset]) -> None:
    if name not in _jobs() or not _jobs()[name].running:
        job = _jobs()[name] = _Job()
        threading.Thread(target=job.run, args=[work], daemon=True).start()


@st.fragment(run_every=1)
def _progress(name: str, job: _Job) -> None:
    if not job.running:
        st.rerun()
    stage, done, total = job.progress
    st.progress(done / total, plain(f"{name}: {stage}: {done:,} of {total:,}"))
