import numpy as np
import pytest
from scipy import ndimage

from phasebrush.features.fill import filled
from phasebrush.features.filters import halved, local_shape, smoothed
from phasebrush.features.tiles import mirrored


@pytest.mark.parametrize("shape", [(1, 1), (2, 5), (37, 64)])
def test_blurs_match_scipy(shape):
    planes = np.random.default_rng(0).random((2, *shape), np.float32)
    taps = np.array([1, 4, 6, 4, 1]) / 16
    expected = ndimage.correlate(planes, np.outer(taps, taps)[None], mode="nearest")
    assert smoothed(planes) == pytest.approx(expected, abs=1e-6)
    assert np.array_equal(halved(planes), smoothed(planes)[:, ::2, ::2])


def test_local_shape_of_a_quadratic_is_its_gradient_and_hessian():
    y, x = np.mgrid[-3:4, -3:4].astype(np.float32)
    low, high = np.linalg.eigvalsh([[2, 0.5], [0.5, -4]])
    turn = 2 * np.arctan2(4, 3)
    found = local_shape(3 * x + 4 * y + x * x + 0.5 * x * y - 2 * y * y)[:, 3, 3]
    assert found == pytest.approx([5, high, -low, 5 * np.cos(turn), 5 * np.sin(turn)], abs=1e-5)


def test_mirrored_matches_numpy_far_past_the_edges():
    pixels = np.arange(35).reshape(5, 7)
    padded = np.pad(pixels, 30, "symmetric")
    rng = np.random.default_rng(0)
    for _ in range(300):
        (top, left), (height, width) = rng.integers(-15, 15, 2), rng.integers(1, 15, 2)
        found = mirrored(pixels, np.s_[top : top + height, left : left + width])
        assert np.array_equal(found, padded[30 + top :, 30 + left :][:height, :width])


@pytest.mark.parametrize("seed", range(20))
def test_a_fill_uses_measured_pixels_alone(seed):
    rng = np.random.default_rng(seed)
    pixels = rng.permutation(600).reshape(20, 30).astype(np.uint16)
    excluded = ndimage.uniform_filter(rng.random(pixels.shape), 5) > rng.uniform(0.42, 0.55)
    result = filled(pixels, excluded)
    assert np.array_equal(result[~excluded], pixels[~excluded])
    assert np.isin(result, pixels[~excluded]).all()
