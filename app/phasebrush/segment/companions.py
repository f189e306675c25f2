"""Unpainted pixels whose class follows from a stroke nearby.

People brush the middle of wide areas, so strokes alone never show a phase's rim or the matrix between two islands,
and a colony of islands comes out as one blob. Each painted pixel therefore brings one companion. Half are the ends
of walks that stay at the painted gray, and take the painted class. The others lie a few pixels away, and count
only if their gray rules out every class but one, and that one is not the painted class.
"""

import numpy as np

from phasebrush.arrays import Array, Floats, Labels, Mask, Window
from phasebrush.compute import Job, kernel, parallel_map
from phasebrush.features.context import ContextFeatures
from phasebrush.features.filters import smoothed
from phasebrush.features.tiles import TILE, by_tile, grown
from phasebrush.segment.fair_sample import chance

_LONGEST_WALK, _LEGS = 128, 7
_NEAR = 6  # pixels
_WALK_WEIGHT, _NEAR_WEIGHT = 2.0, 1.2
_SAME_GRAY, _GRAY_BLUR = 0.35, 0.12  # in units of the edges' contrast
_ODDS = 2.5, 10  # of the likeliest class by gray against the next: from no weight to full weight
_CROSS = np.array([(0, 0), (0, 1), (1, 0), (0, -1), (-1, 0)])
_BINS = np.linspace(-4, 4, 257)


def walks(index: Array) -> Mask:
    """Which painted positions have a walk's end as their companion."""
    return chance(index, 1) < 0.5


def companions(features: ContextFeatures, index: Array, job: Job) -> tuple[Array, Floats]:
    """Each painted position's companion, and (n, 3): its own evened gray, and the least and greatest at the companion."""
    width = features.shape[1]
    found, grays = np.empty_like(index), np.empty((len(index), 3), np.float32)

    def search(group: tuple[Window, Array]) -> None:
        job.check()
        ranks = group[1]
        rows, columns = np.divmod(index[ranks], width)
        box = slice(rows.min(), rows.max() + 1), slice(columns.min(), columns.max() + 1)
        window = grown(box, _LONGEST_WALK + 8, features.shape)
        sharp = features.evened(window)
        soft = smoothed(sharp[None])[0]
        starts = np.stack([rows - window[0].start, columns - window[1].start], axis=1)
        draws = np.stack([chance(index[ranks], draw) for draw in range(2, 3 + _LEGS)], axis=1)
        ends = np.clip(starts + (draws[:, :2] * (2 * _NEAR + 1)).astype(int) - _NEAR, 0, np.array(soft.shape) - 1)
        walking = walks(index[ranks])
        ends[walking] = _walk(soft, starts[walking], draws[walking])
        found[ranks] = (ends[:, 0] + window[0].start) * width + ends[:, 1] + window[1].start
        gray = (sharp + soft) / 2
        around = np.clip(ends[:, None] + _CROSS, 0, np.array(gray.shape) - 1)
        near = gray[around[..., 0], around[..., 1]]
        grays[ranks] = np.stack([gray[starts[:, 0], starts[:, 1]], near.min(axis=1), near.max(axis=1)], axis=1)

    parallel_map(search, by_tile(index, features.shape, TILE))
    return found, grays


def companion_labels(labels: Labels, weights: Floats, grays: Floats, walking: Mask) -> tuple[Labels, Floats]:
    """Each companion's class, 0 if it has none, and its weight."""
    classes = np.unique(labels)
    bins = np.searchsorted(_BINS[1:], grays).clip(max=len(_BINS) - 1)
    spread = (1 + np.square((_BINS[:, None] - _BINS) / _GRAY_BLUR) / 3) ** -2
    likelihoods = np.array([spread @ np.bincount(bins[:, 0], weights * (labels == k), len(_BINS)) for k in classes])
    likelihoods = likelihoods / likelihoods.max(axis=1, keepdims=True) + 0.003
    ranked = np.sort(likelihoods, axis=0)
    certainty = np.interp(ranked[-1] / ranked[-2], _ODDS, (0, 1))[bins[:, 1:]].min(axis=1)
    darkest, brightest = classes[likelihoods.argmax(axis=0)][bins[:, 1:]].T
    by_gray = np.where((certainty > 0.01) & (darkest == brightest), darkest, 0)
    found = np.where(walking, labels, np.where(by_gray == labels, 0, by_gray)).astype(np.uint8)
    # A rare class's few pixels each weigh much; the companions that bound them must weigh as much in their class.
    counts = np.bincount(labels, weights)
    return found, weights * np.where(walking, _WALK_WEIGHT, _NEAR_WEIGHT * certainty * counts[found] / counts[labels])


@kernel()
def _walk(gray: Floats, starts: Array, draws: Array) -> Array:
    """Straight on until the gray changes, then in a new direction; `draws` hold the length and each direction."""
    ends = starts.copy()
    for walker in range(len(starts)):
        row, column = starts[walker, 0], starts[walker, 1]
        own, left = gray[row, column], int(_LONGEST_WALK * (0.3 + 0.7 * draws[walker, 0]))
        for turn in draws[walker, 1:]:
            down, across = np.sin(2 * np.pi * turn), np.cos(2 * np.pi * turn)
            top, side = row, column
            for step in range(1, left + 1):
                i, j = top + int(np.rint(step * down)), side + int(np.rint(step * across))
                if not (0 <= i < gray.shape[0] and 0 <= j < gray.shape[1]) or abs(gray[i, j] - own) > _SAME_GRAY:
                    break
                row, column = i, j
                left -= 1
        ends[walker, 0], ends[walker, 1] = row, column
    return ends
