"""The training loss: cross-entropy over the original points."""

import numpy as np
import torch
from torch import Tensor

from sscn.data.taxonomy import Taxonomy
from sscn.inference.preprocessing import Batch
from sscn.kernels import backend_for


def batch_loss(logits: Tensor, batch: Batch, taxonomy: Taxonomy, category_weight: float) -> Tensor:
    """Cross-entropy over all parts is that over the categories plus that within the right one, which is all that
    the score asks for. `category_weight` scales the first of the two."""
    labels = np.concatenate([np.asarray(sample.labels)[sample.usable] for sample in batch.samples], dtype=np.int64)
    ranges = np.empty((0, 2), np.int64)
    if taxonomy.categories:
        parts = [taxonomy.category(str(sample.category)).parts for sample in batch.samples]
        ranges = np.array([(own.start, own.stop) for own in parts]).take(batch.x.sites.coords[0], axis=0)
    sites, truth, own = (torch.as_tensor(part, device=logits.device) for part in (batch.site_of_point, labels, ranges))
    return backend_for(logits).point_loss(logits, sites, truth, own, category_weight if taxonomy.categories else 1.0)
