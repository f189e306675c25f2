"""What the frame and the exclusions do to islands: which are cut, and how the rest make up for them."""

import numpy as np

from phasebrush.arrays import Array, Floats, Labels, Mask
from phasebrush.compute import kernel


def edge_weights(labels: Labels, runs: Array, boxes: Array, measured: int) -> tuple[Mask, Floats]:
    """Whether each island is cut, and its Miles–Lantuéjoul weight.

    An island stands for the measured area over the number of places where its box, with a one-pixel rim, lies wholly
    on measured pixels. One whose own box does not weighs 0. Counting and weighting by the same box keeps it unbiased.
    """
    top, left, bottom, right = boxes.T
    height, width = labels.shape
    tall, wide = bottom - top + 2, right - left + 2
    cut = (top == 0) | (left == 0) | (bottom == height) | (right == width)
    clear = ~cut
    if measured == labels.size:
        places = (height + 1.0 - tall[clear]) * (width + 1.0 - wide[clear])
    else:
        _meet_exclusions(labels, runs, boxes, cut, clear)
        places = _places(labels, tall[clear], wide[clear])
    weights = np.zeros(len(boxes))
    weights[clear] = measured / places
    return cut, weights


def _places(labels: Labels, tall: Array, wide: Array) -> Array:
    """In how many places a box of each size fits on measured pixels, from one pass over the image."""
    heights, height_rank = _ranked(tall, labels.shape[0])
    widths, width_rank = _ranked(wide, labels.shape[1])
    steps = np.zeros((2, len(heights) + 1, len(widths) + 1), np.int64)
    _tally_stretches(labels, height_rank, width_rank, steps)
    # A stretch of length L serves a span of heights, and holds L - w + 1 boxes of each width w up to L.
    stretches, length = steps.cumsum(axis=1)[..., ::-1].cumsum(axis=2)[..., ::-1]
    cell = height_rank[tall] - 1, width_rank[wide]
    places: Array = length[cell] - (wide - 1) * stretches[cell]
    return places


def _ranked(sizes: Array, most: int) -> tuple[Array, Array]:
    """The distinct sizes, and for each size up to `most` how many of them do not exceed it."""
    occurs = np.bincount(sizes, minlength=most + 1) > 0
    return np.flatnonzero(occurs), occurs.cumsum()


@kernel()
def _tally_stretches(labels: Labels, height_rank: Array, width_rank: Array, steps: Array) -> None:
    """For each row as a box's bottom, the longest stretches with a given number of measured pixels above them."""
    height, width = labels.shape
    above = np.zeros(width + 1, np.int32)
    levels, begins = np.zeros(width + 2, np.int64), np.zeros(width + 2, np.int64)
    for row in range(height):
        for column in range(width):
            above[column] = (above[column] + 1) * (labels[row, column] != 0)
        depth = current = 0
        for column in range(width + 1):
            if above[column] == current:
                continue
            current, begin = above[column], column
            while levels[depth] > current:
                begin, high, low = begins[depth], levels[depth], max(levels[depth - 1], current)
                depth -= 1
                length = column - begin
                for plane, amount in ((0, 1), (1, length)):
                    steps[plane, height_rank[low], width_rank[length]] += amount
                    steps[plane, height_rank[high], width_rank[length]] -= amount
            if levels[depth] < current:
                depth += 1
                levels[depth], begins[depth] = current, begin


@kernel()
def _meet_exclusions(labels: Labels, runs: Array, boxes: Array, cut: Mask, clear: Mask) -> None:
    height, width = labels.shape
    # How many excluded pixels lie left of each column, in the row above, the row itself and the row below.
    before = np.zeros((3, width + 1), np.int32)
    any_in_row = np.zeros(3, np.bool_)
    run = 0
    for row in range(-1, height):
        slot = (row + 1) % 3
        least = 255
        if row + 1 < height:
            for column in range(width):
                least = min(least, labels[row + 1, column])
        any_in_row[slot] = least == 0
        if least == 0:
            for column in range(width):
                before[slot, column + 1] = before[slot, column] + (labels[row + 1, column] == 0)
        while run < len(runs) and runs[run, 0] == row:
            island = runs[run, 3]
            for near in range(3):
                if any_in_row[near] and not cut[island]:
                    cut[island] = before[near, runs[run, 2] + 1] > before[near, runs[run, 1] - 1]
                    if before[near, boxes[island, 3] + 1] > before[near, boxes[island, 1] - 1]:
                        clear[island] = False
            run += 1
