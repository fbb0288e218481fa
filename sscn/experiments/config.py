"""One experiment, as one validated TOML file."""

import difflib
import hashlib
import math
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self

import tomli_w
from pydantic import Field, ValidationError, model_validator

from sscn.data.catalog import open_dataset
from sscn.data.dataset import Dataset
from sscn.errors import InputError
from sscn.experiments.defaults import USUAL_PROTOCOL, defaults_for, layouts_of
from sscn.home import runs_folder, shipped_folder
from sscn.inference.card import MAX_VIEWS, Architecture, Card, Input, Protocol, Settings
from sscn.inference.locate import find_checkpoint
from sscn.inference.views import Augmentation

PRESETS = Path(__file__).with_name("presets")
_MAX_FILE_BYTES = 100_000
_MAX_SIZE = 4_000_000  # over 100 million weights, ten times FCN B
_FOR_ONE_KIND = (
    ("training.pixel_stride", 1, "frames"),
    ("augmentation.crop", 0, "frames"),
    ("training.window", 0, "scans"),
)


class Training(Settings):
    epochs: float = Field(10, gt=0, le=10_000)
    batch_size: int = Field(16, ge=1, le=4096)
    optimizer: Literal["muon", "adamw", "sgd"] = "muon"
    """SGD has Nesterov momentum 0.9."""
    learning_rate: float = Field(0.02, gt=0)
    weight_decay: float = Field(0.01, ge=0)
    schedule: Literal["linear", "exponential"] = "linear"
    """Linear: up over the first twentieth of the steps, then down to zero. Exponential: by `decay` each epoch."""
    decay: float = Field(0.04, ge=0)
    category_weight: float = Field(0.1, ge=0, le=1)
    """The weight in the loss of telling a shape's category, beside 1 for telling its parts. The paper's is 1."""
    pixel_stride: int = Field(1, ge=1, le=16)
    """Train on every n-th row and column of a frame. Where voxels hold many pixels, that loses little."""
    window: int = Field(0, ge=0, le=100_000)
    """Train on a random upright column of each scan, this many voxels wide; 0 is the whole scan."""
    start_from: str = ""
    """A shipped model, a run or a checkpoint to fine-tune."""

    def steps(self, samples: int) -> int:
        return math.ceil(self.epochs * samples / self.batch_size)


class Config(Settings):
    """A stored run takes the default for a setting that was added after it. So a new setting's default here is the
    old behaviour, and a better one goes in defaults.py."""

    dataset: str
    protocol: Protocol
    seed: int = Field(0, ge=0, lt=2**32)
    views: int = Field(1, ge=1, le=MAX_VIEWS)
    """For the final score, and the default in prediction."""
    model: Architecture = Architecture()
    input: Input = Input()
    augmentation: Augmentation = Augmentation()
    training: Training = Training()

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if self.input.layout not in (layouts := layouts_of(self.protocol)):
            raise ValueError(f"the {self.protocol} protocol needs input.layout {' or '.join(layouts)}")
        needed = {"dense-3d": "sphere", "multiview-2d": "sphere", "dense-2d": "flat"}.get(self.model.family)
        if needed not in (None, self.input.layout):
            raise ValueError(f"{self.model.family} needs input.layout {needed}, which is not this experiment's")
        if self.model.family == "dense-2d" and "normals" in self.input.features:
            raise ValueError("dense-2d has no 3D neighbourhoods from which to estimate normals")
        unused = "voxel_size" if self.input.layout == "sphere" else "scale"
        if getattr(self.input, unused) != getattr(Input(), unused):
            raise ValueError(f"input.{unused} has no effect on the {self.input.layout} layout")
        if self.input.level and (self.input.layout, self.protocol) != ("metric", "nyuv2"):
            raise ValueError("input.level needs the nyuv2 protocol and input.layout metric")
        if (self.input.ground or self.training.window) and self.input.layout != "metric":
            raise ValueError("input.ground and training.window need input.layout metric")
        if len(set(self.input.features)) < len(self.input.features):
            raise ValueError("input.features names a feature twice")
        if sum(width**2 for width in self.model.widths) * self.model.blocks > _MAX_SIZE:
            raise ValueError(f"model.widths squared and summed, times model.blocks, is past the limit of {_MAX_SIZE:,}")
        return self

    def suits(self, dataset: Dataset) -> bool:
        """Whether the protocol applies to this kind of data."""
        return self.protocol == "custom" or dataset.kind == ("frames" if self.protocol == "nyuv2" else "shapes")

    def card(self, dataset: Dataset) -> Card:
        if not self.suits(dataset):
            raise InputError(
                f"The {self.protocol} protocol does not apply to {dataset.name}, which holds {dataset.kind}."
                + (" Use the preset quick-scans, or --set protocol=custom." if dataset.survey else "")
            )
        for key, unset, kind in _FOR_ONE_KIND:
            if self.settings()[key] != unset and dataset.kind != kind:
                raise InputError(f"{key} applies to {kind}, and {dataset.name} holds {dataset.kind}.")
        shared = {name: getattr(self, name) for name in ("dataset", "protocol", "model", "input", "views")}
        if survey := dataset.survey:
            if "color" in self.input.features and not survey.colors:
                raise InputError(f"input.features has color, and the scans of {dataset.name} have none.")
            shared |= {"up": survey.up, "units": survey.units}
        return Card(**shared, generated=dataset.generated, taxonomy=dataset.taxonomy)

    def settings(self) -> dict[str, Any]:
        """Every setting, under dotted keys."""
        return _flat(self.model_dump(mode="json"))

    def to_toml(self) -> str:
        """With every default spelled out, so that it means the same in later releases."""
        return tomli_w.dumps(self.model_dump())

    def digest(self) -> str:
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:6]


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
    if not path.is_file() and source in [folder.name for folder in shipped_folder().glob("*")]:
        path = shipped_folder() / source / "config.toml"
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
        return _flat(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{origin} is not valid TOML: {error}") from error


def fitted_widths(family: str, widths: Sequence[int]) -> list[int]:
    """Widths per scale, for the two families that have no scales: C3 takes the first, shape context the last twice."""
    return list({"ssc-c3": widths[:1], "shape-context": [*widths[-1:]] * 2}.get(family, widths))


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
        problem = error.errors()[0]
        key, message = ".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, ")
        found = "" if isinstance(problem["input"], dict) else f" (found {problem['input']!r})"
        raise InputError(f"{origin}: {key + ': ' if key else ''}{message}{found}.") from error


def _parent(model: str) -> tuple[str, Card]:
    """The model to start from, by a name or a path that the queue's process finds too, and its card."""
    from sscn.inference.checkpoint import read_checkpoint  # with torch, which other configs do not need

    path = find_checkpoint(model)
    is_name = path.parent in (shipped_folder() / model, runs_folder() / model)
    return model if is_name else str(path.absolute()), read_checkpoint(path).card


def _flat(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in table.items():
        flat |= _flat(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return flat
