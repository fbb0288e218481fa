"""The run store: names, damage and races."""

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from sscn.errors import InputError
from sscn.experiments import runs
from sscn.experiments.describe import count_text, status_text
from sscn.experiments.records import Curves
from sscn.experiments.runs import create_run, list_runs, open_run
from tests.experiments.tiny import STORED, tiny

FINISHED = STORED / "format-1-finished"


def names():
    listed, damaged = list_runs()
    return [entry.run.name for entry in listed], damaged


def test_runs_are_listed_oldest_first_with_their_origin():
    for name in ("b", "007", "1e3", "true"):
        create_run(tiny(), name)
    assert names() == (["b", "007", "1e3", "true"], {})
    run = open_run("007")
    assert run.config == tiny() and run.origin.steps == 6 and {"python", "torch", "sscn"} <= set(run.origin.versions)


@pytest.mark.parametrize(
    "name", ["", ".", "..", "../out", "a/b", "a\\b", ".hidden", "-x", "a b", "a\n", "x" * 101, "*"]
)
def test_a_name_cannot_leave_the_runs_folder(name, tmp_path):
    create_run(tiny(), "a")
    before = set(tmp_path.rglob("*"))
    with pytest.raises(InputError, match="letters and digits"):
        create_run(tiny(), name)
    with pytest.raises(InputError, match="no run named"):
        open_run(name)
    assert set(tmp_path.rglob("*")) == before


def test_names_in_use_are_refused_or_passed_over(tmp_path, monkeypatch):
    first = create_run(tiny())
    with pytest.raises(InputError, match="already"):
        create_run(tiny(), first.name)
    (tmp_path / "shipped" / f"{first.name}-2").mkdir(parents=True)
    monkeypatch.setattr(runs, "shipped_folder", lambda: tmp_path / "shipped")
    assert create_run(tiny()).name == f"{first.name}-3"


@pytest.mark.parametrize("content", [None, b"", b"\xff\x00 garbage", b"[]", b"seed = 1"])
@pytest.mark.parametrize("file_name", ["run.json", "config.toml", "state.json", "curves.json", "scores.json"])
def test_a_damaged_run_is_named_hides_no_other_and_can_be_deleted(file_name, content, sscn_home):
    create_run(tiny(), "good")
    file = shutil.copytree(FINISHED, sscn_home / "runs" / "bad") / file_name
    file.unlink() if content is None else file.write_bytes(content)
    listed, damaged = names()
    assert listed == ["good"] and f"bad is damaged: {file_name}" in damaged["bad"] and "\n" not in damaged["bad"]
    open_run("bad").delete()
    assert [path.name for path in (sscn_home / "runs").iterdir()] == ["good"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [('"format":1', '"format":2', "Upgrade sscn"), ('"steps":6', '"steps":0', "steps"), ('Z"', '"', "timezone")],
)
def test_a_newer_format_and_impossible_values(old, new, message, sscn_home):
    create_run(tiny(), "good")
    file = create_run(tiny(), "odd").folder / "run.json"
    file.write_text(file.read_text().replace(old, new))
    assert names()[0] == ["good"] and message in names()[1]["odd"]
    with pytest.raises(InputError, match=message):
        _ = open_run("odd").config


def test_deleting_an_empty_folder_or_a_link_to_a_run(sscn_home, tmp_path):
    (sscn_home / "runs" / "empty").mkdir(parents=True)
    (sscn_home / "runs" / "link").symlink_to(shutil.copytree(FINISHED, tmp_path / "elsewhere"))
    open_run("empty").delete()
    open_run("link").delete()
    assert not list((sscn_home / "runs").iterdir()) and (tmp_path / "elsewhere" / "run.json").exists()


def test_running_means_that_a_process_holds_it():
    run = create_run(tiny(), status="running")
    lock = run.hold()
    assert run.state().status == "running"
    with pytest.raises(InputError, match="Stop it first"):
        run.delete()
    lock.release()
    assert run.state().status == "interrupted"
    with pytest.raises(InputError, match="nothing to stop"):
        run.request_stop()


def test_a_deleted_run_stays_deleted():
    run = create_run(tiny())
    run.delete()
    run.delete()
    for action in (run.hold, run.state, run.request_stop):
        with pytest.raises(InputError):
            action()
    assert names() == ([], {})


def test_runs_made_at_once_get_their_own_names():
    config = tiny()
    with ThreadPoolExecutor(8) as pool:
        made = list(pool.map(lambda _: create_run(config).name, range(24)))
    assert sorted(names()[0]) == sorted(made) and len(set(made)) == 24


def test_threads_can_save_the_same_file():
    run = create_run(tiny())
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda size: run.set_state("stopped", "x" * size), range(100)))
    assert run.state().status == "stopped"


def test_deleting_beside_readers_leaves_nothing(sscn_home):
    done = threading.Event()

    def read():
        while not done.is_set():
            for entry in list_runs()[0]:
                with suppress(InputError):
                    entry.run.request_stop()

    with ThreadPoolExecutor(2) as pool:
        readers = [pool.submit(read) for _ in range(2)]
        try:
            for number in range(40):
                create_run(tiny(), f"run-{number}", ("running", "queued")[number % 2]).delete()
        finally:
            done.set()
    assert [reader.result() for reader in readers] == [None, None]
    assert not list((sscn_home / "runs").iterdir())


def test_progress_in_words():
    run = create_run(tiny(), status="running")
    lock, texts = run.hold(), []
    for step in (0, 2, 6, 3):
        run.save("curves.json", Curves(step=step, seconds=50))
        texts.append(status_text(run.listed()))
    lock.release()
    assert texts[:3] == ["starting", "running, 33%, 01:40 left", "scoring"]
    assert status_text(run.listed()) == "interrupted at 50%"
    assert list(map(count_text, (12, 999_400, 999_600, 2.5e9))) == ["12", "999 k", "1 M", "2.5 G"]
