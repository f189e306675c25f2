"""The published features: 18 Gabor responses of 3×3 pixels, and the gray value.

Every kernel is point-symmetric, so all 19 are mixes of five numbers: the centre and the four sums of opposite
neighbours. The classifiers work on five orthonormal coordinates of that span, which keep every distance.
"""

import numpy as np
from numpy.typing import ArrayLike

from phasebrush.arrays import Array, Floats, Window
from phasebrush.compute import kernel
from phasebrush.micrograph import Micrograph, as_micrograph, gray

_WAVELENGTHS_AND_SIGMAS = ((2.5, 1.96), (3.0, 1.40), (3.5, 1.68))
_DEGREES = (0, 45, 90, 135, 225, 315)


def _bank() -> Floats:
    """(19, 5): each feature's weights for the centre and the row, column, falling and rising pairs."""
    y, x = np.array([(0, 0), (0, 1), (1, 0), (1, 1), (1, -1)]).T
    weights = [
        np.exp(-(x**2 + y**2) / (2 * sigma**2)) * np.cos(2 * np.pi * (x * np.cos(turn) + y * np.sin(turn)) / wavelength)
        for wavelength, sigma in _WAVELENGTHS_AND_SIGMAS
        for turn in np.deg2rad(_DEGREES)
    ]
    return np.array([*weights, [1, 0, 0, 0, 0]])


def _axes() -> Floats:
    """(19, 5), orthonormal. Brightness comes first, so that the boxes of a k-d tree lie along the cloud of pixels."""
    patterns = np.array([(1, 2, 2, 2, 2), (0, 1, -1, 0, 0), (0, 0, 0, 1, -1), (0, 0, 0, 1, 1), (1, 0, 0, 0, 0)])
    axes, triangle = np.linalg.qr(_BANK @ patterns.T)
    signed: Floats = axes * np.sign(np.diag(triangle))
    return signed


_BANK = _bank()
_AXES = np.ascontiguousarray(_axes().T)
_TO_SPAN = (_AXES @ _BANK).round(9).astype(np.float32)  # rounded, so that exact zeros are the same everywhere


def gabor19(image: Micrograph | ArrayLike) -> Floats:
    """(rows, columns, 19) float32 in the pixels' own units. Edges are mirrored.

    (λ, σ) is (2.5, 1.96), (3, 1.40), then (3.5, 1.68); inside each, θ is 0, 45, 90, 135, 225 and 315°; gray is last.
    """
    sums = _mixed(gray(as_micrograph(image).pixels), None, np.eye(5, dtype=np.float32))
    return sums @ _BANK.T.astype(np.float32)


def gabor_span(plane: Floats, window: Window | None = None) -> Floats:
    """(rows, columns, 5) float32 for a window of a gray plane. A pixel's bits never depend on the window."""
    return _mixed(plane, window, _TO_SPAN)


def gabor_span_at(plane: Floats, index: Array) -> Floats:
    """(n, 5): what `gabor_span` gives at these positions in reading order."""
    height, width = plane.shape
    rows, columns = np.divmod(index, width)
    steps = np.arange(-1, 2)
    patches = plane[
        np.clip(rows[:, None] + steps[:, None, None], 0, height - 1), np.clip(columns[:, None] + steps, 0, width - 1)
    ]
    strip = np.zeros((3, 3 * len(index) + 2), np.float32)  # the patches side by side, so that one kernel serves both
    strip[:, :-2] = patches.reshape(3, -1)
    return np.ascontiguousarray(_mix_inside(strip, _TO_SPAN)[0, ::3])


def split_by_span(rows: Floats) -> tuple[Floats, Floats]:
    """For (n, 19) rows, the five coordinates and the distance from the span, which is 0 for rows of `gabor19`."""
    return _project(rows, _AXES)


def _mixed(plane: Floats, window: Window | None, weights: Floats) -> Floats:
    window = window or (slice(0, plane.shape[0]), slice(0, plane.shape[1]))
    rows, columns = (slice(max(side.start - 1, 0), side.stop + 1) for side in window)
    missing = [(int(side.start == 0), int(side.stop == size)) for side, size in zip(window, plane.shape, strict=True)]
    framed = np.pad(plane[rows, columns], missing, "edge")
    return _mix_inside(np.ascontiguousarray(framed, np.float32), weights)


@kernel()
def _mix_inside(framed: Floats, weights: Floats) -> Floats:
    height, width = framed.shape[0] - 2, framed.shape[1] - 2
    mixed = np.empty((height, width, 5), np.float32)
    line = np.empty((5, width), np.float32)
    for row in range(height):
        above, level, below = framed[row], framed[row + 1], framed[row + 2]
        for axis in range(5):
            centre, across, down = weights[axis, 0], weights[axis, 1], weights[axis, 2]
            falling, rising = weights[axis, 3], weights[axis, 4]
            for x in range(width):
                line[axis, x] = (
                    centre * level[x + 1]
                    + across * (level[x] + level[x + 2])
                    + down * (above[x + 1] + below[x + 1])
                    + falling * (above[x] + below[x + 2])
                    + rising * (above[x + 2] + below[x])
                )
        for x in range(width):
            for axis in range(5):
                mixed[row, x, axis] = line[axis, x]
    return mixed


@kernel()
def _project(rows: Floats, axes: Floats) -> tuple[Floats, Floats]:
    inside, outside = np.empty((len(rows), 5), np.float32), np.empty(len(rows), np.float32)
    for row in range(len(rows)):
        whole = 0.0
        for feature in range(19):
            whole += np.float64(rows[row, feature]) ** 2
        left = whole
        for axis in range(5):
            along = 0.0
            for feature in range(19):
                along += axes[axis, feature] * rows[row, feature]
            inside[row, axis] = along
            left -= along**2
        outside[row] = np.sqrt(left) if left > 1e-12 * whole else 0  # less than that is float32's rounding
    return inside, outside
