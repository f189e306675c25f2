"""Haralick's 14 texture values of the gray-level co-occurrence matrix."""

import cv2
import numpy as np

from phasebrush.arrays import Array, Floats, Labels, Mask

LEVELS = 8
_LEFT_OUT = LEVELS  # one level more, whose pairs are then dropped
_NEIGHBOURS = (
    (np.s_[:, :-1], np.s_[:, 1:]),
    (np.s_[:-1, :-1], np.s_[1:, 1:]),
    (np.s_[:-1, :], np.s_[1:, :]),
    (np.s_[:-1, 1:], np.s_[1:, :-1]),
)


def haralick_values(levels: Labels, measured: Mask) -> Floats:
    """The 14 values, averaged over four directions at distance 1. `levels` holds 0..7; the formulas count from 1."""
    levels = np.where(measured, levels, np.uint8(_LEFT_OUT))
    values = []
    for here, there in _NEIGHBOURS:
        pairs = levels[here] * np.uint8(LEVELS + 1) + levels[there]
        counts = cv2.calcHist([pairs], [0], None, [(LEVELS + 1) ** 2], [0, (LEVELS + 1) ** 2])
        counts = counts.reshape(LEVELS + 1, LEVELS + 1)[:LEVELS, :LEVELS].astype(float)
        values.append(_of_matrix((counts + counts.T) / max(2 * counts.sum(), 1)))
    mean: Floats = np.mean(values, axis=0)
    return mean


def _of_matrix(p: Floats) -> list[float]:
    level = np.arange(1, LEVELS + 1)
    i, j = np.meshgrid(level, level, indexing="ij")
    marginal = p.sum(axis=1)
    sums, differences = np.bincount((i + j).ravel(), p.ravel()), np.bincount(abs(i - j).ravel(), p.ravel())
    mean, variance = _moments(np.append(0, marginal))
    sum_mean, sum_variance = _moments(sums)
    entropy, marginal_entropy = _entropy(p), _entropy(marginal)
    shared = max(2 * marginal_entropy - entropy, 0)  # HXY1 and HXY2 both equal HX + HY
    # Q is similar to the square of this symmetric matrix, so the roots of its eigenvalues are these, unsigned.
    root = np.sqrt(np.where(marginal > 0, marginal, 1))
    roots = np.sort(abs(np.linalg.eigvalsh(p / np.outer(root, root))))
    flat = variance < 1e-12
    return [
        float(np.sum(p**2)),
        float(np.sum(p * (i - j) ** 2)),
        1.0 if flat else float(np.sum(p * (i - mean) * (j - mean))) / variance,
        variance,
        float(np.sum(p / (1 + (i - j) ** 2))),
        sum_mean,
        sum_variance,
        _entropy(sums),
        entropy,
        _moments(differences)[1],
        _entropy(differences),
        0.0 if flat else -shared / marginal_entropy,
        float(np.sqrt(1 - np.exp(-2 * shared))),
        float(roots[-2]),
    ]


def _moments(probabilities: Array) -> tuple[float, float]:
    value = np.arange(len(probabilities))
    mean = float(value @ probabilities)
    return mean, float((value - mean) ** 2 @ probabilities)


def _entropy(probabilities: Array) -> float:
    present = probabilities[probabilities > 0]
    return float(-present @ np.log2(present))
