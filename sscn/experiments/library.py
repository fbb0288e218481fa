"""The trained models at hand: the user's runs and those that ship with sscn. A run is read again once it changes."""

import os
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from sscn.data.dataset import Dataset
from sscn.errors import InputError
from sscn.experiments.records import Summary
from sscn.experiments.runs import SCORE_FILES, Listed, Run
from sscn.home import runs_folder, shipped_folder
from sscn.inference.locate import CHECKPOINT

_CACHED_RUNS = 2048


class Library(NamedTuple):
    models: list[Listed]
    """Those with a checkpoint, finished or not: the newest run first, and shipped models last."""
    damaged: dict[str, str]
    """What is wrong with each run that does not open."""


def read_library() -> Library:
    own, shipped = _read_folder(runs_folder()), _read_folder(shipped_folder())
    # A name opens the shipped model, so a run that was given it before that model shipped is out of reach.
    taken = {entry.run.name for entry in shipped.models}
    hidden = {
        name: f"The run {name} has the name of a shipped model. Rename its folder."
        for entry in own.models
        if (name := entry.run.name) in taken
    }
    models = [entry for entry in reversed(own.models) if entry.run.name not in hidden]
    return Library([*models, *shipped.models], own.damaged | shipped.damaged | hidden)


def trained_models() -> list[Listed]:
    return read_library().models


def models_for(dataset: Dataset) -> list[Listed]:
    """Those that can label this data set. The first is the one to show unasked."""

    def rank(entry: Listed) -> tuple[bool, bool, bool]:
        trained_here = entry.run.config.dataset == dataset.name
        specialist = trained_here and entry.summary is not None and (dataset.generated or dataset.kind == "scans")
        return not specialist, not (entry.run.name.endswith("-best") and ships(entry)), not trained_here

    suited = [
        entry
        for entry in trained_models()
        if (config := entry.run.config).dataset == dataset.name
        or (config.protocol != "custom" and dataset.kind != "scans" and config.suits(dataset))
    ]
    return sorted(suited, key=rank)


def ships(entry: Listed) -> bool:
    return entry.run.folder.parent == shipped_folder()


def summary_of(entry: Listed, split: str) -> Summary | None:
    """A finished run's score, if it has one on this split."""
    if split == "val" or entry.summary is None:
        return entry.summary
    try:
        return _summary(entry.run, split, _stamp((entry.run.folder / SCORE_FILES[split]).stat()))
    except OSError:
        return None


def _read_folder(root: Path) -> Library:
    models, damaged = [], {}
    for folder in root.glob("[!.]*/"):
        try:
            with os.scandir(folder) as found:
                stamps = {file.name: _stamp(file.stat()) for file in found if file.name.endswith((".json", ".toml"))}
            entry = _at_rest(folder, frozenset(stamps.items())) or Run(folder).listed()
            if (folder / CHECKPOINT).exists():
                models.append(entry)
        except (InputError, OSError) as error:
            if folder.exists():  # or else it was deleted meanwhile
                damaged[folder.name] = str(error)
    return Library(sorted(models, key=lambda entry: entry.run.origin.created), damaged)


def _stamp(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_mtime_ns, status.st_size, status.st_ino


@lru_cache(_CACHED_RUNS)
def _at_rest(folder: Path, stamps: frozenset[object]) -> Listed | None:
    """None if its state can change while its records stay the same, as when its process dies."""
    entry = Run(folder).listed()
    return entry if entry.state.status in ("finished", "stopped", "failed") else None


@lru_cache(_CACHED_RUNS)
def _summary(run: Run, split: str, stamp: object) -> Summary | None:
    return run.summary(split)
