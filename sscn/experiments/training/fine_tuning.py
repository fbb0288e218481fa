"""Starting a network from another's weights."""

from torch import nn

from sscn.errors import InputError
from sscn.inference.card import PLANES, Card, Feature, Input
from sscn.inference.checkpoint import read_checkpoint
from sscn.inference.locate import find_checkpoint
from sscn.nn import Classifier, SparseConv, SubmanifoldConv


def adopt_weights(network: nn.Module, card: Card, model: str) -> float:
    """Copies each of the model's weights that fits, but no classifier of other classes. Returns their share."""
    parent, source, _ = read_checkpoint(find_checkpoint(model))
    own, theirs, copied = network.state_dict(), source.state_dict(), 0
    layers = [
        (f"{name}.", layer)
        for name, layer in network.named_modules()
        if next(layer.parameters(False), None) is not None
    ]
    if not card.taxonomy.matches(parent.taxonomy):
        classifiers = tuple(name for name, layer in layers if isinstance(layer, Classifier))
        theirs = {name: value for name, value in theirs.items() if not name.startswith(classifiers)}
    stem, layer = f"{layers[0][0]}weight", layers[0][1]
    if card.input.features != parent.input.features and (old := theirs.pop(stem, None)) is not None:
        # The first layer has weights for each input plane, so those of the shared features still fit.
        is_sparse = isinstance(layer, SubmanifoldConv | SparseConv)
        if is_sparse and old.shape[::2] == own[stem].shape[::2]:
            new_planes, old_planes = _planes(card.input), _planes(parent.input)
            for feature in new_planes.keys() & old_planes.keys():
                copied += own[stem][:, new_planes[feature]].copy_(old[:, old_planes[feature]]).numel()
    for name, value in theirs.items():
        if name in own and own[name].shape == value.shape:
            copied += own[name].copy_(value).numel()
    if (share := copied / sum(value.numel() for value in own.values())) < 0.01:
        raise InputError(
            f"The weights of {model} do not fit this network. Leave out the model.* settings to take its own."
        )
    return share


def _planes(settings: Input) -> dict[Feature, slice]:
    planes, start = {}, 0
    for feature in settings.features:
        planes[feature] = slice(start, start := start + PLANES[feature])
    return planes
