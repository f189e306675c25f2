import numpy as np
import pytest

from phasebrush.measure.field import measure_field
from phasebrush.measure.rules import Rules
from phasebrush.project.review import has_moved


def figures(second, third=0, rejected=()):
    """So many pixels in 10,000 of classes 2 and 3."""
    labels = np.repeat(np.uint8([2, 1, 3]), [second, 10_000 - second - third, third]).reshape(100, 100)
    return measure_field(labels, None, Rules(), rejected).measurement


@pytest.mark.parametrize(
    ("then", "now", "moved"),
    [
        ((400,), (419,), False),
        ((400,), (421,), True),
        ((400,), (379,), True),
        ((0,), (4,), False),
        ((0,), (6,), True),
        ((400, 3000), (400, 3200), True),
        ((400,), (400, 0, ((0, 0, 400),)), True),
    ],
)
def test_a_review_outlasts_small_shifts_only(then, now, moved):
    assert has_moved(figures(*then), figures(*now)) == moved
