"""Networks. Each takes a `SparseTensor` and returns the logits of its sites, `(N, num_classes)`."""

from sscn.models.dense import DenseLayers
from sscn.models.fcn import C3, FCN
from sscn.models.layers import DilatingLayers, Layers
from sscn.models.multiview import MultiView
from sscn.models.shape_context import ShapeContext
from sscn.models.unet import UNet

__all__ = ["C3", "FCN", "DenseLayers", "DilatingLayers", "Layers", "MultiView", "ShapeContext", "UNet"]
