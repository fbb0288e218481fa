"""Memory for the kernels."""

import ctypes
import math
import platform

import numpy as np
from torch import Tensor

_LINE = 16  # floats in a cache line


def empty(*shape: int) -> np.ndarray:
    """float32, aligned to a cache line. NumPy's memory, since it asks for huge pages and torch does not."""
    memory = np.empty(math.prod(shape) + _LINE, np.float32)
    return np.ndarray(shape, np.float32, memory, -memory.ctypes.data % (4 * _LINE))


def as_floats(tensor: Tensor) -> np.ndarray:
    """Only where gradients are off, as they are inside a `Function`."""
    return tensor.contiguous().numpy()


def keep_freed_memory() -> None:
    """For a process that only trains. glibc would return each step's memory, and fault it in again for the next."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max, libc = -1, -4, ctypes.CDLL(None)  # the option numbers are from malloc.h
        libc.mallopt(trim_threshold, 2**30)
        libc.mallopt(mmap_max, 0)
