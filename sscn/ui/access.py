"""Who may change things. Under `sscn --share`, everyone but the user at this machine is a guest."""

import streamlit as st

LOOPBACK, EVERY_ADDRESS = "127.0.0.1", "0.0.0.0"


def is_guest() -> bool:
    """A guest only looks: no paths on the server, no uploads, no training, no data sets to download, no deletion."""
    # Streamlit gives no address for loopback, but none either for a tab that has just gone, which has no headers.
    return st.context.ip_address is not None or (is_shared() and not st.context.headers)


def is_shared() -> bool:
    return st.get_option("server.address") == EVERY_ADDRESS
