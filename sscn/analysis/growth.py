"""How the active sites spread, layer by layer, under SC and under SSC. All of it is read off the rule books."""

from dataclasses import dataclass

import numpy as np

from sscn.sparse.voxels import voxelize
from sscn.sparse.window import Window


@dataclass(frozen=True)
class Growth:
    voxel_size: float
    centres: np.ndarray
    """(N, 3), in the points' units: the sites that are active after the last SC layer."""
    woken_by: np.ndarray
    """(N,): the SC layer that made each of them active; 0 for the input's sites, which are all that SSC ever has."""
    sc_sites: list[int]
    """After 0, 1, 2, ... layers, as in the other lists."""
    ssc_sites: list[int]
    sc_pairs: list[int]
    """The rule-book pairs of all layers so far: their FLOPs for one input and one output plane."""
    ssc_pairs: list[int]


def grow(points: np.ndarray, voxels_across: int, layers: int, kernel_size: int = 3) -> Growth:
    """`voxels_across` is the length of the diagonal of the points' bounding box, in voxels."""
    voxel_size = float(np.linalg.norm(np.ptp(points, axis=0))) / voxels_across or 1.0
    sites = voxelize(points, voxel_size=voxel_size)[0].sites
    ssc_sites, ssc_pairs = len(sites), sites.neighbours(kernel_size).pair_count
    woken_by, sc_sites, sc_pairs = np.zeros(len(sites), np.int8), [len(sites)], [0]
    for layer in range(1, layers + 1):
        sites, rules = sites.through(Window.checked(kernel_size, 1, None))
        before, after = list(rules.pairs())[kernel_size**3 // 2]  # the centre offset maps each site to itself
        earlier, woken_by = woken_by, np.full(len(sites), layer, np.int8)
        woken_by[after] = earlier[before]
        sc_sites.append(len(sites))
        sc_pairs.append(sc_pairs[-1] + rules.pair_count)
    centres = (sites.coords[1:].T + 0.5) * voxel_size
    steps = range(layers + 1)
    return Growth(
        voxel_size, centres, woken_by, sc_sites, [ssc_sites for _ in steps], sc_pairs, [ssc_pairs * n for n in steps]
    )
