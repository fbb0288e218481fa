"""Layers that take and return a `SparseTensor`."""

from sscn.nn.activation import BatchNorm, BatchNormReLU, ReLU
from sscn.nn.convolution import Classifier, Convolution, Deconv, SparseConv, SubmanifoldConv
from sscn.nn.functional import concatenate, point_loss
from sscn.nn.pooling import AvgPool, MaxPool, Unpool

__all__ = [
    "AvgPool",
    "BatchNorm",
    "BatchNormReLU",
    "Classifier",
    "Convolution",
    "Deconv",
    "MaxPool",
    "ReLU",
    "SparseConv",
    "SubmanifoldConv",
    "Unpool",
    "concatenate",
    "point_loss",
]
