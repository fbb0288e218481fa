import streamlit as st

from sscn.ui.access import is_guest
from sscn.ui.data.panels import show_sample, show_voxels
from sscn.ui.data.sources import add_data_panel
from sscn.ui.gallery import show_gallery, show_strip
from sscn.ui.pickers import pick_sample
from sscn.ui.widgets import switch

ABOUT = {
    "Sample": "One sample, with the label that a network should give each of its points. Click another to open it.",
    "Voxels": "A network sees voxels, not points. Finer ones keep more labels right, but cost more sites, which "
    "lose touch with their neighbours.",
    "Gallery": "All samples of this split and category. Click one to open it.",
}

top = st.container(horizontal=True, vertical_alignment="center")
top.title("Data")
with top:
    view = switch("View", ABOUT, "show")
picked = pick_sample()

if view == "Voxels":
    st.write(ABOUT[view])
    show_voxels(picked)
elif picked.uploaded:
    st.write("Your own file. If it looks wrong, check its settings on the left. The Predict page labels it.")
    show_sample(picked)
elif view == "Gallery":
    st.write(ABOUT[view])
    show_gallery(picked, opened=lambda: st.session_state.update(show="Sample"))
else:
    st.write(ABOUT[view])
    strip = st.container()
    show_sample(picked)
    with strip:  # last, so that the sample does not wait for its neighbours
        show_strip(picked)

if not is_guest() and (panel := st.expander("Add a data set", key="add", bind="query-params")).open:
    with panel:
        add_data_panel()
