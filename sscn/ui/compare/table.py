"""The paper's Table 4, as the shipped models repeat it."""

import streamlit as st

from sscn.experiments.comparison.published import published_on
from sscn.experiments.comparison.results import provenance
from sscn.experiments.comparison.tables import TABLE_4, table_4
from sscn.ui.compare.controls import Scored, show_sources
from sscn.ui.text import plain


def show_table_4(scored: Scored) -> None:
    st.write("Pixel accuracy on NYU Depth v2, over 40 classes. Look at what depth adds, and at what each row costs.")
    if rows := table_4(scored.results, scored.split):
        st.table(rows, hide_index=True, border="horizontal")
    if ours := [result for result in scored.results if result.shipped and result.benchmark == TABLE_4]:
        st.caption(f"{plain(provenance(ours))} FLOPs and memory (hidden values) are per frame, over all views.")
    show_sources(published_on(TABLE_4, scored.split))
    if scored.split != "test":
        st.button(
            "Add the paper's figures, on the test split", on_click=st.session_state.update, args=[{"scores": "test"}]
        )
