"""Generated survey scans, for the tests and for trying docs/own-data.md: `python -m tests.data.town FOLDER`."""

import sys
from pathlib import Path

import laspy
import numpy as np

GROUND, TREE, BUILDING, NOISE = 2, 5, 6, 7
ORIGIN = np.array([512_000.0, 5_403_000.0, 280.0])


def town(seed, side=60, density=10):
    """Points in metres with Z up, and their LAS classes: houses and trees on a slope, seen from the air."""
    random = np.random.default_rng(seed)
    places = random.uniform(0, side, (side**2 * density, 2))
    slope = random.normal(0, 0.08, 2)
    heights, codes = places @ slope + np.sin(places[:, 0] / 9), np.full(len(places), GROUND)
    for number in range(max(2, side**2 // 200)):
        centre, size, top = random.uniform(0, side, 2), random.uniform(2.5, 6, 2), random.uniform(4, 11)
        away = np.abs(places - centre) / size
        if number % 2:
            hit, above = (away < 1).all(axis=1), top - 2 * away[:, 0]
        else:
            hit = (np.hypot(*away.T) < 0.8) & (random.random(len(places)) < 0.8)
            above = top * (1 - 0.5 * random.random(len(places)) - 0.3 * np.hypot(*away.T))
        hit &= codes == GROUND
        heights[hit], codes[hit] = (centre @ slope + above)[hit], BUILDING if number % 2 else TREE
    codes[:3] = NOISE
    heights[:3] += 25
    points = np.column_stack([places, heights + random.normal(0, 0.03, len(places))])
    return (points + ORIGIN + [seed * side, 0, 0]).round(3), codes


def write_las(path, points, codes, colors=None):
    las = laspy.create(point_format=6 if colors is None else 7)
    las.header.scales, las.header.offsets = [0.001] * 3, points[0].round()
    las.x, las.y, las.z = points.T
    las.classification = codes
    if colors is not None:
        las.red, las.green, las.blue = colors.T.astype(np.uint16) * 257
    path.parent.mkdir(parents=True, exist_ok=True)
    las.write(path)


if __name__ == "__main__":
    for seed in range(10):
        write_las(Path(sys.argv[1]) / f"tile-{seed}.las", *town(seed))
