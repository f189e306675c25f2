"""Where the phases lie in a synthetic superduplex weld. Lengths are in pixels and do not depend on the field's size."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from scipy.spatial import KDTree, Voronoi

from phasebrush.arrays import Array, Floats, Shape

USUAL_GAMMA2 = 0.045  # share of the field
_GRAIN = 370
_ISLAND_PITCH = 9.5
_SUBPIXEL_BITS = 4


@dataclass(frozen=True, slots=True, eq=False)
class Grains:
    """Columnar ferrite grains. Points and directions are complex numbers, column + row·i."""

    boundaries: list[tuple[complex, complex]]
    habits: Array  # (grains, 2): the directions in which austenite grows inside each
    index: Array  # the grain at each pixel

    def habit_at(self, points: Array) -> Array:
        habits: Array = self.habits[_at(self.index, points)]
        return habits


def clouds(shape: Shape, size: float, rng: Generator) -> Floats:
    """Smooth noise of about unit spread, with patches about `size` across."""
    coarse = rng.standard_normal((int(shape[0] / size) + 3, int(shape[1] / size) + 3), np.float32)
    enlarged = cv2.resize(coarse, None, fx=size, fy=size, interpolation=cv2.INTER_CUBIC)
    return np.ascontiguousarray(enlarged[int(size) :, int(size) :][: shape[0], : shape[1]], np.float32)


def ferrite_grains(shape: Shape, rng: Generator) -> Grains:
    growth = np.exp(1j * rng.uniform(0, np.pi))

    def stretched(points: Array, factor: float) -> Array:
        moved: Array = points + (factor - 1) * (points / growth).real * growth
        return moved

    centres = _lattice(shape, _GRAIN, 0.42, rng, margin=3 * _GRAIN)
    cells = Voronoi(_pairs(stretched(centres, 0.55)))
    corners = stretched(cells.vertices @ [1, 1j], 1 / 0.55)
    near = np.abs(corners - complex(shape[1], shape[0]) / 2) < np.hypot(*shape) / 2 + 2.5 * _GRAIN
    boundaries = [(corners[a], corners[b]) for a, b in cells.ridge_vertices if min(a, b) >= 0 and near[a] and near[b]]
    rows, columns = np.mgrid[2 : shape[0] + 4 : 4, 2 : shape[1] + 4 : 4]
    coarse = KDTree(cells.points).query(_pairs(stretched(columns + 1j * rows, 0.55)))[1].astype(np.int32)
    turns = np.cumsum(rng.uniform((0, 1), (np.pi, 1.5), (len(centres), 2)), axis=1)
    return Grains(boundaries, np.exp(1j * turns), coarse.repeat(4, 0).repeat(4, 1)[: shape[0], : shape[1]])


def primary_austenite(grains: Grains, rng: Generator) -> Floats:
    """Coverage, 0..1: a film on the grain boundaries, Widmanstätten plates growing from it, and blocks inside."""
    shape = grains.index.shape
    canvas = np.zeros(shape, np.uint8)
    for start, end in grains.boundaries:
        along = (end - start) / abs(end - start)
        links = start + along * np.arange(0, abs(end - start), 21)
        _draw(
            canvas, _lenses(links, np.array([along]), rng.uniform(22, 40, len(links)), rng.uniform(3, 9.5, len(links)))
        )
    for start, end in grains.boundaries:
        _grow_plates(canvas, grains, start, end, rng)
        _grow_plates(canvas, grains, end, start, rng)

    centres = _lattice(shape, 50, 0.33, rng)
    centres = centres[_at(_clearance(canvas), centres) > rng.uniform(13, 26, len(centres))]
    count = len(centres)
    directions = grains.habit_at(centres)[np.arange(count), rng.integers(2, size=count)]
    _draw(canvas, _lenses(centres, directions, rng.uniform(15, 40, count), rng.uniform(6.5, 12, count), rng))

    rows, columns = np.indices(shape, np.float32)
    bent = [axis + 9 * clouds(shape, 170, rng) + 1.1 * clouds(shape, 19, rng) for axis in (columns, rows)]
    return _rounded(cv2.remap(canvas, bent[0], bent[1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT), 1.6)


def secondary_austenite(grains: Grains, primary: Floats, amount: float, rng: Generator) -> Floats:
    """Coverage, 0..1: colonies of islands and needles in the ferrite. A greater amount only adds to a lesser one."""
    shape = grains.index.shape
    clearance = _clearance(primary > 0.5)
    sites = _lattice(shape, _ISLAND_PITCH, 0.2, rng)
    needles = _at(clouds(shape, 70, rng), sites) + rng.normal(0, 0.4, len(sites)) > 0.55
    kept = (_at(clearance, sites) > 4.5) & ~(needles & (rng.random(len(sites)) < 0.3))
    sites, needles = sites[kept], needles[kept]
    count = len(sites)
    widths = np.where(needles, rng.uniform(1.0, 1.5, count), rng.uniform(1.5, 3.0, count))
    lengths = np.where(needles, rng.uniform(6, 13, count), widths * rng.uniform(1.1, 1.8, count))
    directions = grains.habit_at(sites)[np.arange(count), (rng.random(count) < np.where(needles, 0.08, 0.5)) * 1]
    outlines = _lenses(sites, directions * np.exp(0.1j * rng.standard_normal(count)), lengths, widths, rng)

    # Colonies start where the ferrite lies farthest from older austenite, which has drained it of nitrogen.
    promise = _at(clouds(shape, 60, rng), sites) + np.minimum(_at(clearance, sites), 22) / 14
    order = np.argsort(-promise - rng.normal(0, 0.22, count))
    areas = np.cumsum((2.66 * (lengths + 0.6) * (widths + 0.6))[order])
    canvas = np.zeros(shape, np.uint8)
    _draw(canvas, outlines[order[areas < amount * USUAL_GAMMA2 * canvas.size]])
    return _rounded(canvas * np.clip(clearance / 2 - 0.75, 0, 1), 0.7)


def _grow_plates(canvas: Array, grains: Grains, start: complex, end: complex, rng: Generator) -> None:
    """Packets of parallel plates on one side of a boundary. Each stops short of any austenite in its way."""
    length = abs(end - start)
    inward = 1j * (end - start) / length
    habits = grains.habit_at(np.array([(start + end) / 2 + 25 * inward]))[0]
    habit = habits[np.abs((habits / inward).real).argmax()]
    habit *= np.sign((habit / inward).real)
    steps = np.cumsum(rng.uniform(17, 30, int(length / 17) + 1)) / (habit / inward).real
    steps = steps[steps < length]
    reach = rng.uniform(60, 190) * (np.sin(steps / rng.uniform(45, 80) + rng.uniform(0, 7)) + rng.uniform(0, 0.7))
    reach = np.minimum(reach, 210) * rng.uniform(0.6, 1, len(steps))
    roots, reach = (start + steps * (end - start) / length)[reach > 18], reach[reach > 18]
    directions = habit * np.exp(0.025j * rng.standard_normal(len(roots)))
    ahead = np.arange(21, 220, 3)
    blocked = _at(canvas, roots[:, None] + directions[:, None] * ahead) > 0
    reach = np.minimum(reach, np.where(blocked, ahead - 7, np.inf).min(axis=1))
    widths = rng.uniform(4.2, 7.5, len(roots))
    _draw(canvas, _lenses(roots + 0.45 * reach * directions, directions, 0.55 * reach, widths))


def _lenses(centres: Array, directions: Array, lengths: Floats, widths: Floats, rng: Generator | None = None) -> Array:
    """(n, 10) outlines with these half lengths and half widths; skewed and uneven if there is an `rng`."""
    along = np.array([-1, -0.8, -0.3, 0.3, 0.75, 1, 0.75, 0.3, -0.3, -0.8]) * lengths[:, None]
    across = np.array([0, 0.65, 1, 0.95, 0.55, 0, -0.55, -0.95, -1, -0.65]) * widths[:, None]
    if rng:
        along = along + across * rng.uniform(-0.7, 0.7, (len(centres), 1))
        across = across * rng.uniform(0.8, 1.2, across.shape)
    outlines: Array = centres[:, None] + directions[:, None] * (along + 1j * across)
    return outlines


def _draw(canvas: Array, outlines: Array) -> None:
    for outline in (_pairs(outlines) * 2**_SUBPIXEL_BITS).round().astype(np.int32):
        cv2.fillPoly(canvas, [outline], (255,), cv2.LINE_AA, _SUBPIXEL_BITS)


def _rounded(canvas: Array, radius: float) -> Floats:
    """Coverage with corners rounded off, as surface energy does, and edges one pixel wide."""
    blurred = cv2.GaussianBlur(canvas.astype(np.float32) / 255, (0, 0), radius)
    coverage: Floats = np.clip((blurred - 0.5) * (2.5 * radius) + 0.5, 0, 1, dtype=np.float32)
    return coverage


def _clearance(taken: Array) -> Array:
    return cv2.distanceTransform(np.logical_not(taken).view(np.uint8), cv2.DIST_L2, 5)


def _lattice(shape: Shape, pitch: float, jitter: float, rng: Generator, margin: float = 0) -> Array:
    """Points of a shaken hexagonal lattice over the field and a margin around it."""
    rows = np.arange(-margin - pitch * rng.random(), shape[0] + margin, pitch * 0.866)
    columns = np.arange(-margin - pitch * rng.random(), shape[1] + margin, pitch)
    points = (columns + (np.arange(len(rows)) % 2 * pitch / 2 + 1j * rows)[:, None]).ravel()
    shaken: Array = points + rng.uniform(-jitter, jitter, (len(points), 2)) @ [pitch, 1j * pitch]
    return shaken


def _at(plane: Array, points: Array) -> Array:
    rows, columns = np.clip(points.imag, 0, plane.shape[0] - 1), np.clip(points.real, 0, plane.shape[1] - 1)
    values: Array = plane[rows.astype(int), columns.astype(int)]
    return values


def _pairs(points: Array) -> Floats:
    return np.stack([points.real, points.imag], axis=-1)
