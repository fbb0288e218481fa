"""The widgets that state an experiment."""

import json
import shlex
from typing import Any, get_args

import streamlit as st

from sscn.data.dataset import Dataset
from sscn.errors import InputError
from sscn.experiments.config import Config, fitted_widths, load_config, parse_settings, preset_titles
from sscn.inference.card import Family

_FAMILIES = {
    "shapes": [family for family in get_args(Family) if family != "dense-2d"],
    "frames": ["ssc-fcn", "ssc-unet", "ssc-c3", "dense-2d"],
}


def experiment_form(dataset: Dataset) -> tuple[Config, str]:
    """The experiment, and the command that trains the same one."""
    titles = preset_titles()
    configs = {name: load_config(name) for name in titles}
    suited = [name for name in titles if configs[name].suits(dataset)]
    suited.sort(key=lambda name: (configs[name].dataset != dataset.name, "quick" not in name))
    preset = st.selectbox("Preset", suited, format_func=lambda name: f"{name}: {titles[name]}")
    base, row = configs[preset], st.container(horizontal=True)
    families = [name for name in _FAMILIES[dataset.kind] if name != "dense-2d" or base.input.layout != "metric"]

    family = row.selectbox("Family", families, families.index(base.model.family), key=f"family {preset}")
    suggested = ", ".join(map(str, fitted_widths(family, base.model.widths)))
    widths = row.text_input("Widths", suggested, key=f"widths {preset} {suggested}", help="The planes of each scale.")
    chosen: dict[str, Any] = {"dataset": dataset.name, "model.family": family, "model.widths": _numbers(widths)}
    if dataset.kind == "shapes":
        protocols = ["aligned", "rotated"]
        chosen["protocol"] = row.selectbox(
            "Protocol", protocols, protocols.index(base.protocol), key=f"protocol {preset}"
        )
        chosen["input.scale"] = row.number_input(
            "Scale S", 8, 128, base.input.scale, 8, key=f"scale {preset}", help="A shape's diameter in voxels."
        )
    chosen["training.epochs"] = row.number_input(
        "Epochs", 0.01, 10_000.0, float(base.training.epochs), 1.0, "%g", key=f"epochs {preset}"
    )
    with st.expander("More settings"):
        chosen |= parse_settings(
            st.text_area("Any others, as TOML", placeholder="model.residual = true"), "More settings"
        )
        config = load_config(preset, chosen)
        st.code(config.to_toml(), "toml", height=240)
    stated = base.settings()
    changes = {key: value for key, value in chosen.items() if stated[key] != value}
    changes = changes if load_config(preset, changes) == config else chosen  # some defaults follow other settings
    options = [word for key, value in changes.items() for word in ("--set", f"{key}={_as_option(value)}")]
    return config, shlex.join(["sscn", "train", preset, *options])


def _numbers(text: str) -> list[int]:
    try:
        return [int(word) for word in text.replace(",", " ").split()]
    except ValueError:
        raise InputError(f"Widths are whole numbers, as in 16, 32, 48, not {text!r}.") from None


def _as_option(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(map(_as_option, value))
    return value if isinstance(value, str) else json.dumps(value)
