"""One run's folder. Every file is replaced whole, so a reader never sees half of one."""

import shutil
import tomllib
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from filelock import BaseFileLock, FileLock, Timeout
from pydantic import BaseModel
from pydantic_core import from_json

from sscn.errors import InputError, reason
from sscn.experiments.config import Config
from sscn.experiments.records import FORMAT, Curves, Evaluation, Origin, State, Status, Summary
from sscn.inference.locate import CHECKPOINT
from sscn.storage import move, written_whole

Record = TypeVar("Record", bound=BaseModel)

ACTIVE: tuple[Status, ...] = ("queued", "running")
RESUMABLE: tuple[Status, ...] = ("stopped", "interrupted", "failed")
SCORE_FILES = {"val": "scores.json", "test": "test-scores.json"}
GLANCE = 0.05  # seconds; another reader holds a lock only for an instant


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
        with written_whole(self.folder / file_name) as file:
            file.write(content if isinstance(content, bytes) else content.model_dump_json().encode())

    def request_stop(self) -> None:
        """The run saves a checkpoint and stops after its current step."""
        if (status := self.state().status) not in ACTIVE:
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
            lock = acquire(self.folder / "lock", patience)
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
            move(self.folder, hidden := self.folder.with_name(f".{uuid.uuid4().hex}"))
            if hidden.is_symlink():
                hidden.unlink()
            else:
                shutil.rmtree(hidden)

    def _is_held(self) -> bool:
        try:
            self.hold(GLANCE).release()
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


class _Deleted(InputError):
    pass


class _Format(BaseModel):
    format: int


def acquire(path: Path, patience: float) -> BaseFileLock:
    lock = FileLock(path)
    lock.acquire(timeout=patience, poll_interval=0.005)
    return lock
