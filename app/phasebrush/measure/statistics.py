"""Means over fields and their 95 % intervals, after ASTM E562 and E1245."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from phasebrush.arrays import Array, Floats

AIM_RA = 10.0
_FALSE_ALARMS = 0.05  # the share of normally scattered zones in which a field is called outlying
_FEWEST_TO_JUDGE = 5


@dataclass(frozen=True, slots=True)
class Summary:
    n: int
    mean: float
    s: float | None = None  # None for one field
    ci: float | None = None  # half the 95 % interval

    @property
    def ra(self) -> float | None:
        """The relative accuracy, in percent."""
        return 100 * self.ci / self.mean if self.ci is not None and self.mean > 0 else None

    @property
    def more_fields(self) -> int | None:
        """How many more fields would reach 10 %RA, if the mean and s stayed as they are."""
        if self.s is None or self.ra is None:
            return None
        if self.ra <= AIM_RA:
            return 0
        ratio = 100 * self.s / (AIM_RA * self.mean)
        # The normal quantile gives a count that is too low, by less than four fields.
        counts = max(self.n + 1, math.floor((1.959 * ratio) ** 2)) + np.arange(8 + int(ratio**2 / 100))
        return int(counts[_t(counts) * ratio <= np.sqrt(counts)][0]) - self.n


def summarise(values: Iterable[float | None]) -> Summary | None:
    """Of the values that are known, or None if none is."""
    known = np.array([value for value in values if value is not None], float)
    if len(known) < 2:
        return Summary(1, float(known[0])) if len(known) else None
    s = float(known.std(ddof=1))
    return Summary(len(known), float(known.mean()), s, float(_t(len(known))) * s / math.sqrt(len(known)))


def running(values: Sequence[float]) -> list[Summary]:
    """The summary after the first field, the first two, and so on."""
    if not values:
        return []
    shifted, n = np.array(values, float) - values[0], np.arange(1, len(values) + 1)
    means = shifted.cumsum() / n
    s = np.sqrt(np.maximum((shifted**2).cumsum() - n * means**2, 0)[1:] / n[:-1])
    rest = (n[1:], means[1:] + values[0], s, _t(n[1:]) * s / np.sqrt(n[1:]))
    return [Summary(1, values[0]), *(Summary(*row) for row in zip(*(part.tolist() for part in rest), strict=True))]


def outlyingness(percentages: Sequence[float]) -> Floats:
    """Each value's distance from the rest, scaled so that above 1 it is outlying. Too few values all get 0.

    Grubbs's test, repeated without the farthest value so that two outliers do not hide each other (Rosner).
    """
    values = np.array(percentages, float)
    scores, rest = np.zeros(len(values)), np.arange(len(values))
    if len(values) < _FEWEST_TO_JUDGE:
        return scores
    # Without a floor, fields that agree closely would make an outlier of a trivial difference.
    least_s = max(0.02 * float(np.median(values)), 0.02)
    farthest = []
    for _ in range(len(values) // 4):
        n, t = len(rest), _t(len(rest) - 1, _FALSE_ALARMS / len(rest))
        bound = (n - 1) * t / math.sqrt(n * (n - 2 + t**2))
        scores[rest] = np.abs(values[rest] - values[rest].mean()) / (bound * max(values[rest].std(ddof=1), least_s))
        farthest.append(rest[scores[rest].argmax()])
        rest = rest[rest != farthest[-1]]
    scores[farthest[::-1]] = np.maximum.accumulate(scores[farthest[::-1]])  # farther than an outlier is outlying too
    return scores


def _t(fields: Array | int, outside: float = 0.05) -> Floats:
    from scipy.special import stdtrit

    quantile: Floats = stdtrit(fields - 1, 1 - outside / 2)
    return quantile
