"""Find images that show the same field, even if one was saved again, resized, brightened, turned or mirrored."""

from collections.abc import Sequence

import numpy as np

from phasebrush.arrays import Floats
from phasebrush.grade.method import Description

_LEAST_CORRELATION = 0.88
_BLOCK = 512  # images compared with all others at a time


def first_copies(descriptions: Sequence[Description]) -> list[int]:
    """For each image, the position of the first one that shows the same field: its own, unless it is a copy."""
    if not descriptions:
        return []
    detail = np.array([_detail(description.sketch.astype(float)) for description in descriptions], np.float32)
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


def _detail(sketch: Floats) -> Floats:
    """What is particular to a field, at unit length; zeros for a blank one."""
    # Second differences both ways: uneven light and banding are shared by different fields, and drop out.
    detail = np.diff(np.diff(sketch, 2, axis=0), 2, axis=1)
    sizes = np.abs(detail)[np.abs(detail) > 1e-4 * np.abs(sketch).max()]
    if not sizes.size:
        return np.zeros_like(detail)
    # So are a scale bar and an eyepiece's rim, whose few strong edges must not outweigh the structure.
    limit = np.quantile(sizes, 0.3)
    detail = np.clip(detail, -limit, limit)
    return np.asarray(detail / np.linalg.norm(detail))
