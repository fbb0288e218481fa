"""Where data sets, runs and caches live."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    """`SSCN_HOME`, or the user's data folder. It may not exist yet."""
    return Path(os.environ.get("SSCN_HOME") or platformdirs.user_data_dir("sscn")).expanduser().absolute()
