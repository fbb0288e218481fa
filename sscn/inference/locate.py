"""Find a checkpoint by what users call it."""

from pathlib import Path

from sscn.errors import InputError
from sscn.home import runs_folder, shipped_folder

CHECKPOINT = "model.safetensors"


def is_shipped(model: str | Path) -> bool:
    return find_checkpoint(model).parent.parent == shipped_folder()


def find_checkpoint(model: str | Path) -> Path:
    """A shipped model's name, a run's name, a run's folder or a file, in that order. A `Path` is never a name."""
    is_name = isinstance(model, str) and model == Path(model).name and model.strip(".")
    places = [shipped_folder() / model, runs_folder() / model] if is_name else []
    for place in (*places, Path(model).expanduser()):
        if place.is_file():
            return place
        if (place / CHECKPOINT).is_file():
            return place / CHECKPOINT
    if places and places[1].is_dir():
        raise InputError(f"The run {model} has not saved a checkpoint yet.")
    raise InputError(f"{model} is not a shipped model (`sscn models`), a run (`sscn runs`) or a checkpoint file.")
