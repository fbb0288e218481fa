"""Options that name an experiment and change its settings."""

import tomllib
from typing import Annotated, Any

import typer

from sscn.errors import InputError

ConfigSource = Annotated[
    str, typer.Argument(metavar="CONFIG", help="A TOML file, a preset (`sscn presets`) or a model (`sscn models`).")
]
Overrides = Annotated[
    list[str] | None,
    typer.Option("--set", "-s", metavar="KEY=VALUE", help="Change a setting, as in model.widths=8,16. Repeatable."),
]

_LISTS = ("model.widths", "input.features")


def parse_overrides(assignments: list[str] | None) -> dict[str, Any]:
    overrides = {}
    for assignment in assignments or []:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes KEY=VALUE, not {assignment!r}.")
        overrides[key.strip()] = parse_value(key.strip(), text)
    return overrides


def parse_value(key: str, text: str) -> Any:
    """A TOML value. Strings need no quotes, and lists no brackets."""
    if key in _LISTS:
        return [parse_value("", item) for item in text.strip(" []").split(",")]
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text.strip()
