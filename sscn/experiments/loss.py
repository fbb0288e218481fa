"""The training loss: cross-entropy over the original points."""

import numpy as np
import torch
from torch import Tensor

from sscn.data.taxonomy import Taxonomy
from sscn.inference.preprocessing import Batch
from sscn.nn import point_loss


def batch_loss(logits: Tensor, batch: Batch, taxonomy: Taxonomy, category_weight: float) -> Tensor:
    """Cross-entropy over all parts is that over the categories plus that within the right one, which is all that
    the score asks for. `category_weight` scales the first of the two."""

    def tensor(array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(logits.device)

    samples, sites = batch.samples, batch.site_of_point.to(logits.device)
    labels = np.concatenate([np.asarray(sample.labels)[sample.usable] for sample in samples], dtype=np.int64)
    over_all = point_loss(logits, sites, tensor(labels))
    if category_weight == 1 or not taxonomy.categories:
        return over_all
    categories = [taxonomy.category(str(sample.category)) for sample in samples]
    firsts, counts = np.array([(category.first, category.count) for category in categories]).T
    slots, sample_of_site = np.arange(counts.max()), tensor(batch.x.sites.coords[0])
    columns = tensor(firsts[:, None] + np.minimum(slots, counts[:, None] - 1)).index_select(0, sample_of_site)
    padding = tensor(np.where(slots < counts[:, None], 0, -1e4)).to(logits.dtype).index_select(0, sample_of_site)
    parts = np.maximum(labels - firsts.repeat([span.stop - span.start for span in batch.spans]), -1)
    within = point_loss(logits.gather(1, columns) + padding, sites, tensor(parts))
    return torch.lerp(within, over_all, category_weight)
