"""The player of a dilation film, in the page and as a file of its own. Stepping through the layers needs no server."""

import html
import json
import time
from functools import partial

import streamlit as st

from sscn.analysis.grids import drawing_to_text
from sscn.figures.film import Film, for_player
from sscn.figures.film_gif import film_gif
from sscn.ui.web import plotly_source, serve_plotly, source

_PARTS = ("grid_view", "voxel_view", "site_card", "charts", "transport", "player")
_SCRIPT = source("dom.js", "linked_plots.js", *(f"dilation/{part}.js" for part in _PARTS))
_STYLE = source("dilation/player.css")
_KEY = "player"

_player = st.components.v2.component(
    "sscn_player", css=_STYLE, js=_SCRIPT + source("dilation/component.js"), isolate_styles=False
)


def show_player(film: Film) -> None:
    """A click sets the page's `site`, and a stroke its `drawing`. The layer shown is `layers` in the address."""
    # With `run`, the player hears of every run, and so of a lesson or a step back that changes only the address.
    data = {"film": for_player(film), "plotlyPath": serve_plotly(), "run": str(time.monotonic_ns())}
    _player(key=_KEY, data=data, on_edit_change=_apply_edit)


def _apply_edit() -> None:
    edit = st.session_state[_KEY].edit
    st.query_params["layers"] = str(edit["layer"])  # the player writes it without telling Streamlit
    if "site" in edit:
        st.session_state.site = ",".join(map(str, edit["site"]))
    if "cells" in edit:
        st.session_state.drawing = drawing_to_text(edit["cells"])


def export_buttons(film: Film, title: str) -> None:
    """The files are made when they are asked for."""
    row = st.container(horizontal=True)
    page = partial(standalone_page, film, title)
    row.download_button("Export as HTML", page, "dilation.html", "text/html", on_click="ignore")
    if film.inputs.ndim == 2:
        row.download_button("Export as GIF", partial(film_gif, film), "dilation.gif", "image/gif", on_click="ignore")


def standalone_page(film: Film, title: str) -> str:
    """One HTML file that needs no network. Choosing another site takes the engine, so it keeps the film's."""
    plotly = f"<script>{plotly_source()}</script>" if film.inputs.ndim == 3 else ""
    return f"""<!doctype html>
<html lang="en" class="sscn-standalone">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Dilation: {html.escape(title)}</title>
<style>{_STYLE}</style>
<body>
<h1>Dilation: {html.escape(title)}</h1>
{plotly}
<script type="module">
{_SCRIPT}
new Player(document.body).show({json.dumps(for_player(film))}, () => window.Plotly);
</script>
</body>
</html>
"""
