"""Take exposure, offset and uneven light out of a field, without looking at how much of each phase it holds.

The usual mean and standard deviation move with the phase fraction, which is the thing being measured. The gray
value *on the edges* lies midway between the phases however much there is of each, and the steepness of the edges
gives their contrast. Both are pooled over a wide neighbourhood.
"""

from __future__ import annotations

from dataclasses import dataclass

import cv2
import numpy as np

from phasebrush.arrays import Array, Floats, Window
from phasebrush.compute import Job, kernel, parallel_map
from phasebrush.features.filters import halved, smoothed
from phasebrush.features.tiles import mirrored, surroundings
from phasebrush.micrograph import gray

_BLOCK = 32
_HALO = 8
P = dict(reach=8.0, creach=4.0, mix=0.05, power=2.0, spread=1.0, noise=2.0, floor=0.02)


@dataclass(frozen=True, slots=True, eq=False)
class Lighting:
    peak: float  # the pixels' greatest size: dividing by it gives 8 and 16 bits the very same numbers
    level: Floats  # per block of 32×32 pixels, in units of the peak
    contrast: Floats

    @classmethod
    def of(cls, pixels: Array, tiles: list[Window], job: Job) -> Lighting:
        peak = max(float(pixels.max()), -float(pixels.min())) or 1.0
        sums = np.zeros((-(-pixels.shape[0] // _BLOCK), -(-pixels.shape[1] // _BLOCK), 6))

        def gather(tile: Window) -> None:
            job.check()
            half = halved(gray(mirrored(pixels, surroundings(tile, _HALO)))[None] / np.float32(peak))
            blocks = _edge_sums(half[0], smoothed(half)[0], P["power"])
            top, left = tile[0].start // _BLOCK, tile[1].start // _BLOCK
            sums[top : top + blocks.shape[0], left : left + blocks.shape[1]] = blocks

        parallel_map(gather, tiles)
        weight, value, square, steepness, plain, fine = _pooled(sums, P["reach"])
        level = np.where(weight > 1e-20, value / (weight + 1e-30), plain)
        weight, value, square, steepness, plain, fine = _pooled(sums, P["creach"])
        weight = weight + 1e-30
        variance = P["spread"] * np.maximum(square / weight - (value / weight) ** 2, 0) + 4 * steepness / weight
        # A blank field has no edges but its noise, which must not be stretched into structure.
        least = (P["noise"] * np.quantile(sums[..., 5], 0.1)) ** 2 + (P["floor"] * level) ** 2 + 1e-8
        return cls(peak, level.astype(np.float32), np.sqrt(variance + least).astype(np.float32))

    def evened(self, pixels: Array, window: Window) -> Floats:
        """A window's gray values as distances from the edges' level, in units of their contrast."""
        plane = gray(mirrored(pixels, window)) / np.float32(self.peak)
        _even_out(plane, window[0].start, window[1].start, self.level, 1 / self.contrast)
        return plane


def _pooled(sums: Array, reach: float) -> Array:
    near = cv2.GaussianBlur(sums, (0, 0), reach, borderType=cv2.BORDER_REFLECT)
    return np.moveaxis(near + P["mix"] * sums.mean(axis=(0, 1)), 2, 0) / (1 + P["mix"])


@kernel()
def _edge_sums(sharp: Floats, blur: Floats, power: float) -> Array:
    """Per block: the edge weight; its products with gray, gray² and slope²; plain gray; and fine detail."""
    margin, side = _HALO // 2, _BLOCK // 2
    sums = np.zeros(((len(blur) - 2 * margin) // side, (blur.shape[1] - 2 * margin) // side, 6))
    for row in range(margin, len(blur) - margin):
        for column in range(margin, blur.shape[1] - margin):
            value = np.float64(blur[row, column])
            across, down = blur[row, column + 1] - blur[row, column - 1], blur[row + 1, column] - blur[row - 1, column]
            slope = np.float64(across * across + down * down) / 4
            weight = slope if power == 2 else np.sqrt(slope) if power == 1 else slope * np.sqrt(slope)
            block = sums[(row - margin) // side, (column - margin) // side]
            block[0] += weight
            block[1] += weight * value
            block[2] += weight * value * value
            block[3] += weight * slope
            block[4] += value
            block[5] += abs(sharp[row, column] - value)
    return sums / side**2


@kernel()
def _even_out(plane: Floats, top: int, left: int, level: Floats, gain: Floats) -> None:
    height, width = plane.shape
    bands = np.empty((2, 2, width), np.float32)  # level and gain along the block rows above and below
    held = -1
    for row in range(height):
        down = min(max((top + row + 0.5) / _BLOCK - 0.5, 0), len(level) - 1)
        upper = int(down)
        if upper != held:
            held = upper
            for band in range(2):
                block_row = min(upper + band, len(level) - 1)
                for x in range(width):
                    across = min(max((left + x + 0.5) / _BLOCK - 0.5, 0), level.shape[1] - 1)
                    a = int(across)
                    b, part = min(a + 1, level.shape[1] - 1), across - a
                    bands[0, band, x] = level[block_row, a] * (1 - part) + level[block_row, b] * part
                    bands[1, band, x] = gain[block_row, a] * (1 - part) + gain[block_row, b] * part
        share, line = np.float32(down - upper), plane[row]
        for x in range(width):
            middle = bands[0, 0, x] + (bands[0, 1, x] - bands[0, 0, x]) * share
            line[x] = (line[x] - middle) * (bands[1, 0, x] + (bands[1, 1, x] - bands[1, 0, x]) * share)
