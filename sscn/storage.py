"""Files that appear whole or not at all."""

import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_PATIENCE_SECONDS = 5


@contextmanager
def written_whole(path: Path, overwrite: bool = True) -> Iterator[BinaryIO]:
    """A draft beside `path`, which takes its place once the block has ended well and the bytes are on the disk."""
    draft = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with draft.open("x+b") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if not overwrite:
            path.touch(exist_ok=False)  # it may have appeared meanwhile
        move(draft, path)
    finally:
        with suppress(OSError):
            draft.unlink()


def remove_drafts(folder: Path) -> None:
    """Those of a process that was killed. The caller holds the folder's lock."""
    for draft in folder.glob("*.partial"):
        draft.unlink(missing_ok=True)


def move(source: Path, target: Path) -> None:
    """Windows refuses while anyone reads either, as a page does a run's curves every second. So it waits for them."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(0.02)
    source.replace(target)
