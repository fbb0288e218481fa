"""The run store: making, finding and listing runs."""

import os
import platform
import re
import tempfile
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from importlib.metadata import version
from itertools import count
from pathlib import Path

from filelock import BaseFileLock

from sscn.analysis.scores import headline_name
from sscn.data.catalog import open_dataset
from sscn.errors import InputError, reason
from sscn.experiments.config import Config
from sscn.experiments.records import Curves, Origin, Status
from sscn.experiments.run import GLANCE, Listed, Run, acquire
from sscn.home import home, runs_folder, shipped_folder

NO_WORKER = "Nothing is serving the queue, as after a restart. `sscn runs resume RUN --queue` starts it again."
_WORKER_START = timedelta(seconds=20)
_NAME = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9._-]{0,98}[A-Za-z0-9])?")
_last_read: dict[Path, dict[tuple[Run, frozenset[object]], Listed]] = {}


def create_run(config: Config, name: str | None = None, status: Status = "stopped") -> Run:
    """The folder appears whole or not at all. Without a name, the run is named after its config."""
    dataset = open_dataset(config.dataset)
    config.card(dataset)
    if name is not None:
        check_name(name)
    stem = f"{config.model.family}-{config.protocol}-{config.digest()}"
    names = [name] if name else (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    samples = len(dataset.split("train"))
    origin = Origin(
        created=datetime.now(UTC),
        versions={"python": platform.python_version()} | {p: version(p) for p in ("sscn", "torch", "numba", "numpy")},
        data_title=dataset.title,
        data_fingerprint=dataset.fingerprint,
        generated=dataset.generated,
        score_name=headline_name(dataset.taxonomy),
        train_samples=samples,
        steps=config.training.steps(samples),
    )
    try:
        runs_folder().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=runs_folder()) as hidden:
            draft = Run(Path(hidden) / "draft")
            draft.folder.mkdir()
            draft.save("run.json", origin)
            draft.save("config.toml", config.to_toml().encode())
            draft.save("curves.json", Curves())
            draft.set_state(status)
            for candidate in names:
                if _claim(draft.folder, candidate):
                    return Run(runs_folder() / candidate)
    except OSError as error:
        raise InputError(f"No run can be made in {runs_folder()}: {reason(error)}.") from error
    raise InputError(f"There is a run or a shipped model named {name} already.")


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise InputError(f"A run's name has up to 100 letters and digits, with . - or _ between them, unlike {name!r}.")


def _claim(draft: Path, name: str) -> bool:
    """Moves the draft to that name, unless it is taken, if only this instant."""
    if (shipped_folder() / name).exists():
        return False
    try:
        draft.rename(runs_folder() / name)
    except OSError:
        if os.path.lexists(runs_folder() / name):
            return False
        raise
    return True


def open_run(name: str) -> Run:
    if name not in (folder.name for folder in _folders(runs_folder())):
        raise InputError(f"There is no run named {name!r}. `sscn runs` lists them.")
    return Run(runs_folder() / name)


def list_runs(root: Path | None = None) -> tuple[list[Listed], dict[str, str]]:
    """The runs that open, oldest first, and what is wrong with each of the others. Only changed ones are read."""
    root, listed, damaged, read = root or runs_folder(), [], {}, {}
    for run in map(Run, _folders(root)):
        try:
            stamps = _stamps(run.folder)
            entry = _last_read.get(root, {}).get((run, stamps))
            if entry is None or entry.state.status in ("running", "interrupted"):  # a process dies without a record
                entry = run.listed()
            read[run, stamps] = entry
            listed.append(entry)
        except (InputError, OSError) as error:
            if run.folder.exists():  # or else it was deleted meanwhile
                damaged[run.name] = str(error)
    _last_read[root] = read
    return sorted(_noting_no_worker(listed), key=lambda entry: entry.run.origin.created), damaged


def _stamps(folder: Path) -> frozenset[object]:
    with os.scandir(folder) as files:
        found = {file.name: file.stat() for file in files if file.name.endswith((".json", ".toml", "stop"))}
    return frozenset((name, stat.st_mtime_ns, stat.st_size, stat.st_ino) for name, stat in found.items())


def hold_queue(patience: float) -> BaseFileLock:
    """The acquired lock of the queue's one worker. Raises `Timeout` if another has it."""
    return acquire(home() / "queue.lock", patience)


def _noting_no_worker(listed: list[Listed]) -> list[Listed]:
    queued = [entry.state.since for entry in listed if entry.state.status == "queued"]
    if not queued or abs(datetime.now(UTC) - max(queued)) < _WORKER_START:
        return listed
    try:
        hold_queue(GLANCE).release()
    except OSError:  # `Timeout` is one
        return listed
    return [
        replace(entry, state=entry.state.model_copy(update={"message": NO_WORKER}))
        if entry.state.status == "queued"
        else entry
        for entry in listed
    ]


def _folders(root: Path) -> list[Path]:
    return [folder for folder in root.glob("[!.]*") if folder.is_dir()]
