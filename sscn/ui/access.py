"""Who may change things. Under `sscn --share`, everyone but the user at this machine is a guest."""

import streamlit as st


def is_guest() -> bool:
    """A guest only looks: no paths on the server, no uploads, no training, no data sets to download, no deletion."""
    return st.context.ip_address is not None  # Streamlit gives None for loopback
