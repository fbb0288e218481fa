import json

from typer.testing import CliRunner

from sscn.cli.data import app
from sscn.errors import InputError


def run(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments])


def test_add_reports_the_splits_and_prints_paths_as_they_are(shapenet, tmp_path, monkeypatch):
    home = tmp_path / "[bold]:smile:"
    monkeypatch.setenv("SSCN_HOME", str(home))
    result = run("add", "shapenet", shapenet)
    assert result.exit_code == 0
    assert f"{home / 'data' / 'shapenet'}: 2* train, 1* val, 1* test" in result.stdout
    assert "only a part of the official split" in result.stdout


def test_a_terminal_sees_a_progress_bar(shapenet, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    bar = run("add", "shapenet", shapenet).stderr
    assert "4/4" in bar and "left" in bar


def test_list_shows_what_is_ready_and_how_to_add_the_rest(nyuv2):
    run("add", "nyuv2", nyuv2)
    text = run("list").stdout
    assert "NYU Depth v2" in text and "Generated rooms" in text and "sscn data add shapenet PATH" in text
    listed = json.loads(run("list", "--json").stdout)
    assert {entry["name"]: entry["generated"] for entry in listed} == {
        "nyuv2": False,
        "generated-shapes": True,
        "generated-rooms": True,
    }
    assert listed[0]["splits"]["val"] == {"samples": 1, "complete": False}


def test_bad_input_is_an_input_error(tmp_path):
    assert isinstance(run("add", "nyuv2", tmp_path).exception, InputError)
