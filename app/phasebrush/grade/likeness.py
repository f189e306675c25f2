"""How like the graded images a new one is, whichever descriptor grades it."""

import numpy as np

from phasebrush.arrays import Array, Floats
from phasebrush.grade.scaling import Scaling

_CLIP = 8  # standard deviations; wider than the classifiers' since odd values are the point here
_RIDGE = 0.3


class Likeness:
    def __init__(self, values: Floats, labels: Array) -> None:
        self._scaling = Scaling.standardising("combined", values, labels, _CLIP)
        self._known = self._scaling.apply(values)

    def nearest(self, values: Floats, count: int) -> Array:
        """The positions of each image's most similar graded images, (images, count)."""
        apart = np.square(self._known).sum(axis=1) - 2 * self._scaling.apply(values) @ self._known.T
        return np.argsort(apart, axis=1, kind="stable")[:, :count]

    def strangeness(self, values: Floats) -> Floats:
        """A shrunk Mahalanobis distance: differing as the graded images do among themselves counts for little."""
        centre = self._known.mean(axis=0)
        known, offsets = self._known - centre, self._scaling.apply(values) - centre
        covariance = known.T @ known / len(known) + np.float32(_RIDGE) * np.eye(len(centre), dtype=np.float32)
        return np.asarray(np.sqrt(np.mean(offsets * np.linalg.solve(covariance, offsets.T).T, axis=1)))
