"""An experiment in the making: a preset, and the settings that differ from it."""

import json
import shlex
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, get_args

from sscn.data.dataset import Dataset
from sscn.errors import InputError
from sscn.experiments.config import Config, fitted_widths
from sscn.experiments.config_reader import load_config, preset_titles, read_settings
from sscn.inference.card import Family

_FOLLOW_THE_FAMILY = ("model.widths", "model.blocks", "model.residual", "model.body")


@dataclass(frozen=True)
class Draft:
    preset: str
    dataset: str
    changes: Mapping[str, Any] = field(default_factory=dict)
    """Under dotted keys."""

    @cached_property
    def config(self) -> Config:
        return load_config(self.preset, {**self.changes, "dataset": self.dataset})

    @property
    def is_on_presets_data(self) -> bool:
        return read_settings(self.preset).get("dataset") == self.dataset

    def changed(self, changes: Mapping[str, Any]) -> "Draft":
        """It keeps no change that has no effect. Raises `InputError` if the result is not valid."""
        draft = Draft(self.preset, self.dataset, {**self.changes, **changes})
        plain = Draft(self.preset, self.dataset).config.settings()
        kept = {key: value for key, value in draft.changes.items() if plain.get(key) != value}
        shorter = Draft(self.preset, self.dataset, kept)
        return shorter if draft.config == shorter.config else draft  # some defaults follow other settings

    def of_family(self, family: str) -> "Draft":
        """The same network, as far as that family allows."""
        model, base = self.config.model, Draft(self.preset, self.dataset).config.model
        had_scales = model.family not in ("ssc-c3", "shape-context")
        widths = model.widths if had_scales else base.widths if len(base.widths) > 2 else (16, 32, 48, 64)
        kept = {key: value for key, value in self.changes.items() if key not in _FOLLOW_THE_FAMILY}
        return Draft(self.preset, self.dataset, kept).changed(
            {
                "model.family": family,
                "model.widths": fitted_widths(family, widths),
                "model.blocks": model.blocks,
                "model.residual": model.residual and family not in ("sc-fcn", "shape-context"),
                "model.body": "fcn",
            }
        )

    def families(self) -> list[str]:
        """Those that it can be changed to."""
        possible = []
        for family in get_args(Family):
            with suppress(InputError):
                self.of_family(family)
                possible.append(family)
        return possible

    def assignments(self) -> list[str]:
        """The changes as lines of TOML."""
        return [f"{key}={json.dumps(value, separators=(',', ':'))}" for key, value in self.changes.items()]

    def command(self) -> str:
        changes = ({} if self.is_on_presets_data else {"dataset": self.dataset}) | dict(self.changes)
        options = [word for key, value in changes.items() for word in ("--set", f"{key}={_as_option(value)}")]
        return shlex.join(["sscn", "train", self.preset, *options])


def presets_for(dataset: Dataset) -> dict[str, str]:
    """Those that suit the data set, with their titles: its own first, and the quick one first of those."""
    titles, suited = preset_titles(), {}
    for preset in titles:
        with suppress(InputError):
            (draft := Draft(preset, dataset.name)).config.card(dataset)
            suited[preset] = (not draft.is_on_presets_data, "quick" not in preset)
    return {preset: titles[preset] for preset in sorted(suited, key=suited.__getitem__)}


def _as_option(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(map(_as_option, value))
    return value if isinstance(value, str) else json.dumps(value)
