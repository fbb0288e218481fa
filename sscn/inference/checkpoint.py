"""A checkpoint is one safetensors file: the weights, with the model's card as JSON in its header."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import safetensors.torch
import torch
from pydantic import ValidationError
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from sscn.errors import InputError, reason
from sscn.inference.card import Card
from sscn.inference.locate import CHECKPOINT, shipped_model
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
    return safetensors.torch.save(tensors, _header(card))


def encode_borrowed(card: Card, shipped_model: str) -> bytes:
    """A checkpoint with a card of its own, and a shipped model's weights."""
    return safetensors.torch.save({}, _header(card) | {"weights_of": shipped_model})


def _header(card: Card) -> dict[str, str]:
    return {"sscn_format": str(FORMAT), "card": card.model_dump_json()}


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
        if "weights_of" in header and (lender := shipped_model(header["weights_of"])):
            tensors = safetensors.torch.load_file(lender / CHECKPOINT)
    except safetensors.SafetensorError as error:
        raise InputError(f"{path} is not a whole safetensors file, and sscn opens no other kind ({error}).") from error
    except (OSError, ValidationError) as error:
        raise InputError(f"{path} is not a readable sscn checkpoint: {reason(error)}.") from error
    state = {name.removeprefix(_TRAINING): tensors.pop(name) for name in list(tensors) if name.startswith(_TRAINING)}
    try:
        with _Allowance(2 * sum(tensor.numel() for tensor in tensors.values())):
            network = build_network(card, seed=0)
        network.load_state_dict(tensors)
    except (RuntimeError, InputError) as error:
        raise InputError(f"The weights in {path} do not fit the network that it describes.") from error
    if not is_finite(network):
        raise InputError(f"{path} is damaged: some of its weights are not finite.")
    return Checkpoint(card, network, state)


def is_finite(network: nn.Module) -> bool:
    return all(value.isfinite().all() for value in network.state_dict().values())


class _Allowance(TorchFunctionMode):
    """Keeps a small file from describing a network that fills the memory.

    Building it on the meta device first would do too, but that imports torch's compiler, which takes over a second.
    """

    def __init__(self, numbers: int) -> None:
        super().__init__()
        self._left = numbers

    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func in (torch.empty, torch.randn):
            self._left -= torch.empty(*args, device="meta").numel()
            if self._left < 0:
                raise RuntimeError("The network is larger than its weights.")
        return func(*args, **(kwargs or {}))
