"""Take exposure, offset and uneven light out of a field, without looking at how much of each phase it holds.

The usual mean and standard deviation move with the phase fraction, which is the thing being measured. The gray
value *on the edges* lies midway between the phases however much there is of each, and the steepness of the edges
gives their contrast. Both are pooled over a wide neighbourhood.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import cv2
import numpy as np

from phasebrush.arrays import Array, Floats, Window
from phasebrush.compute import Job, kernel, one_blas_thread, parallel_map
from phasebrush.features.drawn_bar import drawn_blocks
from phasebrush.features.filters import halved, smoothed
from phasebrush.features.tiles import mirrored, surroundings
from phasebrush.micrograph import gray

_BLOCK = 32
_HALO = 8
_LEVEL_REACH, _CONTRAST_REACH = 4.0, 2.0  # σ in blocks
_LEANING = 0.05  # of every neighbourhood toward the whole field
_LEAST_CONTRAST = 0.6  # as a share of the field's
_LAMP_SWING = 0.4, 0.8  # of the level across a field: a trend up to the first is light, one past the second is specimen


@dataclass(frozen=True, slots=True, eq=False)
class Lighting:
    peak: float  # the pixels' greatest size: dividing by it gives 8 and 16 bits the very same numbers
    level: Floats  # per block of 32×32 pixels, in units of the peak
    contrast: Floats
    vividness: Floats  # (2,): the field's contrast over its level, and over its noise

    @classmethod
    def of(cls, pixels: Array, tiles: list[Window], job: Job) -> Lighting:
        peak = max(float(pixels.max()), -float(pixels.min())) or 1.0
        sums = _block_sums(pixels, peak, tiles, job)
        sums[drawn_blocks(pixels, sums[..., 3] / (sums[..., 0] + 1e-30), _BLOCK), :4] = 0
        weight = sums[..., 0] + 1e-30
        value, square, steepness = (sums[..., part] / weight for part in (1, 2, 3))
        say = weight / (weight + 5 * weight.mean())  # capped, so that a pit cannot outvote the rest
        value = np.where(weight > 1e-20, value, sums[..., 4])
        lamp = _lamp(value, say)
        level, usual_level = _pooled(value - lamp, say, _LEVEL_REACH)
        level += lamp
        spread = np.maximum(square - 2 * level * value + level**2, 0)
        logs, usual_log = _pooled(np.log(0.3 * spread + 4 * steepness + 1e-8) / 2, say, _CONTRAST_REACH)
        # Where there is no edge but noise, as inside a very large grain, the noise must not be stretched.
        usual = np.exp(usual_log)
        contrast = np.maximum(np.exp(logs), _LEAST_CONTRAST * usual)
        vividness = usual / (np.array([abs(usual_level), np.quantile(sums[..., 5], 0.1)]) + 1e-4)
        return cls(peak, *(part.astype(np.float32) for part in (level, contrast, vividness)))

    def for_blank_field(self, faintest: Floats) -> Lighting | None:
        """None, unless this field is so much flatter than the faintest training field that its edges are mere noise.

        Then it gets that field's contrast, and looks as blank as it is.
        """
        if not (self.vividness < np.array([0.35, 0.5]) * faintest).all():
            return None
        return replace(self, contrast=np.maximum(self.contrast, faintest[0] * np.abs(self.level)))

    def evened(self, pixels: Array, window: Window) -> Floats:
        """A window's gray values as distances from the edges' level, in units of their contrast."""
        plane = gray(mirrored(pixels, window)) / np.float32(self.peak)
        _even_out(plane, window[0].start, window[1].start, self.level, 1 / self.contrast)
        return plane


def _block_sums(pixels: Array, peak: float, tiles: list[Window], job: Job) -> Array:
    sums = np.zeros((*(-(-length // _BLOCK) for length in pixels.shape[:2]), 6))

    def gather(tile: Window) -> None:
        job.check()
        half = halved(gray(mirrored(pixels, surroundings(tile, _HALO)))[None] / np.float32(peak))
        rows, columns = (slice(side.start // _BLOCK, side.stop // _BLOCK) for side in surroundings(tile, 0))
        sums[rows, columns] = _edge_sums(half[0], smoothed(half)[0])

    parallel_map(gather, tiles)
    return sums


def _lamp(values: Array, say: Array) -> Array:
    """The tilt and bowl of the levels, as far as they explain them. Pooling would flatten these at the frame."""
    y, x = np.meshgrid(*(np.linspace(-1, 1, count) for count in values.shape), indexing="ij")
    weights = say.ravel() / say.sum()
    terms = np.stack([y, x, y * y, x * x, x * y]).reshape(5, -1)
    with one_blas_thread():
        usual = weights @ values.ravel()
        terms -= (terms @ weights)[:, None]
        changes = values.ravel() - usual
        trend = np.linalg.solve(terms * weights @ terms.T + 0.003 * np.eye(5), terms @ (weights * changes)) @ terms
        explained = 1 - weights @ (changes - trend) ** 2 / (weights @ changes**2 + 1e-20)
    trend *= np.sqrt(max(explained, 0))
    lamp: Array = trend * np.interp(np.ptp(trend) / (abs(usual) + 1e-9), _LAMP_SWING, (1, 0))
    return lamp.reshape(values.shape)


def _pooled(values: Array, say: Array, reach: float) -> tuple[Array, float]:
    """The weighted mean around each block, leaning on that of the whole field, which is also given."""
    pairs = np.dstack([values * say, say])
    overall = pairs.mean(axis=(0, 1))
    near = cv2.GaussianBlur(pairs, (0, 0), reach, borderType=cv2.BORDER_REFLECT) + _LEANING * overall
    return near[..., 0] / near[..., 1], overall[0] / overall[1]


@kernel()
def _edge_sums(sharp: Floats, blur: Floats) -> Array:
    """Per block, the means of: slope², which is the edge weight; its products with gray, gray² and slope²;
    plain gray; and fine detail."""
    margin, side = _HALO // 2, _BLOCK // 2
    sums = np.zeros(((len(blur) - 2 * margin) // side, (blur.shape[1] - 2 * margin) // side, 6))
    for block_row in range(sums.shape[0]):
        for block_column in range(sums.shape[1]):
            weights = values = squares = slopes = plain = fine = 0.0
            for row in range(margin + block_row * side, margin + (block_row + 1) * side):
                for x in range(margin + block_column * side, margin + (block_column + 1) * side):
                    value = np.float64(blur[row, x])
                    across, down = blur[row, x + 1] - blur[row, x - 1], blur[row + 1, x] - blur[row - 1, x]
                    weight = np.float64(across * across + down * down) / 4
                    weights += weight
                    values += weight * value
                    squares += weight * value * value
                    slopes += weight * weight
                    plain += value
                    fine += abs(sharp[row, x] - value)
            for part, total in enumerate((weights, values, squares, slopes, plain, fine)):
                sums[block_row, block_column, part] = total / side**2
    return sums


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
