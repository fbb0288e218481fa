"""Operations without weights or settings."""

from torch import Tensor

from sscn.errors import InputError
from sscn.kernels import backend_for
from sscn.sparse.tensor import SparseTensor


def concatenate(first: SparseTensor, *others: SparseTensor) -> SparseTensor:
    """Join the planes of tensors that have the same sites."""
    for other in others:
        first.sites.check_same(other.sites)
    parts = [first.values, *(other.values for other in others)]
    return first.with_values(backend_for(parts[0], first.backend).concatenate(parts))


def point_loss(logits: Tensor, site_of_point: Tensor, labels: Tensor) -> Tensor:
    """Mean cross-entropy over points, each scored by the `logits` of its site. The label -1 is ignored."""
    if labels.shape != site_of_point.shape:
        raise InputError(f"There are {len(site_of_point)} points but {len(labels)} labels.")
    return backend_for(logits).point_loss(
        logits, site_of_point.long(), labels.long(), labels.new_empty(0, 2).long(), 1.0
    )
