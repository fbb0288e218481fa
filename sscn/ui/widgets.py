"""Widgets whose values are in the page's address."""

from collections.abc import Collection, Mapping
from typing import Any, TypeVar

import streamlit as st

Option = TypeVar("Option")
IN_URL: dict[str, Any] = {"bind": "query-params", "persist_state": "session"}


def one_of(label: str, options: Collection[Option], key: str, default: Option | None = None, **more: Any) -> Option:
    """A row of buttons. The default is the first."""
    default = next(iter(options)) if default is None else default
    return st.segmented_control(label, options, default=default, required=True, key=key, **more, **IN_URL)


def switch(label: str, options: Collection[str], key: str, default: str | None = None) -> str:
    """For views whose names say enough, so that the label is only read aloud."""
    return one_of(label, options, key, default, label_visibility="collapsed")


def obey_link(key: str, meanings: Mapping[str, object]) -> None:
    """For values in a URL that a widget would ignore: another spelling, or its default after an earlier choice."""
    if (text := st.query_params.get(key)) is not None and text in meanings:
        st.session_state[key] = meanings[text]
