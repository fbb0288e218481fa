"""One function per category, yielding (part, mesh) pairs. As in ShapeNet, Y is up and the front faces +X."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator
from trimesh import Trimesh

from sscn.data.generated.solids import block, disc, extrude, lathe, loft, tube

Parts = Iterator[tuple[str, Trimesh]]
_SIDES = (-1, 1)
_CORNERS = [(front, side) for front in _SIDES for side in _SIDES]


def chair(rng: Generator) -> Parts:
    x, z, seat = rng.uniform(0.19, 0.26), rng.uniform(0.19, 0.29), rng.uniform(0.32, 0.5)
    cushion, bar = rng.uniform(0.02, 0.08), rng.uniform(0.012, 0.026)
    top, lean, under = seat + rng.uniform(0.35, 0.6), rng.uniform(0, 0.12), seat - cushion
    yield "seat", block((-x, under, -z), (x, seat, z))

    def back(low: float, high: float, left: float, right: float) -> Trimesh:
        (x0, y0), (x1, y1) = ((-x - lean * t, seat + (top - seat) * t) for t in (low, high))
        return extrude([(x0, y0, left), (x0, y0, right), (x1, y1, right), (x1, y1, left)], (0.03, 0, 0))

    rail = rng.choice([0, 0, 0.45, 0.8])
    yield "back", back(rail, 1, -z, z)
    for middle in np.linspace(bar - z, z - bar, rng.integers(2, 6)) if rail else ():
        yield "back", back(0, rail, middle - bar, middle + bar)
    if rng.random() < 0.25:
        yield from _pedestal(under, 1.2 * z, 1.5 * bar, feet=5)
    else:
        splay = rng.uniform(0.9, 1.15)
        for a, b in _CORNERS:
            yield "leg", tube([(a * x * 0.9, under, b * z * 0.9), (a * x * splay, 0, b * z * splay)], bar)
    if rng.random() < 0.5:
        rest = seat + rng.uniform(0.16, 0.24)
        for b in _SIDES:
            yield "arm", block((-x, rest, b * z - 0.025), (0.8 * x, rest + 0.02, b * z + 0.025))
            yield "arm", tube([(0.7 * x, seat, b * z), (0.7 * x, rest, b * z)], bar)


def _pedestal(height: float, reach: float, radius: float, feet: int) -> Parts:
    yield "leg", tube([(0, 0.08, 0), (0, height, 0)], radius)
    for angle in np.linspace(0, 2 * np.pi, feet, endpoint=False):
        yield "leg", tube([(0, 0.1, 0), (reach * np.cos(angle), 0, reach * np.sin(angle))], 0.6 * radius)


def table(rng: Generator) -> Parts:
    x, z, height = rng.uniform(0.3, 0.5), rng.uniform(0.45, 0.9), rng.uniform(0.4, 0.8)
    board, leg = rng.uniform(0.02, 0.06), rng.uniform(0.04, 0.09)
    if rng.random() < 0.3:
        yield "top", disc(x * 1.2, height, height + board)
        yield from _pedestal(height, 0.8 * x, 0.7 * leg, feet=int(rng.integers(3, 5)))
        return
    yield "top", block((-x, height, -z), (x, height + board, z))
    x, z = np.array([x, z]) - rng.uniform(0, 0.07)
    for a, b in _CORNERS:
        yield "leg", block((a * x, 0, b * z), (a * (x - leg), height, b * (z - leg)))
    if rng.random() < 0.4:
        apron = np.array([(-x, height, -z), (-x, height, z), (x, height, z), (x, height, -z)])
        yield "support", loft([apron, apron - (0, rng.uniform(0.05, 0.1), 0)], capped=False)


def airplane(rng: Generator) -> Parts:
    r, span, sweep = rng.uniform(0.04, 0.06), rng.uniform(0.38, 0.56), rng.uniform(0.05, 0.28)
    root, chord, fin = rng.uniform(0.08, 0.18), rng.uniform(0.17, 0.26), rng.uniform(0.12, 0.19)
    yield "body", lathe([(0, -0.5), (0.35 * r, -0.49), (r, -0.22), (r, 0.35), (0.65 * r, 0.44), (0, 0.5)], "x")

    def foil(front: tuple[float, float, float], reach: tuple[float, float, float], length: float) -> Trimesh:
        tip = np.add(front, reach)
        outline = np.array([front, tip, tip - (0.35 * length, 0, 0), np.subtract(front, (length, 0, 0))])
        return extrude(outline, (0, 0.008, 0) if reach[2] else (0, 0, 0.008))

    yield "tail", foil((-0.33, 0.4 * r, 0), (-0.13, fin, 0), 0.15)
    engines = [(0.33,), (0.3, 0.6), ()][rng.integers(3)]
    stabiliser = (-0.43, fin, 0) if rng.random() < 0.3 else (-0.38, 0, 0)
    for b in _SIDES:
        yield "wing", foil((root, -0.4 * r, 0.9 * b * r), (-sweep, 0.03, b * span), chord)
        yield "tail", foil(stabiliser, (-0.09, 0.01, 0.35 * b * span), 0.1)
        under_wing = [(root - sweep * t, -0.4 * r - 0.025, b * (r + span * t)) for t in engines]
        for at in under_wing or [(-0.22, 0.4 * r, b * (r + 0.025))]:
            yield "engine", disc(0.025, -0.06, 0.05, "x", at)


def lamp(rng: Generator) -> Parts:
    rim, shade, pole = rng.uniform(0.15, 0.28), rng.uniform(0.18, 0.34), rng.uniform(0.01, 0.025)
    neck, height, style = rim * rng.uniform(0.3, 0.9), rng.uniform(0.35, 1.1), rng.random()
    if style < 0.25:
        yield "shade", lathe([(rim, 0), (0.85 * rim, 0.5 * shade), (0.5 * rim, 0.85 * shade), (0, shade)])
        yield "pole", tube([(0, shade, 0), (0, shade + height, 0)], 0.6 * pole)
        yield "canopy", disc(0.35 * rim, shade + height, shade + height + 0.03)
        return
    foot = rim * rng.uniform(0.55, 0.85)
    yield "base", lathe([(0, 0), (foot, 0), (foot, 0.02), (pole, rng.uniform(0.03, 0.08))])
    if style < 0.5:
        reach = rng.uniform(0.25, 0.45)
        yield "pole", tube([(0, 0.03, 0), (-0.12, 0.6 * height + 0.15, 0), (reach, height + 0.25, 0)], pole)
        yield "shade", lathe([(0.7 * rim, 0.05), (0.25 * rim, 0.25), (0, 0.25)], at=(reach, height, 0))
    else:
        belly = pole * rng.uniform(1, 3.5)
        yield "pole", lathe([(pole, 0.03), (belly, 0.35 * height), (pole, 0.7 * height), (pole, height + 0.05)])
        yield "shade", lathe([(rim, height), (neck, height + shade)])


def guitar(rng: Generator) -> Parts:
    length, width, depth = rng.uniform(0.4, 0.5), rng.uniform(0.15, 0.2), rng.uniform(0.02, 0.1)
    waist, neck, nut = rng.uniform(0.2, 0.38), rng.uniform(0.02, 0.028), length + rng.uniform(0.32, 0.42)
    angle = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    t = (1 - np.cos(angle)) / 2
    across = np.sign(np.sin(angle)) * np.abs(np.sin(angle)) ** 0.6
    across *= (1 - 0.25 * t) * (1 - waist * np.exp(-(((t - 0.6) / 0.14) ** 2))) * 1.1 * width
    yield "body", extrude(np.stack([0 * t, length * t, across], axis=1), (-depth, 0, 0))
    yield "neck", block((-0.015, length, -neck), (0.008, nut, neck))
    head, flare = nut + rng.uniform(0.11, 0.16), neck * rng.uniform(1.4, 2.1)
    outline = [(0, nut, -1.3 * neck), (0, nut, 1.3 * neck), (-0.02, head, flare), (-0.02, head, -flare)]
    yield "head", extrude(outline, (-0.015, 0, 0))


def mug(rng: Generator) -> Parts:
    rim, height, grip = rng.uniform(0.34, 0.46), rng.uniform(0.75, 1.15), rng.uniform(0.2, 0.32)
    foot, bulge = rim * rng.uniform(0.7, 1), rng.uniform(0, 0.05)
    t = np.linspace(0, 1, 7)
    outside = np.stack([foot + (rim - foot) * t + bulge * np.sin(np.pi * t), height * t], axis=1)
    inside = outside[::-1] * (0.92, 0.95) + (0, 0.05 * height)
    yield "body", lathe([(0, 0), *outside, *inside, (0, 0.05 * height)])
    angle = np.linspace(-np.pi / 2, np.pi / 2, 12)
    y = height * (0.53 + rng.uniform(0.24, 0.34) * np.sin(angle))
    x = np.interp(y, outside[:, 1], outside[:, 0]) + grip * np.abs(np.cos(angle)) ** rng.uniform(0.5, 1)
    yield "handle", tube(np.stack([x, y, 0 * x], axis=1), rng.uniform(0.035, 0.06))


def car(rng: Generator) -> Parts:
    z, wheel, belt = rng.uniform(0.18, 0.22), rng.uniform(0.065, 0.085), rng.uniform(0.18, 0.23)
    roof, screen, rear = belt + rng.uniform(0.09, 0.14), rng.uniform(0.17, 0.26), rng.uniform(-0.48, -0.32)
    floor, nose = 0.8 * wheel, belt - rng.uniform(0.02, 0.05)
    peak, crown = screen - rng.uniform(0.1, 0.17), rear + rng.uniform(0.06, 0.15)

    def section(x: float, top: float, half: float) -> list[tuple[float, float, float]]:
        shoulder = min(top, belt)
        return [(x, y, b * w) for b in _SIDES for y, w in [(floor, z), (shoulder, z), (top, half)][::-b]]

    stations = [(-0.5, belt - 0.01, z), (rear, belt, z), (crown, roof, 0.75 * z), (peak, roof, 0.75 * z)]
    shell = loft([section(*station) for station in [*stations, (screen, belt, z), (0.5, nose, z)]])
    x, y, _ = shell.triangles_center.T
    lid = np.abs(shell.face_normals[:, 1]) > 0.9
    is_roof, is_hood = y > roof - 1e-6, lid & (x > screen) & (y > floor + 1e-6)
    for part, faces in (("roof", is_roof), ("hood", is_hood), ("body", ~is_roof & ~is_hood)):
        yield part, Trimesh(shell.vertices, shell.faces[faces], process=False)
    axle = rng.uniform(0.28, 0.33)
    for a, b in _CORNERS:
        yield "wheel", disc(wheel, b * (z - 0.04), b * (z + 0.012), "z", (a * axle, wheel, 0))


def laptop(rng: Generator) -> Parts:
    depth, z, base = rng.uniform(0.6, 0.75), rng.uniform(0.45, 0.55), rng.uniform(0.015, 0.05)
    tilt = rng.uniform(0, 0.55)
    yield "keyboard", block((0, 0, -z), (depth, base, z))
    x, y = -depth * np.sin(tilt), base + depth * np.cos(tilt)
    yield "screen", extrude([(0, base, -z), (0, base, z), (x, y, z), (x, y, -z)], (-rng.uniform(0.01, 0.03), 0, 0))


DESIGNS: dict[str, Callable[[Generator], Parts]] = {
    design.__name__: design for design in (airplane, car, chair, guitar, lamp, laptop, mug, table)
}
