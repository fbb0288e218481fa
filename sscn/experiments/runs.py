"""The run store: one folder per run. Every file is replaced whole, so a reader never sees half of one."""

import os
import platform
import re
import shutil
import tempfile
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import TypeVar

from filelock import BaseFileLock, FileLock, Timeout
from pydantic import BaseModel, ValidationError

from sscn.analysis.scores import headline_name
from sscn.data.catalog import open_dataset
from sscn.errors import InputError
from sscn.experiments.config import Config, load_config
from sscn.experiments.records import FORMAT, Curves, Evaluation, Origin, State, Status, Summary
from sscn.home import runs_folder, shipped_folder
from sscn.inference.locate import CHECKPOINT

Record = TypeVar("Record", bound=BaseModel)

RESUMABLE: tuple[Status, ...] = ("stopped", "interrupted", "failed")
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
        if not (self.folder / "config.toml").is_file():
            raise InputError(f"The run {self.name} is damaged: config.toml is missing.")
        return load_config(self.folder / "config.toml")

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

    def summary(self) -> Summary | None:
        """The final score on the validation split."""
        return self._read("scores.json", Summary) if (self.folder / "scores.json").exists() else None

    def evaluation(self) -> Evaluation:
        return self._read("scores.json", Evaluation)

    def listed(self) -> "Listed":
        _ = self.origin, self.config  # so that damage shows now
        return Listed(self, self.state(), self.curves(), self.summary())

    def set_state(self, status: Status, message: str = "") -> None:
        self.save("state.json", State(status=status, since=datetime.now(UTC), message=message))

    def save(self, file_name: str, content: BaseModel | bytes) -> None:
        draft = self.folder / f"{file_name}.{os.getpid()}.partial"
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
        (self.folder / "stop").touch()

    def stop_requested(self) -> bool:
        return (self.folder / "stop").exists()

    def clear_stop(self) -> None:
        (self.folder / "stop").unlink(missing_ok=True)

    def hold(self, patience: float = 1) -> BaseFileLock:
        """The acquired lock of the one process that trains this run. The system frees it if that process dies."""
        lock = FileLock(self.folder / "lock")
        try:
            lock.acquire(timeout=patience)
        except Timeout:
            raise InputError(f"The run {self.name} is running. Stop it first.") from None
        return lock

    def delete(self) -> None:
        lock = self.hold()
        try:
            (self.folder / "run.json").unlink(missing_ok=True)  # no job starts on it from here on
        finally:
            lock.release()
        shutil.rmtree(self.folder)

    def _is_held(self) -> bool:
        try:
            self.hold(patience=0.05).release()  # another reader holds it only for an instant
        except InputError:
            return True
        except OSError:  # a copy on a read-only or full disk, where nothing can be training
            pass
        return False

    def _read(self, file_name: str, kind: type[Record]) -> Record:
        try:
            return kind.model_validate_json((self.folder / file_name).read_bytes())
        except (OSError, ValidationError) as error:
            reason = error.strerror if isinstance(error, OSError) else error.errors()[0]["msg"]
            raise InputError(f"The run {self.name} is damaged: {file_name}: {reason}.") from error


class _Format(BaseModel):
    format: int


def create_run(config: Config, name: str | None = None, status: Status = "stopped") -> Run:
    """The folder appears whole or not at all. Without a name, the run is named after its config."""
    dataset = open_dataset(config.dataset)
    config.card(dataset)
    if name is None:
        stem = f"{config.model.family}-{config.protocol}-{config.digest()}"
        names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
        name = next(name for name in names if not (runs_folder() / name).exists())
    if not _NAME.fullmatch(name):
        raise InputError(f"A run's name has up to 100 letters and digits, with . - or _ between them, unlike {name!r}.")
    if (runs_folder() / name).exists() or (shipped_folder() / name).exists():
        raise InputError(f"There is a run or a shipped model named {name} already.")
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
    runs_folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=runs_folder()) as hidden:
        draft = Run(Path(hidden) / name)
        draft.folder.mkdir()
        draft.save("run.json", origin)
        draft.save("config.toml", config.to_toml().encode())
        draft.save("curves.json", Curves())
        draft.set_state(status)
        return Run(draft.folder.rename(runs_folder() / name))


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


def list_runs(root: Path | None = None) -> tuple[list[Listed], dict[str, str]]:
    """The runs that open, oldest first, and what is wrong with each of the others."""
    listed, damaged = [], {}
    for run in map(Run, _folders(root or runs_folder())):
        try:
            listed.append(run.listed())
        except InputError as error:
            damaged[run.name] = str(error)
    return sorted(listed, key=lambda entry: entry.run.origin.created), damaged


def _folders(root: Path) -> list[Path]:
    return [folder for folder in root.glob("[!.]*") if folder.is_dir()]
