"""A checkpoint is one safetensors file: the weights, with the model's card as JSON in its header."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import safetensors.torch
from pydantic import ValidationError
from torch import Tensor, nn

from sscn.errors import InputError
from sscn.inference.card import Card
from sscn.inference.networks import build_network

FORMAT = 1
_TRAINING = "training."  # tensors that only resuming needs


class Checkpoint(NamedTuple):
    card: Card
    network: nn.Module
    training_state: dict[str, Tensor]


def encode(card: Card, network: nn.Module, training_state: Mapping[str, Tensor] | None = None) -> bytes:
    tensors = network.state_dict() | {_TRAINING + name: value for name, value in (training_state or {}).items()}
    tensors = {name: value.contiguous().cpu() for name, value in tensors.items()}
    return safetensors.torch.save(tensors, {"sscn_format": str(FORMAT), "card": card.model_dump_json()})


def read_checkpoint(path: Path) -> Checkpoint:
    try:
        with safetensors.safe_open(path, "pt") as file:
            header = file.metadata() or {}
            if "sscn_format" not in header:
                raise InputError(f"{path} is a safetensors file, but not an sscn checkpoint.")
            if header["sscn_format"] != str(FORMAT):
                raise InputError(f"{path} has checkpoint format {header['sscn_format']}. Upgrade sscn to open it.")
            card = Card.model_validate_json(header.get("card", ""))
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (OSError, safetensors.SafetensorError, ValidationError) as error:
        raise InputError(f"{path} is not a readable sscn checkpoint: {error}") from error
    state = {name.removeprefix(_TRAINING): tensors.pop(name) for name in list(tensors) if name.startswith(_TRAINING)}
    network = build_network(card, seed=0)
    try:
        network.load_state_dict(tensors)
    except RuntimeError as error:
        raise InputError(f"The weights in {path} do not fit the network that it describes: {error}") from error
    return Checkpoint(card, network, state)
