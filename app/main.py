"""The workbench's menu."""

import streamlit as st

from sscn.home import bundled
from sscn.ui.text import errors_shown

# No Material icons: Streamlit would fetch the current page's from Google, for the browser's tab.
PAGES = ("dilation", "data", "network", "train", "predict", "compare")

st.set_page_config(page_title="sscn", layout="wide")
st.html("<style>.stMainBlockContainer { padding: 4rem 2.5rem 2rem }</style>")
with errors_shown():
    st.navigation(
        [st.Page(bundled("pages") / f"{name}.py", title=name.title()) for name in PAGES], position="top"
    ).run()
