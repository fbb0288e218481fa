"""The network of each family."""

import torch
from torch import nn

from sscn.inference.card import Card
from sscn.models import FCN, DenseLayers, DilatingLayers, Layers, MultiView, ShapeContext, UNet


def build_network(card: Card, seed: int) -> nn.Module:
    """With new weights. torch's own random state is left as it was."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return _network(card)


def _network(card: Card) -> nn.Module:
    model, planes, classes = card.model, card.input.planes, len(card.taxonomy.classes)
    grid = card.input.scale if card.input.layout == "sphere" else None
    body = UNet if model.family == "ssc-unet" or model.body == "unet" else FCN

    def network(layers: Layers, planes: int = planes) -> nn.Module:
        return body(planes, classes, model.widths, model.blocks, model.residual, layers=layers)

    match model.family:
        case "ssc-fcn" | "ssc-unet" | "ssc-c3":
            return network(Layers())
        case "sc-fcn":
            return network(DilatingLayers(grid=grid))
        case "dense-3d":
            return network(DenseLayers(grid=grid))
        case "dense-2d":
            return network(DenseLayers(dim=2))
        case "multiview-2d":
            return MultiView(network(DenseLayers(dim=2, grid=grid), planes + 1), card.input.scale)
        case "shape-context":
            return ShapeContext(planes, classes, model.widths)
