"""Finds a scale bar that was drawn into the pixels, so that it has no say in how the field is lit."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from phasebrush.arrays import Array, Mask
from phasebrush.micrograph import gray

_STEEPER = 4  # times the squared slope of nine blocks in ten; a fainter bar hardly sways the light
_LEAST_LENGTH = 40  # pixels
_LABEL_REACH = 2  # blocks from the bar
_INK = 0.04  # of the field's range from its brightest or darkest, which allows for JPEG


def drawn_blocks(pixels: Array, steepness: Array, side: int) -> Mask:
    """The blocks of a bar and of its label. A bar is white or black, and has a dead straight, level edge."""
    usual = np.quantile(steepness, 0.9)
    steep = (steepness > _STEEPER * usual) & (usual > 0)  # a drawing has no other edges to go by
    bars = np.zeros(steep.shape, np.uint8)
    if steep.any():
        darkest, brightest = float(pixels.min()), float(pixels.max())
        for row, column in np.argwhere(steep):
            top, left = max(row * side - 4, 0), max(column * side - side, 0)
            part = (gray(pixels[top : top + side + 8, left : left + 3 * side]) - darkest) / (brightest - darkest)
            bars[row, column] = _has_level_edge(part > 1 - _INK) or _has_level_edge(part < _INK)
    near: Mask = steep & (cv2.dilate(bars, np.ones((2 * _LABEL_REACH + 1,) * 2, np.uint8)) > 0)
    return near


def _has_level_edge(ink: Mask) -> bool:
    if np.count_nonzero(ink, axis=1).max() < _LEAST_LENGTH:
        return False
    steps = sliding_window_view(np.diff(ink.view(np.int8), axis=0), _LEAST_LENGTH, axis=1)
    return bool((np.abs(steps.sum(axis=2)) == _LEAST_LENGTH).any())
