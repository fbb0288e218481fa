"""Memory for the kernels."""

import numpy as np
import torch
from torch import Tensor


def empty(*shape: int) -> np.ndarray:
    """float32, aligned to a cache line, which NumPy's own arrays are not."""
    return torch.empty(shape, dtype=torch.float32, device="cpu").numpy()


def as_floats(tensor: Tensor) -> np.ndarray:
    return tensor.contiguous().numpy(force=True)
