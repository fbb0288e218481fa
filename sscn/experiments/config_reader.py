"""From a TOML file, a preset or some settings to a whole config."""

import difflib
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from sscn.data.catalog import open_dataset
from sscn.errors import InputError, reason
from sscn.experiments.config import Config, dotted
from sscn.experiments.defaults import USUAL_PROTOCOL, defaults_for
from sscn.home import runs_folder, shipped_folder
from sscn.inference.card import Card
from sscn.inference.locate import find_checkpoint, shipped_model

PRESETS = Path(__file__).with_name("presets")
_MAX_FILE_BYTES = 100_000


def preset_names() -> list[str]:
    return sorted(path.stem for path in PRESETS.glob("*.toml"))


def preset_titles() -> dict[str, str]:
    """What each preset is, from the comment on its first line."""
    texts = {name: (PRESETS / f"{name}.toml").read_text(encoding="utf-8") for name in preset_names()}
    return {name: text.splitlines()[0].removeprefix("# ") for name, text in texts.items()}


def load_config(source: str | Path, overrides: Mapping[str, Any] | None = None) -> Config:
    """From a file, or the name of a preset or a shipped model. `overrides` has dotted keys, such as `model.widths`."""
    settings, overrides = read_settings(source), dict(overrides or {})
    if overrides.get("training.start_from") and source in preset_names():  # that model's network, not the preset's
        settings = {key: value for key, value in settings.items() if not key.startswith(("model.", "input."))}
    return make_config(settings | overrides, str(source))


def read_settings(source: str | Path) -> dict[str, Any]:
    """What a preset, file or shipped model states, under dotted keys."""
    path = PRESETS / f"{source}.toml" if source in preset_names() else Path(source).expanduser()
    if not path.is_file() and (shipped := shipped_model(source)):
        path = shipped / "config.toml"
    if not path.is_file():
        raise InputError(f"{source} is neither a file, a shipped model nor a preset ({', '.join(preset_names())}).")
    try:
        if path.stat().st_size > _MAX_FILE_BYTES:
            raise InputError(f"{path} is no config: it is over {_MAX_FILE_BYTES:,} bytes long.")
        settings = parse_settings(path.read_text(encoding="utf-8-sig"), str(path))
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not readable as UTF-8 text: {error}") from error
    if not settings:
        raise InputError(f"{path} states no settings.")
    return settings


def parse_settings(text: str, origin: str) -> dict[str, Any]:
    try:
        return dotted(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{origin} is not valid TOML: {error}") from error


def make_config(settings: Mapping[str, Any], origin: str = "the config") -> Config:
    """From dotted keys. What they leave out has the defaults that suit the rest."""
    known = Config(dataset="", protocol="aligned").settings()
    for key, value in settings.items():
        if key in known and isinstance(value, bool) and not isinstance(known[key], bool):
            raise InputError(f"{origin}: {key} cannot be true or false.")
        if key not in known:
            same_end = [name for name in known if name.rpartition(".")[2] == key.rpartition(".")[2]]
            guesses = same_end or difflib.get_close_matches(key, known, 1)
            raise InputError(f"{origin}: unknown key {key!r}." + (f" Did you mean {guesses[0]!r}?" if guesses else ""))
    dataset = str(settings.get("dataset", "shapenet")).strip().casefold()
    protocol = settings["protocol"] if "protocol" in settings else USUAL_PROTOCOL[open_dataset(dataset).kind]
    stated, parent = {**settings, "dataset": dataset, "protocol": protocol}, None
    if stated.get("training.start_from"):
        stated["training.start_from"], parent = _parent(str(stated["training.start_from"]))
    nested: dict[str, Any] = {}
    for key, value in (defaults_for(stated, parent) | stated).items():
        table, _, name = key.rpartition(".")
        (nested.setdefault(table, {}) if table else nested)[name] = value
    try:
        return Config.model_validate(nested)
    except ValidationError as error:
        given = error.errors()[0]["input"]
        found = "" if isinstance(given, dict) else f" (found {given!r})"
        raise InputError(f"{origin}: {reason(error)}{found}.") from error


def _parent(model: str) -> tuple[str, Card]:
    """The model to start from, by a name or a path that the queue's process finds too, and its card."""
    from sscn.inference.checkpoint import read_checkpoint  # with torch, which other configs do not need

    path = find_checkpoint(model)
    is_name = path.parent in (shipped_folder() / model, runs_folder() / model)
    return model if is_name else str(path.absolute()), read_checkpoint(path).card
