"""Find a checkpoint by what users call it."""

import os
from pathlib import Path

from sscn.errors import InputError
from sscn.home import runs_folder, shipped_folder

CHECKPOINT = "model.safetensors"


def shipped_model(name: object) -> Path | None:
    """Its folder. The name may come from a file, so it is never made a path."""
    return next((folder for folder in shipped_folder().glob("*") if folder.name == name), None)


def is_shipped(model: str | Path) -> bool:
    return find_checkpoint(model).parent.parent == shipped_folder()


def find_checkpoint(model: str | Path) -> Path:
    """A run's name, a shipped model's name, a run's folder or a file, in that order. A `Path` is never a name.

    Runs come first, so that one keeps its name when a later release ships a model of the same.
    """
    is_name = isinstance(model, str) and model == Path(model).name and model.strip(".")
    places = [runs_folder() / model, shipped_folder() / model] if is_name else []
    # Unlike pathlib, os.path does not raise on a name that is too long, or on an unknown ~user.
    for place in (*places, Path(os.path.expanduser(model))) if model else ():  # noqa: PTH111
        for file in (place, place / CHECKPOINT):
            if os.path.isfile(file):  # noqa: PTH113
                return file
    if places and os.path.isdir(places[0]):  # noqa: PTH112
        raise InputError(f"The run {model} has no checkpoint: it has not saved one yet, or {CHECKPOINT} is lost.")
    raise InputError(f"{str(model)!r} is not a shipped model (`sscn models`), a run (`sscn runs`) or a checkpoint.")
