"""The run store: one folder per run. Every file is replaced whole, so a reader never sees half of one."""

import os
import platform
import re
import shutil
import tempfile
import tomllib
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property, lru_cache
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import TypeVar

from filelock import BaseFileLock, FileLock, Timeout
from pydantic import BaseModel
from pydantic_core import from_json

from sscn.analysis.scores import headline_name
from sscn.data.catalog import open_dataset
from sscn.errors import InputError
from sscn.experiments.config import Config
from sscn.experiments.records import FORMAT, Curves, Evaluation, Origin, State, Status, Summary
from sscn.home import home, runs_folder, shipped_folder
from sscn.inference.faults import reason
from sscn.inference.locate import CHECKPOINT

Record = TypeVar("Record", bound=BaseModel)

RESUMABLE: tuple[Status, ...] = ("stopped", "interrupted", "failed")
SCORE_FILES = {"val": "scores.json", "test": "test-scores.json"}
NO_WORKER = "Nothing is serving the queue, as after a restart. `sscn runs resume RUN --queue` starts it again."
_GLANCE = 0.05  # seconds; another reader holds a lock only for an instant
_WORKER_START = timedelta(seconds=20)
_NAME = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9._-]{0,98}[A-Za-z0-9])?")


@dataclass(frozen=True)
class Run:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def checkpoint(self) -> Path:
        return self.folder / CHECKPOINT

    @property
    def log(self) -> Path:
        return self.folder / "log.txt"

    @cached_property
    def origin(self) -> Origin:
        if (found := self._read("run.json", _Format).format) != FORMAT:
            raise InputError(f"The run {self.name} has format {found}. Upgrade sscn to open it.")
        return self._read("run.json", Origin)

    @cached_property
    def config(self) -> Config:
        """Exactly as stored: the protocols' defaults, which later releases may change, have no say."""
        _ = self.origin  # a newer format is no damage
        return self._read("config.toml", Config, lambda content: tomllib.loads(content.decode("utf-8-sig")))

    def state(self) -> State:
        """What the process last wrote, corrected by whether it is still alive."""
        state = self._read("state.json", State)
        if state.status == "running" and not self._is_held():
            state = self._read("state.json", State)  # it may have ended properly in between
            if state.status == "running":
                return state.model_copy(update={"status": "interrupted", "message": "Its process ended unexpectedly."})
        if state.status == "queued" and self.stop_requested():
            return state.model_copy(update={"status": "stopped"})
        return state

    def curves(self) -> Curves:
        return self._read("curves.json", Curves)

    def summary(self, split: str = "val") -> Summary | None:
        """The final score. A run has one on the test split once `sscn eval` has been asked for it."""
        return self._read(SCORE_FILES[split], Summary) if (self.folder / SCORE_FILES[split]).exists() else None

    def evaluation(self, split: str = "val") -> Evaluation:
        return self._read(SCORE_FILES[split], Evaluation)

    def listed(self) -> "Listed":
        _ = self.config  # so that damage shows now
        state = self.state()
        summary = self._read("scores.json", Summary) if state.status == "finished" else None
        return Listed(self, state, self.curves(), summary)

    def set_state(self, status: Status, message: str = "") -> None:
        self.save("state.json", State(status=status, since=datetime.now(UTC), message=message))

    def save(self, file_name: str, content: BaseModel | bytes) -> None:
        draft = self.folder / f"{file_name}.{uuid.uuid4().hex}.partial"
        try:
            with draft.open("wb") as file:
                file.write(content if isinstance(content, bytes) else content.model_dump_json().encode())
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self.folder / file_name)
        finally:
            draft.unlink(missing_ok=True)

    def request_stop(self) -> None:
        """The run saves a checkpoint and stops after its current step."""
        if (status := self.state().status) not in ("queued", "running"):
            raise InputError(f"The run {self.name} is {status}, so there is nothing to stop.")
        self.mark_stop()

    def mark_stop(self) -> None:
        """Whatever its state, so that it serves a run that is just about to start."""
        try:
            (self.folder / "stop").touch()
        except OSError as error:
            raise InputError(f"The run {self.name} cannot be told to stop: {reason(error)}.") from error

    def stop_requested(self) -> bool:
        return (self.folder / "stop").exists()

    def clear_stop(self) -> None:
        (self.folder / "stop").unlink(missing_ok=True)

    def hold(self, patience: float = 1) -> BaseFileLock:
        """The acquired lock of the one process that trains this run. The system frees it if that process dies."""
        try:
            lock = _acquire(self.folder / "lock", patience)
        except Timeout:
            raise InputError(f"The run {self.name} is running. Stop it first.") from None
        if {path.name for path in self.folder.glob("*")} <= {"lock", "stop"}:  # taking the lock made the folder anew
            lock.release()
            shutil.rmtree(self.folder, ignore_errors=True)
            raise _Deleted(f"The run {self.name} has been deleted.")
        return lock

    def delete(self) -> None:
        """The folder goes all at once, and that needs no space on the disk."""
        with suppress(_Deleted):
            self.hold().release()
            hidden = self.folder.rename(self.folder.with_name(f".{uuid.uuid4().hex}"))
            if hidden.is_symlink():
                hidden.unlink()
            else:
                shutil.rmtree(hidden)

    def _is_held(self) -> bool:
        try:
            self.hold(_GLANCE).release()
        except (_Deleted, OSError):  # or a copy on a read-only disk, where nothing can be training
            return False
        except InputError:
            return True
        return False

    def _read(self, file_name: str, kind: type[Record], parse: Callable[[bytes], object] = from_json) -> Record:
        try:
            return kind.model_validate(parse((self.folder / file_name).read_bytes()))
        except (OSError, ValueError) as error:
            raise InputError(f"The run {self.name} is damaged: {file_name}: {reason(error)}.") from error


class _Deleted(InputError):
    pass


class _Format(BaseModel):
    format: int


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


@dataclass(frozen=True)
class Listed:
    """A run as it was when it was listed."""

    run: Run
    state: State
    curves: Curves
    summary: Summary | None

    @cached_property
    def test_summary(self) -> Summary | None:
        return self.run.summary("test")


def list_runs(root: Path | None = None) -> tuple[list[Listed], dict[str, str]]:
    """The runs that open, oldest first, and what is wrong with each of the others. Only changed ones are read."""
    listed, damaged = [], {}
    for run in map(Run, _folders(root or runs_folder())):
        try:
            listed.append(_at_rest(run, _stamps(run.folder)) or run.listed())
        except (InputError, OSError) as error:
            if run.folder.exists():  # or else it was deleted meanwhile
                damaged[run.name] = str(error)
    return sorted(_noting_no_worker(listed), key=lambda entry: entry.run.origin.created), damaged


def _stamps(folder: Path) -> frozenset[object]:
    with os.scandir(folder) as files:
        found = {file.name: file.stat() for file in files if file.name.endswith((".json", ".toml", "stop"))}
    return frozenset((name, stat.st_mtime_ns, stat.st_size, stat.st_ino) for name, stat in found.items())


@lru_cache(2048)
def _at_rest(run: Run, stamps: frozenset[object]) -> Listed | None:
    """None if its state can change while its records stay the same, as when its process dies."""
    entry = run.listed()
    return None if entry.state.status in ("running", "interrupted") else entry


def hold_queue(patience: float) -> BaseFileLock:
    """The acquired lock of the queue's one worker. Raises `Timeout` if another has it."""
    return _acquire(home() / "queue.lock", patience)


def _noting_no_worker(listed: list[Listed]) -> list[Listed]:
    queued = [entry.state.since for entry in listed if entry.state.status == "queued"]
    if not queued or abs(datetime.now(UTC) - max(queued)) < _WORKER_START:
        return listed
    try:
        hold_queue(_GLANCE).release()
    except OSError:  # `Timeout` is one
        return listed
    return [
        replace(entry, state=entry.state.model_copy(update={"message": NO_WORKER}))
        if entry.state.status == "queued"
        else entry
        for entry in listed
    ]


def _acquire(path: Path, patience: float) -> BaseFileLock:
    lock = FileLock(path)
    lock.acquire(timeout=patience, poll_interval=0.005)
    return lock


def _folders(root: Path) -> list[Path]:
    return [folder for folder in root.glob("[!.]*") if folder.is_dir()]
