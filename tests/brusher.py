"""A repeatable stand-in for a person who looks at the overlay and brushes over its worst errors."""

import cv2
import numpy as np


def corrected(strokes, labels, truth, count):
    """`strokes` with `count` more, each inside one phase, where the errors lie densest."""
    strokes = strokes.copy()
    classes = [k for k in np.flatnonzero(np.bincount(truth.ravel())) if k]
    wrong = [np.float32((truth == k) & (labels != k) & (strokes == 0)) for k in classes]
    need = np.array([cv2.GaussianBlur(errors, (0, 0), 3) * errors for errors in wrong])
    for _ in range(count):
        if not need.any():
            break
        rank, row, column = map(int, np.unravel_index(need.argmax(), need.shape))
        window = np.s_[max(row - 14, 0) : row + 15, max(column - 14, 0) : column + 15]
        ys, xs = np.mgrid[: truth[window].shape[0], : truth[window].shape[1]]
        ys, xs = ys + window[0].start - row, xs + window[1].start - column
        lines = [np.abs(ys * np.cos(turn) - xs * np.sin(turn)) <= 2 for turn in np.arange(6) * np.pi / 6]
        line = max(lines, key=lambda each: wrong[rank][window][each].sum())
        pieces = cv2.connectedComponents(np.uint8(line & (truth[window] == classes[rank])))[1]
        strokes[window][pieces == pieces[(ys == 0) & (xs == 0)]] = classes[rank]
        need[rank, max(row - 30, 0) : row + 31, max(column - 30, 0) : column + 31] = 0
    return strokes


def overlap(labels, truth, k):
    """Intersection over union of one class, on the pixels that have a truth."""
    found, true = labels[truth > 0] == k, truth[truth > 0] == k
    return np.sum(found & true) / np.sum(found | true)
