"""The 3D viewer: panes side by side that share one lasting camera. `st.plotly_chart` loses it on every change."""

import json
from collections.abc import Mapping

import streamlit as st

from sscn.figures.scene import Figure
from sscn.ui.web import serve_plotly, source

_viewer = st.components.v2.component(
    "sscn_viewer",
    css=source("viewer.css"),
    js=source("dom.js", "linked_plots.js", "viewer.js"),
    isolate_styles=False,  # plotly puts its style sheet in the document's head
)


def show_scenes(panes: Mapping[str, Figure], *, key: str, height: int = 440, camera_key: str = "") -> None:
    """Draw figures from `sscn.figures.scene` under their titles, each at most `height` pixels tall.

    The camera belongs to `key`, on whichever page, and returns to the first figure's when `camera_key` changes or on
    a double click.
    """
    _viewer(
        key=key,
        data={
            "key": key,
            "cameraKey": camera_key,
            "height": height,
            "plotlyPath": serve_plotly(),
            # As text, so that the browser can tell cheaply which panes have not changed.
            "panes": [{"title": title, "figure": json.dumps(figure)} for title, figure in panes.items()],
        },
    )
