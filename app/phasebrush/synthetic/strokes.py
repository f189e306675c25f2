"""Synthetic brush strokes, as a careful user would paint them on a field whose truth is known."""

import cv2
import numpy as np
from numpy.random import Generator

from phasebrush.arrays import Array, Labels

_STEPS = 60  # pixels that the brush travels in one stroke
_RADIUS = 3
_TURNS = np.exp(1j * np.array([0, -0.2, 0.2]))
_HOP = 24


def strokes_from(truth: Labels, per_class: int = 6, seed: int = 0) -> Labels:
    """`per_class` strokes inside each class of `truth`. A phase too fine for a stroke gets a run of dabs."""
    rng = np.random.default_rng(seed)
    strokes = np.zeros(truth.shape, np.uint8)
    for label in np.flatnonzero(np.bincount(truth.ravel())[1:]) + 1:
        inside = truth == label
        depth = cv2.distanceTransform(np.pad(inside, 1).view(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
        roomy = depth >= min(1.9, depth.max())
        paint = np.zeros_like(strokes)
        for start in rng.choice(np.flatnonzero(roomy), per_class):
            row, column = divmod(int(start), truth.shape[1])
            _stroke(paint, depth, roomy, row, column, rng)
        strokes[inside & (paint > 0)] = label
    return strokes


def _stroke(paint: Labels, depth: Array, roomy: Array, row: int, column: int, rng: Generator) -> None:
    """Keep to the middle of the phase; where it ends, lift the brush and set it down close by."""

    def room(point: complex) -> float:
        y, x = round(point.imag), round(point.real)
        return min(depth[y, x], _RADIUS + 2) if 0 <= y < depth.shape[0] and 0 <= x < depth.shape[1] else 0

    position, heading = complex(column, row), np.exp(2j * np.pi * rng.random())
    steps = 0
    while steps < _STEPS:
        row, column = round(position.imag), round(position.real)
        cv2.circle(paint, (column, row), int(np.clip(room(position) - 0.5, 1, _RADIUS)), (1,), -1)
        heading = max(heading * np.exp(0.06j * rng.normal()) * _TURNS, key=lambda way: room(position + 3 * way))
        position += heading
        steps += 1
        if room(position) < 1.3:
            top, left = max(row - _HOP, 0), max(column - _HOP, 0)
            down, across = rng.choice(np.argwhere(roomy[top : row + _HOP, left : column + _HOP]))
            position, steps = complex(left + across, top + down), steps + 4
