"""Surface normals, estimated from the points in each site's 3 x 3 x 3 neighbourhood."""

import numpy as np

from sscn.jit.compiler import Doubles2, Floats2, Ints1, Rows1, kernel
from sscn.jit.vectors import pointer
from sscn.sparse.sites import Sites

_MOMENTS = 10  # 1, x, y, z, xx, yy, zz, xy, xz, yz


def normal_planes(sites: Sites, points: np.ndarray, site_of_point: np.ndarray) -> np.ndarray:
    """`(N, 6)`: xx, yy, zz, xy, xz and yz of each site's unit normal, for `points` `(3, P)` float32.

    A normal's sign is unknown, and these products do not depend on it. Where the points are no plane, they blend.
    """
    own = _moments(points, site_of_point, len(sites))
    near = np.zeros_like(own)
    for inputs, outputs in sites.neighbours(3).pairs():
        _add_moments(own, inputs, outputs, near)
    return _flattest_direction(near)


@kernel
def _moments(points: Floats2, site_of_point: Ints1, sites: int) -> np.ndarray:
    sums = np.zeros((sites, _MOMENTS))
    for point in range(len(site_of_point)):
        x, y, z = np.float64(points[0, point]), np.float64(points[1, point]), np.float64(points[2, point])
        row = pointer(sums, site_of_point[point] * _MOMENTS)
        for at, value in enumerate((1.0, x, y, z, x * x, y * y, z * z, x * y, x * z, y * z)):
            row[at] += value
    return sums


@kernel
def _add_moments(own: Doubles2, inputs: Rows1, outputs: Rows1, near: Doubles2) -> None:
    for pair in range(len(inputs)):
        source, target = pointer(own, inputs[pair] * _MOMENTS), pointer(near, outputs[pair] * _MOMENTS)
        for at in range(_MOMENTS):
            target[at] += source[at]


@kernel
def _flattest_direction(moments: Doubles2) -> np.ndarray:
    """The covariance's adjugate, scaled to trace 1. For a plane that is the normal times its transpose."""
    planes = np.empty((len(moments), 6), np.float32)
    for site in range(len(moments)):
        row = pointer(moments, site * _MOMENTS)
        n, x, y, z = row[0], row[1], row[2], row[3]
        xx, yy, zz = row[4] - x * x / n, row[5] - y * y / n, row[6] - z * z / n
        xy, xz, yz = row[7] - x * y / n, row[8] - x * z / n, row[9] - y * z / n
        # A little spread on every axis gives a lone point or a line an answer too.
        spread = 1e-3 * (xx + yy + zz) + 1e-12 * (row[4] + row[5] + row[6]) + 1e-30
        xx, yy, zz = xx + spread, yy + spread, zz + spread
        a, b, c = yy * zz - yz * yz, xx * zz - xz * xz, xx * yy - xy * xy
        for at, value in enumerate((a, b, c, xz * yz - xy * zz, xy * yz - xz * yy, xy * xz - xx * yz)):
            planes[site, at] = value / (a + b + c)
    return planes
