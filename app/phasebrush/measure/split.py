"""Split touching islands at their necks: a watershed of the distance to the outline. No pixel is lost."""

import cv2
import numpy as np

from phasebrush.arrays import Array
from phasebrush.compute import kernel
from phasebrush.measure.runs import OWNER, ROW, START, STOP
from phasebrush.measure.shapes import Shapes, by_island

NECK = 0.75  # a neck is at most this share of the smaller part's width
LARGEST_BOX = 16_000_000  # pixels; a network that spans more is left whole, which bounds the memory
_ROUGHNESS = 1.0  # pixels by which the half-width of a smooth outline varies on a grid
_SMALLEST_PAIR = 20  # pixels; fewer cannot hold two parts that are deeper than their neck by the roughness
_SHEET = 2_000_000  # pixels of islands laid out together, so that tiny ones do not each pay for a library call


def split_touching(runs: Array, count: int) -> tuple[Array, int]:
    """A new run table in which each part is an island, and the number of islands."""
    shapes = Shapes.of(runs, count)
    top, left, bottom, right = shapes.boxes.astype(np.int64).T
    tall, wide = bottom - top + 1, right - left + 2
    tried = (shapes.area >= _SMALLEST_PAIR) & (tall * wide <= LARGEST_BOX)
    grouped, bounds = by_island(runs, count)
    tables = [runs[~tried[runs[:, OWNER]]]]
    width_class = np.where(tried, np.ceil(np.log2(wide)), 0)
    for level in np.unique(width_class[tried]):
        members = np.flatnonzero(width_class == level)
        sheets = np.cumsum(tall[members]) * 2**level // _SHEET
        for islands in np.split(members, np.flatnonzero(np.diff(sheets)) + 1):
            lengths = bounds[islands + 1] - bounds[islands]
            own = grouped[np.repeat(bounds[islands] - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())]
            first_row = np.cumsum(tall[islands]) - tall[islands] + 1
            shifts = np.repeat(np.column_stack([first_row - top[islands], 1 - left[islands]]), lengths, axis=0)
            parts = _split_sheet(own, shifts, (tall[islands].sum() + 1, wide[islands].max()))
            parts[:, OWNER] += count
            count = parts[:, OWNER].max() + 1
            tables.append(parts)
    table = np.concatenate(tables)
    table = table[np.argsort(table[:, ROW].astype(np.int64) << 32 | table[:, START], kind="stable")]
    return table, _renumber(table, int(count))


def _split_sheet(runs: Array, shifts: Array, shape: tuple[int, int]) -> Array:
    sheet = np.zeros(shape, np.uint8)
    _lay_out(runs, shifts, sheet)
    depth = cv2.distanceTransform(sheet, cv2.DIST_L2, cv2.DIST_MASK_PRECISE).ravel()
    pixels = np.flatnonzero(sheet).astype(np.int32)
    # Sixteenths of a pixel in 16 bits, which NumPy sorts in linear time.
    deepest_first = pixels[np.argsort(~(depth[pixels] * 16).astype(np.uint16), kind="stable")]
    return _runs_of_parts(runs, shifts, _flood(depth, deepest_first, shape[1]).reshape(shape))


@kernel()
def _lay_out(runs: Array, shifts: Array, sheet: Array) -> None:
    for run in range(len(runs)):
        for column in range(runs[run, START], runs[run, STOP]):
            sheet[runs[run, ROW] + shifts[run, 0], column + shifts[run, 1]] = 1


@kernel()
def _flood(depth: Array, deepest_first: Array, width: int) -> Array:
    """Each pixel's part. Basins grow from the deepest pixels, and merge unless they meet at a neck."""
    basin = np.zeros(len(depth), np.int32)
    parent, peak = np.zeros(len(deepest_first) + 1, np.int32), np.zeros(len(deepest_first) + 1, np.float32)
    basins = 0
    around = (-width, -1, 1, width, -width - 1, -width + 1, width - 1, width + 1)
    for pixel in deepest_first:
        own, steepest = 0, 0.0
        for step in around:
            if basin[pixel + step] and depth[pixel + step] > steepest:
                own, steepest = basin[pixel + step], depth[pixel + step]
        for step in around:
            if basin[pixel + step] and basin[pixel + step] != own:
                own, other = _root(parent, own), _root(parent, basin[pixel + step])
                low = max(own, other)  # the younger basin has the lower peak
                if depth[pixel] > NECK * peak[low] or peak[low] - depth[pixel] <= _ROUGHNESS:
                    own = parent[low] = min(own, other)
        if own == 0:
            basins += 1
            own = parent[basins] = basins
            peak[own] = depth[pixel]
        basin[pixel] = own
    for index in range(1, basins + 1):  # a parent is always older than its child
        parent[index] = parent[parent[index]]
    for pixel in deepest_first:
        basin[pixel] = parent[basin[pixel]]
    return basin


@kernel(inline="always")
def _root(parent: Array, basin: int) -> int:
    while parent[basin] != basin:
        parent[basin] = parent[parent[basin]]
        basin = parent[basin]
    return basin


@kernel()
def _runs_of_parts(runs: Array, shifts: Array, parts: Array) -> Array:
    table = np.empty((0, 4), np.int32)
    for filling in (False, True):
        found = 0
        for run in range(len(runs)):
            line, shift, start = parts[runs[run, ROW] + shifts[run, 0]], shifts[run, 1], runs[run, START]
            for column in range(runs[run, START] + 1, runs[run, STOP] + 1):
                if line[column + shift] != line[start + shift]:
                    if filling:
                        table[found, ROW], table[found, OWNER] = runs[run, ROW], line[start + shift]
                        table[found, START], table[found, STOP] = start, column
                    found, start = found + 1, column
        if not filling:
            table = np.empty((found, 4), np.int32)
    return table


@kernel()
def _renumber(runs: Array, most: int) -> int:
    numbers, count = np.zeros(most, np.int32), 0
    for run in range(len(runs)):
        owner = runs[run, OWNER]
        if numbers[owner] == 0:
            count += 1
            numbers[owner] = count
        runs[run, OWNER] = numbers[owner] - 1
    return count
