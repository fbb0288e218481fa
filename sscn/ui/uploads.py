"""A user's own cloud, mesh or RGB-D frame. It stays in that tab's session, from page to page."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from sscn.data import formats
from sscn.data.axes import UP_AXES
from sscn.data.sample import Intrinsics
from sscn.errors import InputError
from sscn.experiments.prediction.own_file import OwnFile
from sscn.ui.access import is_guest
from sscn.ui.text import plain

_FILE, _SHOWN, _UPLOAD = "own file", "own file shown", "own file read"


class Upload(NamedTuple):
    file: OwnFile
    key: str
    """No other file, setting or session has the same."""


def kept_file(label: str, key: str, **options: Any) -> UploadedFile | None:
    """The last file dropped here. An uploader by itself forgets it on the next page."""
    held = st.session_state.get(key)
    box = f"{key} after {held and held.file_id}"  # a new key empties the box

    def keep() -> None:
        st.session_state[key] = st.session_state[box] or held

    st.file_uploader(label, key=box, on_change=keep, **options)
    return held


@contextmanager
def naming_only_files(folder: str) -> Iterator[None]:
    """The folder in which an upload is read means nothing to its sender."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error).replace(folder + os.sep, "")) from error


def scratch_folder() -> TemporaryDirectory[str]:
    # On Windows, a reader's error keeps its file open, and must not be hidden by one about deleting it.
    return TemporaryDirectory(ignore_cleanup_errors=True)


def saved(file: UploadedFile, folder: str) -> Path:
    path = Path(folder, Path(file.name).name)
    path.write_bytes(file.getvalue())
    return path


def put_upload_aside() -> None:
    if file := st.session_state.get(_FILE):
        st.session_state[f"{_SHOWN} {file.file_id}"] = False


def current_upload() -> Upload:
    """The one that `pick_upload` last returned."""
    return st.session_state[_UPLOAD]


def pick_upload() -> Upload | None:
    """None unless there is a file, and it is to be shown."""
    file = None if is_guest() else st.session_state.get(_FILE)
    if file is None:
        return None
    shown = st.toggle(plain(file.name), True, key=f"{_SHOWN} {file.file_id}", persist_state="session", wrap=True)
    if not shown:
        return None
    upload = _frame(file) if Path(file.name).suffix.lower() in formats.IMAGE_SUFFIXES else _cloud(file)
    scan = upload.file.scan
    what = {"cloud": "points", "mesh": "points drawn on the mesh", "frame": "pixels"}[scan.kind]
    st.caption(plain(" ".join([f"{len(scan) - scan.dropped:,} {what}.", *scan.notes])))
    if scan.dropped:
        why = "pixels have no depth" if scan.kind == "frame" else "points are invalid"
        st.warning(f"{scan.dropped:,} of {len(scan):,} {why}. They keep their place in a download, with label −1.")
    return upload


def offer_upload() -> None:
    if not is_guest():
        with st.expander("Open a file of your own", key="open own file"):
            kept_file("A cloud, a mesh, or an image whose depth map you have", _FILE)
            st.caption(" ".join(suffix[1:].upper() for suffix in formats.SUFFIXES))


def _cloud(file: UploadedFile) -> Upload:
    left, right = st.columns(2, gap="xsmall")
    up = left.selectbox(
        "Up axis",
        UP_AXES,
        None,
        placeholder="auto",
        help="Unless the format says, the Predict page finds it, and the others take Y.",
        **_setting(file, "up"),
    )
    with right:
        units = _units(file, "Units", "Unless the file says, metres. Models of shapes do not need to know.")
    key = repr((file.file_id, up, units))
    if _is_new(key):
        with _reading() as folder:
            scan = formats.read_scan(saved(file, folder), formats.ReadOptions(units=units))
        st.session_state[_UPLOAD] = Upload(OwnFile(scan, up), key)
    return current_upload()


def _frame(image: UploadedFile) -> Upload:
    key = f"own depth {image.file_id}"
    held = st.session_state.get(key)
    with st.expander(plain(f"Depth: {held.name}") if held else "Depth map", expanded=not held):
        depth = kept_file("16-bit PNG, TIFF or PGM, or NPY", key)
    if depth is None:
        raise InputError(f"{image.name} needs its depth map. Add it on the left.")
    units = _units(image, "Depth units", "Unless you say, whole numbers are millimetres and others are metres.")
    with st.expander("Camera, in pixels"):
        grid = st.grid(2, wrap=False, min_column_width=80)
        camera = [grid.number_input(name, value=None, **_setting(image, name)) for name in ("fx", "fy", "cx", "cy")]
    given = [number for number in camera if number is not None]
    if 0 < len(given) < len(camera):
        raise InputError("The camera needs all of fx, fy, cx and cy. Without any, it is taken to be like NYU's.")
    key = repr((image.file_id, depth.file_id, units, given))
    if _is_new(key):
        with _reading() as folder, scratch_folder() as beside, naming_only_files(beside):
            paths = saved(image, folder), saved(depth, beside)  # the two often have one name
            scan = formats.read_frame(*paths, units=units, intrinsics=Intrinsics(*given) if given else None)
        st.session_state[_UPLOAD] = Upload(OwnFile(scan), key)
    return current_upload()


def _units(file: UploadedFile, label: str, default: str) -> str | None:
    advice = f"{default} You can also type one unit's length in metres."
    options = _setting(file, "units")
    return st.selectbox(label, formats.UNITS, None, placeholder="auto", accept_new_options=True, help=advice, **options)


def _setting(file: UploadedFile, name: str) -> dict[str, Any]:
    return {"key": f"own {name} {file.file_id}", "persist_state": "session"}


def _is_new(key: str) -> bool:
    return _UPLOAD not in st.session_state or current_upload().key != key


@contextmanager
def _reading() -> Iterator[str]:
    st.session_state.pop(_UPLOAD, None)  # so that two large scans are never held at once
    with st.spinner("Reading"), scratch_folder() as folder, naming_only_files(folder):
        yield folder
