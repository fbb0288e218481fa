"""Getting data into the workbench: the downloads, and adding a folder by its path."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from sscn.data.catalog import add_dataset, open_dataset, own_names, remove_dataset, store_folder, whole_copy
from sscn.data.dataset import Dataset
from sscn.data.download import Report
from sscn.data.formats.units import UNITS
from sscn.data.official import OFFICIAL, Official, download_dataset
from sscn.data.own.geometry import UP_AXES
from sscn.data.own.options import ImportOptions
from sscn.data.own.report import report_on
from sscn.errors import InputError
from sscn.ui.access import is_guest
from sscn.ui.text import errors_shown, plain

THREAD = "adding a data set"

_Work = Callable[[Report], Dataset]


class _Stopped(Exception):
    pass


@dataclass
class _Job:
    """A download or an import. Its thread is the server's, so it outlives reruns and tabs."""

    progress: tuple[str, int, int] = ("Starting", 0, 1)
    running: bool = True
    stopped: bool = False
    failure: str = ""

    def run(self, work: _Work) -> None:
        try:
            work(self._report)
            self.stopped = False  # it came too late
        except _Stopped:
            pass
        except Exception as error:
            self.failure = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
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


def add_data_panel() -> None:
    """Shows nothing to a guest."""
    if is_guest():
        return
    official, own = st.tabs(["ShapeNet Part and NYU Depth v2", "Your own scans"], key="source", bind="query-params")
    with official:
        for column, wanted in zip(st.columns(len(OFFICIAL), border=True), OFFICIAL.values(), strict=True):
            with column:
                _offer(wanted)
                _show_job(wanted.name)
    with own:
        with errors_shown():
            _own_form()
        for folder in list(_jobs()[0]):
            if folder.name not in OFFICIAL:
                _show_job(folder.name)
        with errors_shown():
            _own_sets()


def _offer(wanted: Official) -> None:
    name, busy = wanted.name, (job := _job(wanted.name)) is not None and job.running
    st.markdown(f"**{wanted.title}**")
    if present := whole_copy(name):
        st.caption(plain(f"{present.title} has been added. {wanted.terms}"))
    else:
        st.caption(plain(f"{wanted.sizes} {wanted.terms}"))
        label = "Resume the download" if wanted.fetched and not busy else "Download"
        start = name, lambda report: download_dataset(name, report)
        st.button(label, key=f"download {name}", type="primary", disabled=busy, on_click=_start, args=start)
    with st.form(f"copy of {name}", border=False):
        row = st.container(horizontal=True, vertical_alignment="bottom")
        label = "Replace it with a copy on this machine" if present else "Or add a copy on this machine"
        path = row.text_input(label, key=f"path of {name}", placeholder=f"A folder, or {wanted.file.name}")
        if row.form_submit_button("Add", key=f"add {name}", disabled=busy):
            with errors_shown():
                _start(name, _import(name, path))


def _own_form() -> None:
    st.caption(
        "A folder of labelled scans, such as LAS, PLY or CSV files. Only the name and the folder are needed: "
        "the report says what was found, and adding it again changes that."
    )
    with st.form("own scans", border=False):
        row = st.container(horizontal=True)
        name = row.text_input("Name", key="own name", placeholder="town", width=160).strip().casefold()
        path = row.text_input("Folder on this machine", key="own folder", placeholder="~/scans")
        field = row.text_input("Label field", key="own field", placeholder="found by its name", width=200)
        row = st.container(horizontal=True)
        classes = row.text_input("Class names", key="own classes", placeholder="2=ground,6=building, or a file")
        ignore = row.text_input("Ignored labels", key="own ignored", placeholder="none", width=120)
        up = row.selectbox("Up axis", UP_AXES, UP_AXES.index("z"), key="own up", width=90)
        units = row.selectbox("Units", [None, *UNITS], format_func=lambda units: units or "the file's, or m", width=160)
        about = "The shares of the files for train, val and test. Default: the folder's own split, or else 80,10,10."
        split = row.text_input("Split", key="own split", placeholder="80,10,10", help=about, width=110)
        row = st.container(horizontal=True, vertical_alignment="center")
        submitted = row.form_submit_button("Add", key="add own", type="primary")
        replacing = row.checkbox("Replace a data set of this name", key="own replace")
    if submitted:
        if name in OFFICIAL or (name in own_names() and not replacing):
            raise InputError(
                f"The name {name} is taken. Choose another{'' if name in OFFICIAL else ', or tick Replace'}."
            )
        texts = {"label_field": field, "classes": classes, "ignore": ignore, "split": split}
        stated = {key: text.strip() or None for key, text in texts.items()}
        _start(name, _import(name, path, ImportOptions(up=up, units=units, **stated)))  # type: ignore[arg-type]


def _own_sets() -> None:
    if not (names := own_names()):
        return
    added = [folder.name for folder in _jobs()[0] if folder.name in names]
    row = st.container(horizontal=True, vertical_alignment="bottom")
    name = row.selectbox("Your data sets", names, names.index(added[-1]) if added else 0, width=260)
    row.button("Show its samples", on_click=lambda: st.session_state.update(data=name))
    with row.popover("Remove"):
        st.write("The files that it was made from, and the runs trained on it, stay.")
        if st.button(plain(f"Remove {name}"), key=f"remove {name}"):
            remove_dataset(name)
            _jobs()[0].pop(store_folder(name), None)
            st.rerun()
    if (dataset := open_dataset(name)).survey:
        report = report_on(dataset.survey, dataset.taxonomy)
        st.markdown("  \n".join(map(plain, report.facts)))
        for column, table in zip(st.columns(2), (report.classes, report.scans), strict=True):
            column.dataframe([dict(zip(table.headers, row, strict=True)) for row in table.rows], hide_index=True)
        st.caption("  \n".join(map(plain, report.notes)))


def _import(name: str, path: str, options: ImportOptions | None = None) -> _Work:
    if not (path := path.strip().strip('"')):  # Windows copies a path with quotes
        raise InputError("Give the path of the data.")
    return lambda report: add_dataset(name, path, lambda *done: report("Reading", *done), options)


def _job(name: str) -> _Job | None:
    return _jobs()[0].get(store_folder(name))


def _start(name: str, work: _Work) -> None:
    jobs, lock = _jobs()
    with lock:
        for folder in [folder for folder, job in jobs.items() if not job.running]:
            del jobs[folder]
        if store_folder(name) not in jobs:
            job = jobs[store_folder(name)] = _Job()
            threading.Thread(target=job.run, args=[work], name=THREAD, daemon=True).start()


def _show_job(name: str) -> None:
    if not (job := _job(name)):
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
