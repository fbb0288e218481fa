"""Downloading a prediction."""

from functools import partial
from pathlib import Path

import streamlit as st

from sscn.data.formats import OUTPUT_SUFFIXES, Labelled, Scan
from sscn.figures.palette import paint_for
from sscn.ui.access import is_guest
from sscn.ui.pickers import Picked
from sscn.ui.predict.panels import Outcome
from sscn.ui.uploads import current_upload


def offer_labels(picked: Picked, outcomes: list[Outcome]) -> None:
    """A file is written only once its button is clicked."""
    if is_guest():
        return
    scan = current_upload().file.scan if picked.uploaded else None
    suffixes = [suffix for suffix in OUTPUT_SUFFIXES if suffix != ".png" or picked.sample.depth is not None]
    with st.popover("Download the labels"):
        st.caption("One label for each point, in the sample's own order and coordinates.")
        if picked.kind() == "scans" and not scan:
            st.caption("A data set's scans are upright and centred. For the file's coordinates, open the file itself.")
        for number, outcome in enumerate(outcomes):
            st.text(outcome.model.name)
            row = st.container(horizontal=True, gap="xsmall")
            for suffix in suffixes:
                name = f"{Path(picked.sample.name).stem}-labels{suffix}"
                content = partial(labels_file, picked, scan, outcome, suffix)
                row.download_button(suffix[1:].upper(), content, name, key=f"{number}{suffix}", on_click="ignore")


def labels_file(picked: Picked, scan: Scan | None, outcome: Outcome, suffix: str) -> bytes:
    scan, found = scan or Scan.of(picked.sample), outcome.prediction
    paint = paint_for(suffix, scan.colors is not None)
    return Labelled(scan, found.labels, outcome.card.taxonomy, found.confidence, paint).to_bytes(suffix)
