"""Each island's size and shape, in pixels, from a run table."""

from dataclasses import dataclass

import numpy as np

from phasebrush.arrays import Array, Floats
from phasebrush.compute import kernel


@dataclass(frozen=True, slots=True, eq=False)
class Shapes:
    area: Floats
    boxes: Array  # (islands, 4): top, left, bottom, right, the last two one past the end
    moments: Floats  # (islands, 5): centre row and column; variance of rows, of columns, and their covariance

    @classmethod
    def of(cls, runs: Array, count: int) -> "Shapes":
        return cls(*_sums(runs, count))

    @property
    def diameter(self) -> Floats:
        """Of the circle with the same area."""
        diameter: Floats = np.sqrt(self.area * (4 / np.pi))
        return diameter

    @property
    def width(self) -> Floats:
        """The short axis of the ellipse with the same second moments."""
        rows, columns, both = self.moments[:, 2:].T
        least = (rows + columns) / 2 - np.sqrt(((rows - columns) / 2) ** 2 + both**2)
        width: Floats = 4 * np.sqrt(least + 1 / 12)  # a pixel's own variance
        return width

    @property
    def orientation(self) -> Floats:
        """Of the long axis, in degrees from 0 to 180, anticlockwise from the horizontal as seen on screen."""
        rows, columns, both = self.moments[:, 2:].T
        degrees: Floats = np.degrees(np.arctan2(-2 * both, columns - rows) / 2).round(9) % 180
        return degrees


def feret_lengths(runs: Array, count: int) -> tuple[Floats, Floats]:
    """The greatest and least caliper length of each island's outline, drawn through the middles of pixel edges."""
    lengths = _feret_lengths(*by_island(runs, count))
    return lengths[:, 0], lengths[:, 1]


def by_island(runs: Array, count: int) -> tuple[Array, Array]:
    """The runs regrouped island by island, each still in reading order, and where each island begins and ends."""
    return _by_island(runs, count)


@kernel()
def _sums(runs: Array, count: int) -> tuple[Floats, Array, Floats]:
    area, boxes, moments = np.zeros(count), np.zeros((count, 4), np.int32), np.zeros((count, 5))
    origins = np.zeros(count, np.int32)  # sums are taken from each island's first pixel, to keep their digits
    for run in range(len(runs)):
        row, start, stop, island = runs[run, 0], runs[run, 1], runs[run, 2], runs[run, 3]
        if area[island] == 0:
            boxes[island, 0], boxes[island, 1], origins[island] = row, start, start
        boxes[island, 1] = min(boxes[island, 1], start)
        boxes[island, 2] = row + 1
        boxes[island, 3] = max(boxes[island, 3], stop)
        length, down, across = float(stop - start), row - boxes[island, 0], (start + stop - 1) / 2 - origins[island]
        area[island] += length
        moments[island, 0] += length * down
        moments[island, 1] += length * across
        moments[island, 2] += length * down * down
        moments[island, 3] += length * (across * across + (length * length - 1) / 12)
        moments[island, 4] += length * down * across
    for island in range(count):
        down, across = moments[island, 0] / area[island], moments[island, 1] / area[island]
        moments[island, 0], moments[island, 1] = down + boxes[island, 0], across + origins[island]
        moments[island, 2] = moments[island, 2] / area[island] - down * down
        moments[island, 3] = moments[island, 3] / area[island] - across * across
        moments[island, 4] = moments[island, 4] / area[island] - down * across
    return area, boxes, moments


@kernel()
def _by_island(runs: Array, count: int) -> tuple[Array, Array]:
    bounds = np.zeros(count + 2, np.int64)
    for run in range(len(runs)):
        bounds[runs[run, 3] + 2] += 1
    for island in range(count):
        bounds[island + 2] += bounds[island + 1]
    grouped = np.empty_like(runs)
    for run in range(len(runs)):
        slot = runs[run, 3] + 1
        for column in range(4):
            grouped[bounds[slot], column] = runs[run, column]
        bounds[slot] += 1
    return grouped, bounds[:-1]


@kernel()
def _feret_lengths(grouped: Array, bounds: Array) -> Floats:
    count, most = len(bounds) - 1, 0
    for island in range(count):
        most = max(most, grouped[bounds[island + 1] - 1, 0] - grouped[bounds[island], 0] + 1)
    lengths, hull = np.empty((count, 2)), np.empty((6 * most + 2, 2), np.int64)
    for island in range(count):
        corners = _hull(grouped, bounds[island], bounds[island + 1], hull)
        greatest, least = 0, np.inf
        for corner in range(corners):
            y, x = hull[corner, 0], hull[corner, 1]
            dy, dx = hull[corner + 1, 0] - y, hull[corner + 1, 1] - x
            depth = 0
            for other in range(corners):
                v, u = hull[other, 0] - y, hull[other, 1] - x
                greatest, depth = max(greatest, v * v + u * u), max(depth, abs(dy * u - dx * v))
            least = min(least, depth * depth / (dy * dy + dx * dx))
        lengths[island, 0], lengths[island, 1] = np.sqrt(greatest) / 2, np.sqrt(least) / 2
    return lengths


@kernel()
def _hull(grouped: Array, first: int, end: int, hull: Array) -> int:
    """Andrew's monotone chain in half pixels, down the left side and up the right. The first corner ends it again."""
    size = 0
    for side in (1, -1):
        floor, last_row = max(size, 1), -1
        for step in range(end - first):
            run = first + step if side == 1 else end - 1 - step
            row = grouped[run, 0]
            if row == last_row:
                continue
            last_row, column = row, grouped[run, 1] if side == 1 else grouped[run, 2] - 1
            for offset in (-1, 0, 1):
                y, x = 2 * row + side * offset, 2 * column - side * (offset == 0)
                while size > floor:
                    dy, dx = hull[size - 1, 0] - hull[size - 2, 0], hull[size - 1, 1] - hull[size - 2, 1]
                    if dy * (x - hull[size - 2, 1]) - dx * (y - hull[size - 2, 0]) > 0:
                        break
                    size -= 1
                if size == 0 or y != hull[size - 1, 0] or x != hull[size - 1, 1]:
                    hull[size, 0], hull[size, 1] = y, x
                    size += 1
    if hull[size - 1, 0] == hull[0, 0] and hull[size - 1, 1] == hull[0, 1]:
        return size - 1
    hull[size, 0], hull[size, 1] = hull[0, 0], hull[0, 1]
    return size
