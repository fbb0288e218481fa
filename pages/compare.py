import streamlit as st

from sscn.ui.compare_controls import pick_benchmark, pick_split, show_damage
from sscn.ui.compare_pair import show_pair
from sscn.ui.compare_plot import show_plot
from sscn.ui.compare_table import show_table_4
from sscn.ui.text import errors_shown

st.title("Compare")
scored = pick_split()
plot, table, pair = st.tabs(["Trade-off", "Table 4", "Two runs"], key="tab", on_change="rerun", bind="query-params")
with table if table.open else pair if pair.open else plot, errors_shown():
    if table.open:
        show_table_4(scored)
    elif not scored.validated:
        st.info("No run has finished yet. Train some on the Train page.")
    else:
        benchmark, results = pick_benchmark(scored)
        if results:
            (show_pair if pair.open else show_plot)(benchmark, results)
        else:
            st.info("No model of this benchmark has a score on this split.")
show_damage(scored.damaged)
