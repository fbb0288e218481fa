"""Text that is shown as it is. Streamlit reads most strings as Markdown."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

import streamlit as st

from sscn.errors import InputError
from sscn.ui.access import is_guest


def plain(text: object) -> str:
    """Markdown that shows exactly this text."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", str(text))


def without_paths(message: object) -> str:
    """As it is, except for a guest, who sees only the last part of each path."""
    return (
        re.sub(r"(?:(?<!\w)[A-Za-z]:)?(?<![\w.])[\\/](?:[^\\/:\n]+[\\/])+", "", str(message))
        if is_guest()
        else str(message)
    )


def engine_starting() -> AbstractContextManager[object]:
    """Around the import of what needs torch, so that the top of a page shows first."""
    return st.spinner("Starting the engine. The first time, its kernels are compiled too.")


@contextmanager
def errors_shown() -> Iterator[None]:
    """Bad input ends the block with its message, and the rest of the page goes on."""
    try:
        yield
    except (InputError, OSError) as error:
        st.error(plain(without_paths(error)))
