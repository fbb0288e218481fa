"""The 3D viewer: panes side by side that share one lasting camera. `st.plotly_chart` loses it on every change."""

import json
from collections.abc import Mapping
from importlib.resources import files
from typing import NamedTuple

import plotly
import streamlit as st
from streamlit.components.v1 import declare_component

from sscn.figures.scene import Figure

_STYLE = """
.sscn-viewer { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(220px, 100%), 1fr)); gap: 0.75rem;
    color: var(--st-text-color); font-family: var(--st-font); }
.sscn-pane { min-width: 0; overflow-wrap: anywhere; }
.sscn-title { font-weight: 600; margin-bottom: 4px; overflow: hidden; white-space: nowrap; text-overflow: ellipsis; }
.sscn-plot { width: 100%; aspect-ratio: 1; max-height: var(--sscn-height); overflow: hidden; cursor: grab;
    outline: 1px solid var(--st-border-color); border-radius: var(--st-base-radius); }
.sscn-legend { display: flex; flex-wrap: wrap; gap: 0 0.75rem; margin-top: 0.35rem; font-size: 0.875rem; }
.sscn-legend button { padding: 0; border: 0; background: none; color: inherit; text-align: left; cursor: pointer; }
.sscn-legend button::before { content: ""; display: inline-block; width: 0.75em; height: 0.75em; margin-right: 0.35em;
    border-radius: 50%; background: var(--sscn-color); }
.sscn-legend button[aria-pressed="false"] { opacity: 0.4; text-decoration: line-through; }
.sscn-scale { display: flex; flex: 1; align-items: center; gap: 0.4em; }
.sscn-scale i { flex: 1; min-width: 2em; max-width: 12em; height: 0.75em; border-radius: 2px; }
.sscn-note { font-size: 0.8rem; opacity: 0.65; }
"""

_viewer = st.components.v2.component(
    "sscn_viewer",
    css=_STYLE,
    js=files("sscn.ui").joinpath("viewer.js").read_text(encoding="utf-8"),
    isolate_styles=False,  # plotly puts its style sheet in the document's head
)


class Pick(NamedTuple):
    """A clicked point: the title of its pane, and its row in the cloud before thinning."""

    pane: str
    row: int


def show_scenes(
    panes: Mapping[str, Figure], *, key: str, height: int = 440, camera_key: str = "", pickable: bool = False
) -> Pick | None:
    """Draw figures from `sscn.figures.scene` under their titles, each at most `height` pixels tall.

    The camera belongs to `key`, on whichever page, and returns to the first figure's when `camera_key` changes or on
    a double click. If `pickable`, a click on a point reruns the page, and that run alone gets the point.
    """
    result = _viewer(
        key=key,
        data={
            "key": key,
            "cameraKey": camera_key,
            "height": height,
            "pickable": pickable,
            "plotlyPath": _serve_plotly(),
            # As text, so that the browser can tell cheaply which panes have not changed.
            "panes": [{"title": title, "figure": json.dumps(figure)} for title, figure in panes.items()],
        },
        on_picked_change=lambda: None,
    )
    return Pick(*result.picked) if result.picked else None


def _serve_plotly() -> str:
    """Serve the installed plotly.js as a file. As component code, its 4.7 MB would be hashed on every run."""
    folder = declare_component("plotly", path=str(files("plotly") / "package_data"))
    return f"component/{folder.name}/plotly.min.js?v={plotly.__version__}"
