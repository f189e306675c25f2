"""Bayes for the context features: each class's posterior as a weighted sum of bell-shaped kernels. Light to import."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np

from phasebrush.arrays import Array, Floats
from phasebrush.features.context_layout import WIDTH
from phasebrush.segment.samples import damaged, saved_arrays

_LARGEST_WEIGHT = 1e6  # far above any fit's, and low enough that no sum overflows


@dataclass(frozen=True, slots=True, eq=False)
class Mixture:
    """A row goes to `z = row @ projection + offset`; its outputs are `[bells(z, centres), z] @ readout`.

    For Bayes, the outputs are the classes' posteriors less their mean. For OPF, they are the space that it works in.
    """

    projection: Floats  # (WIDTH, d)
    offset: Floats  # (d,)
    centres: Floats  # (c, d)
    readout: Floats  # (c + d, outputs)
    faintest: Floats  # (2,): the least vividness of a training field

    def outputs(self, rows: Array) -> Floats:
        points = rows @ self.projection + self.offset
        return np.hstack([bells(points, self.centres), points]) @ self.readout

    def to_arrays(self) -> dict[str, Array]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Mixture:
        shapes = {"projection": "wd", "offset": "d", "centres": "cd", "readout": "io", "faintest": "v"}
        parts = saved_arrays(arrays, **{name: (np.float32, shape) for name, shape in shapes.items()})
        mixture = cls(*parts)
        fits = len(mixture.projection) == WIDTH and len(mixture.readout) == sum(mixture.centres.shape)
        if not fits or len(mixture.faintest) != 2 or max(np.abs(part).max() for part in parts) > _LARGEST_WEIGHT:
            raise damaged("weights")
        return mixture


def bells(points: Floats, centres: Floats) -> Floats:
    """(n, c): `1 / (1 + distance²)²`, a Student's t bell. Its tails keep far pixels with their nearest class."""
    spans = points @ (-2 * centres.T)
    spans += np.einsum("ij,ij->i", points, points)[:, None]
    spans += 1 + np.einsum("ij,ij->i", centres, centres)
    spans *= spans
    heights: Floats = np.reciprocal(spans, out=spans)
    return heights
