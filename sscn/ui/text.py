"""Text that is shown as it is. Streamlit reads most strings as Markdown."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from sscn.errors import InputError


def plain(text: object) -> str:
    """Markdown that shows exactly this text."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", str(text))


@contextmanager
def errors_shown() -> Iterator[None]:
    """Bad input ends the block with its message, and the rest of the page goes on."""
    try:
        yield
    except (InputError, OSError) as error:
        st.error(plain(error))
