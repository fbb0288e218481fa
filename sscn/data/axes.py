"""Which axis of a file is up. Samples have Y up."""

import numpy as np

from sscn.errors import InputError

# For each up axis, the file's axes that become X, Y and Z, counted from 1.
_UPRIGHT = {"x": (-2, 1, 3), "y": (1, 2, 3), "z": (1, 3, -2), "-x": (2, -1, 3), "-y": (1, -2, -3), "-z": (1, -3, 2)}
UP_AXES = tuple(_UPRIGHT)


def axis_name(up: str) -> str:
    if (axis := up.strip().casefold().removeprefix("+")) not in UP_AXES:
        raise InputError(f"The up axis is one of {', '.join(UP_AXES)}, not {up!r}.")
    return axis


def upright(points: np.ndarray, up: str) -> np.ndarray:
    """(N, 3), turned so that Y is up."""
    axes = np.array(_UPRIGHT[up])
    return points[:, np.abs(axes) - 1] * np.sign(axes)
