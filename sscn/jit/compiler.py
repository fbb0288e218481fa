"""Compile kernels once, for the types in their annotations, and keep the machine code between starts."""

import hashlib
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_type_hints

import numba
import numpy as np
from numba.core.compiler_lock import global_compiler_lock

from sscn.home import home
from sscn.jit.vectors import LANES

Floats1 = Annotated[np.ndarray, numba.float32[::1]]
Floats2 = Annotated[np.ndarray, numba.float32[:, ::1]]
Floats3 = Annotated[np.ndarray, numba.float32[:, :, ::1]]
Floats4 = Annotated[np.ndarray, numba.float32[:, :, :, ::1]]
Doubles2 = Annotated[np.ndarray, numba.float64[:, ::1]]
Rows1 = Annotated[np.ndarray, numba.int32[::1]]
Rows2 = Annotated[np.ndarray, numba.int32[:, ::1]]
Ints1 = Annotated[np.ndarray, numba.int64[::1]]
Ints2 = Annotated[np.ndarray, numba.int64[:, ::1]]

_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}
_OPTIONS = {"error_model": "numpy", "fastmath": {"contract"}, "no_cfunc_wrapper": True}

Function = TypeVar("Function", bound=Callable[..., Any])


def numba_type(hint: Any) -> Any:
    return _SCALARS.get(hint) or hint.__metadata__[0]


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. Its arrays must be C-contiguous and writable. It releases the GIL."""
    hints = get_type_hints(function, include_extras=True)
    del hints["return"]
    signature = tuple(map(numba_type, hints.values()))
    with global_compiler_lock:
        # Numba reads this setting when it decorates; other users of Numba keep theirs.
        theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_cache_folder())
        try:
            return numba.njit([signature], cache=True, nogil=True, **_OPTIONS)(function)
        finally:
            numba.config.CACHE_DIR = theirs


def task(function: Function) -> Function:
    """Compile a function that only kernels call. It counts no references, so it can neither allocate nor raise."""
    return numba.njit(_nrt=False, no_cpython_wrapper=True, **_OPTIONS)(function)


@cache
def _cache_folder() -> Path:
    """Numba watches only a kernel's own file, not the code it inlines, so the folder is named after all of it."""
    package = Path(__file__).parent.parent
    digest = hashlib.sha256(f"{package} {LANES} {numba.__version__} {sys.version}".encode())
    for folder in ("jit", "sparse", "kernels/cpu"):
        for source in sorted((package / folder).glob("*.py")):
            digest.update(source.read_bytes())
    root = Path(os.environ.get("NUMBA_CACHE_DIR") or home() / "cache" / "kernels")
    compiled = root / digest.hexdigest()[:16]
    if not compiled.exists():
        print("sscn: compiling the kernels for this processor. This happens once.", file=sys.stderr, flush=True)
    return compiled
