from pathlib import Path

import pytest

from sscn import storage
from sscn.storage import written_whole


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), written_whole(tmp_path / "a") as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"a": b"old"}


def test_a_file_that_appears_meanwhile_is_not_overwritten_unasked(tmp_path):
    with pytest.raises(FileExistsError), written_whole(tmp_path / "a", overwrite=False):
        (tmp_path / "a").write_bytes(b"theirs")
    assert contents(tmp_path) == {"a": b"theirs"}


def test_it_waits_for_a_reader_as_windows_needs_but_not_for_ever(tmp_path, monkeypatch):
    replace, readers = Path.replace, ["a page", "another page"]

    def as_on_windows(source, target):
        if readers and readers.pop():
            raise PermissionError
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with written_whole(tmp_path / "a") as file:
        file.write(b"first")
    readers.append("one that stays")
    monkeypatch.setattr(storage, "_PATIENCE_SECONDS", 0)
    with pytest.raises(PermissionError), written_whole(tmp_path / "a") as file:
        file.write(b"second")
    assert contents(tmp_path) == {"a": b"first"}
