"""The workbench behind its guards. `sscn` runs this file."""

import streamlit as st

from sscn.ui.guards import guards

app = st.App("main.py", middleware=guards())
