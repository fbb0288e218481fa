"""What a network costs on real samples, before or after training."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sscn.analysis.cost import count_cost
from sscn.analysis.meter import Cost, parameter_count
from sscn.data.catalog import open_dataset
from sscn.data.dataset import Split
from sscn.errors import InputError
from sscn.experiments.config_reader import load_config, preset_names
from sscn.inference.card import Card
from sscn.inference.checkpoint import read_checkpoint
from sscn.inference.locate import find_checkpoint
from sscn.inference.networks import build_network
from sscn.inference.preprocessing import first_view, prepare


def card_of(source: str, overrides: Mapping[str, Any]) -> Card:
    """From a preset, a TOML file, or a trained model."""
    if source in preset_names() or source.lower().endswith(".toml"):
        config = load_config(source, overrides)
        return config.card(open_dataset(config.dataset))
    card = read_checkpoint(find_checkpoint(source)).card
    if overrides:
        raise InputError(f"{source} is a trained model, whose settings cannot be changed. Give its config.toml.")
    return card


def mean_cost(card: Card, samples: Split) -> tuple[Cost, int]:
    """The cost of one view of a sample, per layer and rounded, as fvcore counts it; and the number of parameters."""
    network = build_network(card, seed=0)
    costs = [count_cost(network, first_view(card, [prepare(card, sample)])) for sample in samples]
    mean = Cost(
        tuple(
            replace(
                layers[0],
                sites=round(sum(layer.sites for layer in layers) / len(costs)),
                flops=round(sum(layer.flops for layer in layers) / len(costs)),
            )
            for layers in zip(*(cost.layers for cost in costs), strict=True)
        )
    )
    return mean, parameter_count(network)
