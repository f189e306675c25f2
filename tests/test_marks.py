import numpy as np
import pytest

from phasebrush.marks import Marks
from tests.projects import painted


@pytest.mark.parametrize("seed", range(20))
def test_marks_follow_a_dense_array(seed):
    rng = np.random.default_rng(seed)
    shape = tuple(int(n) for n in rng.integers(1, 12, 2))
    marks, dense = Marks.empty(shape), np.zeros(shape, np.uint8)
    for _ in range(15):
        top, left = rng.integers(shape)
        height, width = rng.integers((shape[0] - top, shape[1] - left)) + 1
        window = np.s_[top : top + height, left : left + width]
        mask, value = rng.random((height, width)) < 0.8, rng.integers(4)
        marks = painted(marks, (top, left), mask, value)
        dense[window][mask] = value

        assert marks == Marks.from_dense(dense)
        assert np.array_equal(marks.dense(window), dense[window])
        assert marks.counts == {k: np.sum(dense == k) for k in np.unique(dense) if k}
        index, values = marks.marked()
        assert np.array_equal(index, np.flatnonzero(dense))
        assert np.array_equal(values, dense[dense > 0])
    sample, values = marks.marked(most=3)
    assert np.array_equal(dense.ravel()[sample], values)
    assert set(values) == set(marks.counts)
    assert np.bincount(values).max(initial=0) <= 3
    other = rng.integers(3, size=shape, dtype=np.uint8)
    assert np.array_equal(marks.covered_by(Marks.from_dense(other)).dense(), np.where(other, other, dense))
    assert np.array_equal(marks.filled(Marks.from_dense(other), 0).dense(), np.where(other, 0, dense))
    assert np.array_equal(marks.inverted().dense(), dense == 0)
    assert np.array_equal(marks.without(2).dense(), np.where(dense == 2, 0, dense))
