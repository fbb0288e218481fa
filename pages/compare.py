import streamlit as st

from sscn.ui.compare.controls import pick_benchmark, pick_split, show_damage
from sscn.ui.compare.pair import show_pair
from sscn.ui.compare.plot import show_plot
from sscn.ui.compare.table import show_table_4
from sscn.ui.text import errors_shown
from sscn.ui.widgets import switch

TABS = ("Trade-off", "Table 4", "Two runs")

top = st.container(horizontal=True, vertical_alignment="bottom")
top.title("Compare")
with top:
    tab = switch("View", TABS, "tab")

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
