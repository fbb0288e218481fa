import streamlit as st

from sscn.ui.compare_controls import pick_benchmark, pick_split, show_damage
from sscn.ui.compare_pair import show_pair
from sscn.ui.compare_plot import show_plot
from sscn.ui.compare_table import show_table_4
from sscn.ui.pickers import IN_URL
from sscn.ui.text import errors_shown

TABS = ("Trade-off", "Table 4", "Two runs")

top = st.container(horizontal=True, vertical_alignment="bottom")
top.title("Compare")
tab = top.segmented_control(
    "View", TABS, default="Trade-off", required=True, key="tab", label_visibility="collapsed", **IN_URL
)

scored = pick_split()
with errors_shown():
    if tab == "Table 4":
        show_table_4(scored)
    elif not scored.validated:
        st.info("No run has finished yet. Train some on the Train page.")
    else:
        benchmark, results = pick_benchmark(scored)
        if results:
            (show_pair if tab == "Two runs" else show_plot)(benchmark, results)
        else:
            st.info("No model of this benchmark has a score on this split.")
show_damage(scored.damaged)
