"""Where a field's islands lie and what became of each, for the canvas and the tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from phasebrush.arrays import Array, Floats, Labels, Mask, Shape, Window
from phasebrush.measure.rules import Position, Rejection
from phasebrush.measure.runs import OWNER, START, STOP, in_rows, paint

COUNTED, DROPPED, REJECTED = 1, 2, 3
STATUS_NAMES = {COUNTED: "counted", DROPPED: "dropped by rule", REJECTED: "rejected"}
_BINS_PER_DECADE = 10
# Retraining moves outlines. Past these bounds on its area, an island is no longer the one that was rejected.
_MOST_GROWTH, _LEAST_REMAINDER = 1.5, 0.25
_OUTLINE_PIXELS = 8  # allowed besides, since a speck's area doubles when its outline shifts


@dataclass(frozen=True, slots=True, eq=False)
class IslandMap:
    """Islands are indexed from 0 in reading order. The tables that users see number them from 1."""

    shape: Shape
    runs: Array
    boxes: Array
    areas: Array
    status: Labels

    def __len__(self) -> int:
        return len(self.status)

    @property
    def any_dropped(self) -> bool:
        return bool((self.status != COUNTED).any())

    def counted(self, window: Window | None = None) -> Mask:
        return self._picture(self.status == COUNTED, window)

    def dropped(self, window: Window | None = None) -> Mask:
        """The pixels of islands that a rule dropped or the user rejected."""
        return self._picture(self.status != COUNTED, window)

    def statuses(self) -> Labels:
        """Each island's pixels hold its status, and the others 0."""
        return paint(self.runs, self.status, self._whole)

    def mask(self, indices: Sequence[int] | Array, window: Window | None = None) -> Mask:
        chosen = np.zeros(len(self), bool)
        chosen[np.asarray(indices, np.intp)] = True
        return self._picture(chosen, window)

    def box(self, index: int) -> Window:
        top, left, bottom, right = self.boxes[index].tolist()
        return slice(top, bottom), slice(left, right)

    def at(self, position: Position) -> int | None:
        row, column = position
        runs = in_rows(self.runs, slice(int(row), int(row) + 1))
        owners = runs[(runs[:, START] <= column) & (column < runs[:, STOP]), OWNER]
        return int(owners[0]) if len(owners) else None

    def held(self, rejected: Iterable[Rejection]) -> dict[int, list[Rejection]]:
        """The rejections that still hold, by island. The others have lapsed: their island is gone, or is another."""
        found: dict[int, list[Rejection]] = {}
        for rejection in dict.fromkeys(rejected):
            if (index := self.at(rejection[:2])) is not None:
                found.setdefault(index, []).append(rejection)
        return {index: own for index, own in found.items() if _alike([area for *_, area in own], self.areas[index])}

    def outside(self, rejected: Iterable[Rejection], indices: Iterable[int]) -> tuple[Rejection, ...]:
        """Without the rejections, holding or lapsed, that lie in these islands."""
        chosen = set(indices)
        return tuple(rejection for rejection in rejected if self.at(rejection[:2]) not in chosen)

    def toggled(self, rejected: Sequence[Rejection], position: Position) -> tuple[Rejection, ...]:
        """The rejections after a click, which rejects the island under it or restores it."""
        index = self.at(position)
        if index is None:
            return tuple(rejected)
        others = self.outside(rejected, [index])
        return others if index in self.held(rejected) else (*others, self.rejection(index))

    def rejection(self, index: int) -> Rejection:
        """It names the island's innermost pixel, which is the likeliest to be in it still after retraining."""
        rows, columns = window = self.box(index)
        inside = np.pad(self.mask([index], window), 1).view(np.uint8)
        depth = cv2.distanceTransform(inside, cv2.DIST_L1, 3, dstType=cv2.CV_8U)
        row, column = divmod(int(depth.argmax()), depth.shape[1])
        return rows.start + row - 1, columns.start + column - 1, int(self.areas[index])

    @property
    def _whole(self) -> Window:
        return slice(0, self.shape[0]), slice(0, self.shape[1])

    def _picture(self, chosen: Mask, window: Window | None) -> Mask:
        return paint(self.runs, chosen.view(np.uint8), window or self._whole).view(bool)


@dataclass(frozen=True, slots=True, eq=False)
class IslandTable:
    """One entry per island, dropped ones too. Lengths are in `unit`; x and y run from the image's top left corner."""

    unit: str
    status: Labels
    area: Floats
    diameter: Floats
    feret_max: Floats
    feret_min: Floats
    aspect_ratio: Floats
    orientation: Floats
    x: Floats
    y: Floats
    cut: Mask
    weight: Floats  # how many islands this one stands for after edge correction

    def __len__(self) -> int:
        return len(self.status)


def _alike(rejected_areas: list[int], area: int) -> bool:
    """Rejected islands that have only joined each other stay rejected."""
    least, most = _LEAST_REMAINDER * min(rejected_areas), _MOST_GROWTH * sum(rejected_areas)
    return bool(least - _OUTLINE_PIXELS <= area <= most + _OUTLINE_PIXELS)


def size_histogram(diameters: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Edge-corrected island numbers, and the edges of their bins. All fields share one logarithmic grid of bins."""
    used = weights > 0
    bins = np.floor(np.log10(diameters[used]) * _BINS_PER_DECADE).astype(np.intp)
    first = bins.min() if len(bins) else 0
    numbers = np.bincount(bins - first, weights[used], minlength=1).astype(float)
    return numbers, 10 ** ((first + np.arange(len(numbers) + 1)) / _BINS_PER_DECADE)
