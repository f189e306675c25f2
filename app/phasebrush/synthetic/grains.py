"""Synthetic etched austenite grains in the three grades. They show the program at work and prove nothing of steel."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from phasebrush.arrays import Array, Floats, Labels, Mask, Shape

SHAPE = (484, 645)
GRADES = ("NIC", "PIC", "PCC")


@dataclass(frozen=True, slots=True, eq=False)
class GrainField:
    name: str
    specimen: str
    grade: str
    pixels: Labels


def grain_field(grade: str, specimen: int = 0, field: int = 0, shape: Shape = SHAPE) -> Labels:
    """One 8-bit field. Fields of one specimen share its grain size, etch, lamp and focus."""
    grain, etch, lamp, blur, noise = np.random.default_rng(specimen).uniform(
        (30, 0.75, 165, 0.6, 1.5), (52, 1.2, 215, 1.0, 4)
    )
    random = np.random.default_rng([specimen, field, GRADES.index(grade)])
    grains, twinned = _grains(shape, grain, random)
    boundary = _edges(grains)
    depth = cv2.distanceTransform((~boundary).astype(np.uint8), cv2.DIST_L2, 5)
    shade = 1 + 0.035 * etch * random.standard_normal(2 * grains.max() + 2)[2 * grains + twinned]
    shade *= 1 - 0.3 * etch * np.exp(-((depth / 0.9) ** 2)) - 0.07 * etch * (_edges(twinned) & ~boundary)
    attack = _noise(shape, grain / 2, random) + random.uniform(-0.3, 0.7)
    if grade == "PIC":  # ditches of changing width, with ragged sides
        width = np.clip(1.2 + 1.1 * attack, 0, 3.5) * (1 + 0.3 * _noise(shape, 2.5, random))
        shade *= 1 - 0.75 * np.clip(width - depth, 0, 1)
    elif grade == "PCC":  # chains of carbides on the boundaries, and finer ones inside the grains
        beads = boundary & (random.random(shape) < 0.07 + 0.03 * attack)
        shade *= 1 - 0.7 * np.maximum(_spots(beads, 2.6), 0.8 * _spots(random.random(shape) < 0.0012, 1.6))
    shade *= 1 - 0.7 * _spots(random.random(shape) < 3e-5, random.uniform(2, 4))  # inclusions, in any grade
    light = lamp * (1 + 0.03 * _noise(shape, max(shape) / 2, random))
    picture = cv2.GaussianBlur(shade * light, (0, 0), blur) + random.normal(0, noise, shape)
    return np.asarray(np.clip(np.rint(picture), 0, 255), np.uint8)


def graded_fields(specimens_per_grade: int = 4, fields: int = 3, shape: Shape = SHAPE) -> Iterator[GrainField]:
    """Specimens whose fields all have one grade, to train on."""
    for specimen, grade in enumerate(GRADES * specimens_per_grade, 1):
        yield from _specimen(specimen, [grade] * fields, shape)


def new_fields(shape: Shape = SHAPE) -> Iterator[GrainField]:
    """Three other specimens to grade: a sound one, one with a single attacked field, and one that is far gone."""
    for specimen, grades in enumerate((["NIC"] * 3, ["NIC", "PIC", "NIC"], ["PIC", "PCC", "PCC"]), 101):
        yield from _specimen(specimen, grades, shape)


def _specimen(number: int, grades: list[str], shape: Shape) -> Iterator[GrainField]:
    for field, grade in enumerate(grades, 1):
        specimen = f"synthetic-{number}"
        yield GrainField(f"{specimen}-{field}", specimen, grade, grain_field(grade, number, field, shape))


def _grains(shape: Shape, size: float, random: np.random.Generator) -> tuple[Array, Array]:
    """Each pixel's grain, a gently bent Voronoi cell, and 1 inside the straight annealing twins that some have."""
    seeds = np.ones(shape, np.uint8)
    seeds.flat[random.choice(seeds.size, max(4, round(seeds.size / size**2)))] = 0
    _, cells = cv2.distanceTransformWithLabels(seeds, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    rows, columns = np.indices(shape)
    bent = [
        np.clip(np.rint(axis + 0.06 * size * _noise(shape, size, random)), 0, side - 1).astype(int)
        for axis, side in zip((rows, columns), shape, strict=True)
    ]
    grains = cells[bent[0], bent[1]]
    angle, phase, width = random.uniform((0, 0, -0.25), (np.pi, 1, 0.35), (grains.max() + 1, 3)).T
    across = (rows * np.cos(angle)[grains] + columns * np.sin(angle)[grains]) / size + phase[grains]
    return grains, (across % 1 < width[grains]).astype(int)


def _edges(regions: Array) -> Mask:
    return np.asarray((np.diff(regions, axis=0, append=regions[-1:]) | np.diff(regions, append=regions[:, -1:])) != 0)


def _spots(centres: Mask, radius: float) -> Floats:
    away = cv2.distanceTransform((~centres).astype(np.uint8), cv2.DIST_L2, 5)
    return np.asarray(np.clip(radius - away, 0, 1))


def _noise(shape: Shape, size: float, random: np.random.Generator) -> Floats:
    """Smooth noise of about unit deviation, with features of this size."""
    coarse = random.standard_normal([2 + round(side / size) for side in shape]).astype(np.float32)
    return np.asarray(cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC), np.float32)
