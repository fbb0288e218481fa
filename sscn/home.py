"""Where data sets, runs and caches live."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    """`SSCN_HOME`, or the user's data folder. It may not exist yet."""
    return Path(os.environ.get("SSCN_HOME") or platformdirs.user_data_dir("sscn")).expanduser().absolute()


def runs_folder() -> Path:
    return home() / "runs"


def bundled(name: str) -> Path:
    """`app`, `pages` or `assets`: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    return (package / "_bundle" if (package / "_bundle").is_dir() else package.parent) / name


def shipped_folder() -> Path:
    return bundled("assets") / "models"
