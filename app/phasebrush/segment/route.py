"""What the engine needs from a feature set, and the bookkeeping of training rows that both sets share."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

from phasebrush.arrays import Array, Labels, Shape, Window
from phasebrush.compute import Job
from phasebrush.marks import Marks
from phasebrush.segment.model import Fitted
from phasebrush.segment.placement import Placement

ClassifyTile = Callable[[Window, bool], tuple[Labels, Labels]]  # (tile, in view) to labels and doubt, a pixel wider


class Features(Protocol):
    shape: Shape

    @property
    def nbytes(self) -> int: ...

    def prepare(self, job: Job) -> None:
        """Do the work that must come before any reading, or what a cancelled call has left of it."""

    def rows(self, index: Array, job: Job) -> Array: ...


class Samples(Protocol):
    """The training rows of one field."""

    @property
    def labels(self) -> Labels: ...


class Route(Protocol):
    def features(self, pixels: Array, side: int, job: Job) -> Features: ...

    def samples(self, features: Any, placement: Placement, strokes: Marks, before: Any, job: Job) -> Samples:
        """The rows under these strokes. Those in `before`, the field's last samples or None, are not read again."""

    def fit(self, samples: Sequence[Any], survey: Array, classifier: str) -> Fitted: ...

    def classifier(self, fitted: Fitted, classes: Labels, features: Any, job: Job) -> ClassifyTile: ...


def reused(
    index: Array, known_index: Array, known: Sequence[Array], read: Callable[[Array], Sequence[Array]]
) -> list[Array]:
    """Tables with a row per position: copied from `known` where `known_index` (rising) has it, otherwise read."""
    places = np.searchsorted(known_index, index)
    old = places < len(known_index)
    old[old] = known_index[places[old]] == index[old]
    tables = []
    for rank, fresh in enumerate(read(index[~old])):
        table = np.empty((len(index), *fresh.shape[1:]), fresh.dtype)
        table[~old] = fresh
        if old.any():
            table[old] = known[rank][places[old]]
        tables.append(table)
    return tables
