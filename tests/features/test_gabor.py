import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial.distance import pdist

from phasebrush.features.gabor import gabor19, gabor_span, gabor_span_at

PLANE = np.random.default_rng(0).uniform(0, 255, (37, 53)).astype(np.float32)


@pytest.mark.parametrize("plane", [PLANE, PLANE[:1, :1], PLANE[:, :1], PLANE.astype(np.uint8).T])
def test_features_are_the_published_filters(plane):
    y, x = np.mgrid[-1:2, -1:2]
    expected = []
    for wavelength, sigma in ((2.5, 1.96), (3, 1.4), (3.5, 1.68)):
        for theta in np.radians([0, 45, 90, 135, 225, 315]):
            along, across = x * np.cos(theta) + y * np.sin(theta), -x * np.sin(theta) + y * np.cos(theta)
            weights = np.exp(-(along**2 + across**2) / (2 * sigma**2)) * np.cos(2 * np.pi * along / wavelength)
            expected.append(ndimage.convolve(plane.astype(float), weights, mode="reflect"))
    assert np.allclose(gabor19(plane), np.dstack([*expected, plane]), atol=1e-3)


def test_colour_with_equal_channels_is_gray():
    assert np.array_equal(gabor19(np.dstack([PLANE] * 3)), gabor19(PLANE))


def test_five_coordinates_keep_every_distance():
    assert np.allclose(pdist(gabor_span(PLANE)[:9].reshape(-1, 5)), pdist(gabor19(PLANE)[:9].reshape(-1, 19)), 1e-4)


def test_windows_and_single_pixels_have_the_bits_of_the_whole():
    rng, whole = np.random.default_rng(1), gabor_span(PLANE)
    for _ in range(100):
        window = tuple(slice(*np.sort(rng.choice(size + 1, 2, replace=False))) for size in PLANE.shape)
        assert np.array_equal(gabor_span(PLANE, window), whole[window])
    for index in (rng.permutation(PLANE.size), np.arange(0)):
        assert np.array_equal(gabor_span_at(PLANE, index), whole.reshape(-1, 5)[index])
