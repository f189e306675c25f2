"""Find images that show the same field, even if one was saved again, resized, brightened, turned or mirrored."""

from collections.abc import Sequence

import numpy as np

from phasebrush.grade.method import Description

_LEAST_CORRELATION = 0.95
_BLOCK = 512  # images compared with all others at a time


def first_copies(descriptions: Sequence[Description]) -> list[int]:
    """For each image, the position of the first one that shows the same field: its own, unless it is a copy."""
    if not descriptions:
        return []
    sketches = np.array([description.sketch for description in descriptions], float)
    # Second differences both ways: uneven light and banding are shared by different fields, and drop out.
    detail = np.diff(np.diff(sketches, 2, axis=1), 2, axis=2)
    lengths = np.linalg.norm(detail, axis=(1, 2), keepdims=True)
    blank = lengths <= 1e-4 * np.abs(sketches).max(axis=(1, 2), keepdims=True)
    detail = (detail / np.where(blank, np.inf, lengths)).astype(np.float32)
    poses = [
        np.rot90(way, turn, (1, 2)).reshape(len(way), -1) for way in (detail, detail[:, ::-1]) for turn in range(4)
    ]
    first = list(range(len(detail)))
    for start in range(0, len(detail), _BLOCK):
        block = poses[0][start : start + _BLOCK]
        alike = np.any([block @ pose.T > _LEAST_CORRELATION for pose in poses], axis=0)
        for index, matches in enumerate(alike, start):
            if matches[:index].any():
                first[index] = first[int(matches.argmax())]
    return first
