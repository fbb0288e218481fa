"""Getting data into the workbench: the downloads, and adding a folder by its path."""

import streamlit as st

from sscn.data.axes import UP_AXES
from sscn.data.catalog import add_dataset, open_dataset, own_names, remove_dataset, whole_copy
from sscn.data.formats.units import UNITS
from sscn.data.official import OFFICIAL, Official, download_dataset
from sscn.data.own.options import ImportOptions
from sscn.data.own.report import report_on
from sscn.errors import InputError
from sscn.ui.access import is_guest
from sscn.ui.data.jobs import Work, forget_job, job_for, job_names, show_job, start_job
from sscn.ui.text import errors_shown, plain


def add_data_panel() -> None:
    """Shows nothing to a guest."""
    if is_guest():
        return
    official, own = st.tabs(["ShapeNet Part and NYU Depth v2", "Your own scans"], key="source", bind="query-params")
    with official:
        for column, wanted in zip(st.columns(len(OFFICIAL), border=True), OFFICIAL.values(), strict=True):
            with column:
                _offer(wanted)
                show_job(wanted.name)
    with own:
        with errors_shown():
            _own_form()
        for name in job_names():
            if name not in OFFICIAL:
                show_job(name)
        with errors_shown():
            _own_sets()


def _offer(wanted: Official) -> None:
    name, busy = wanted.name, (job := job_for(wanted.name)) is not None and job.running
    st.markdown(f"**{wanted.title}**")
    if present := whole_copy(name):
        st.caption(plain(f"{present.title} has been added. {wanted.terms}"))
    else:
        st.caption(plain(f"{wanted.sizes} {wanted.terms}"))
        label = "Resume the download" if wanted.fetched and not busy else "Download"
        start = name, lambda report: download_dataset(name, report)
        st.button(label, key=f"download {name}", type="primary", disabled=busy, on_click=start_job, args=start)
    with st.form(f"copy of {name}", border=False):
        row = st.container(horizontal=True, vertical_alignment="bottom")
        label = "Replace it with a copy on this machine" if present else "Or add a copy on this machine"
        path = row.text_input(label, key=f"path of {name}", placeholder=f"A folder, or {wanted.file.name}")
        if row.form_submit_button("Add", key=f"add {name}", disabled=busy):
            with errors_shown():
                start_job(name, _import(name, path))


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
        start_job(name, _import(name, path, ImportOptions(up=up, units=units, **stated)))  # type: ignore[arg-type]


def _own_sets() -> None:
    if not (names := own_names()):
        return
    added = [name for name in job_names() if name in names]
    row = st.container(horizontal=True, vertical_alignment="bottom")
    name = row.selectbox("Your data sets", names, names.index(added[-1]) if added else 0, width=260)
    row.button("Show its samples", on_click=lambda: st.session_state.update(data=name))
    with row.popover("Remove"):
        st.write("The files that it was made from, and the runs trained on it, stay.")
        if st.button(plain(f"Remove {name}"), key=f"remove {name}"):
            remove_dataset(name)
            forget_job(name)
            st.rerun()
    if (dataset := open_dataset(name)).survey:
        report = report_on(dataset.survey, dataset.taxonomy)
        st.markdown("  \n".join(map(plain, report.facts)))
        for column, table in zip(st.columns(2), (report.classes, report.scans), strict=True):
            column.dataframe([dict(zip(table.headers, row, strict=True)) for row in table.rows], hide_index=True)
        st.caption("  \n".join(map(plain, report.notes)))


def _import(name: str, path: str, options: ImportOptions | None = None) -> Work:
    if not (path := path.strip().strip('"')):  # Windows copies a path with quotes
        raise InputError("Give the path of the data.")
    return lambda report: add_dataset(name, path, lambda *done: report("Reading", *done), options)
