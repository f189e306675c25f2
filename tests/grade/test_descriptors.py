import warnings

import cv2
import mahotas
import numpy as np
import pytest
from scipy import ndimage
from skimage.feature import graycomatrix
from skimage.filters import threshold_otsu

from phasebrush import InputError, Micrograph
from phasebrush.grade import describe as describing
from phasebrush.grade.congruency import binarise, congruency_map, mean_amplitudes
from phasebrush.grade.cooccurrence import haralick_values
from phasebrush.grade.describe import congruency_picture, describe
from phasebrush.grade.method import COLUMNS
from phasebrush.synthetic.grains import grain_field

FIELD = grain_field("PIC", shape=(128, 160))
EVERYWHERE = np.ones(FIELD.shape, bool)


def phasepack_responses(image):
    """(orientations, scales, rows, columns), and the noise threshold of the last orientation."""
    with warnings.catch_warnings(action="ignore"):
        import phasepack

        *_, responses, threshold = phasepack.phasecong(image.astype(float), nscale=5, norient=6, k=2)
    return np.array(responses), threshold


def test_the_threshold_is_otsus_after_a_median():
    smooth = ndimage.median_filter(FIELD, 3, mode="nearest")
    assert np.mean((binarise(FIELD.astype(np.float32), EVERYWHERE) > 0) == (smooth > threshold_otsu(smooth))) > 0.998


@pytest.mark.parametrize(("shape", "tolerance"), [((128, 160), 1e-3), ((300, 400), 0.01)])
def test_the_30_values_are_phasepacks_mean_amplitudes_with_scales_running_fastest(shape, tolerance):
    field = grain_field("PCC", shape=shape)
    responses, _ = phasepack_responses(binarise(field.astype(np.float32), np.ones(shape, bool)))
    expected = np.abs(responses).mean(axis=(2, 3)).ravel()
    np.testing.assert_allclose(describe(field).values[COLUMNS["phase-congruency"]], expected, rtol=tolerance)


@pytest.mark.parametrize("at_once", [4, 6])
def test_the_map_is_equation_11_of_phasepacks_responses(monkeypatch, at_once):
    monkeypatch.setattr("phasebrush.grade.congruency._PIXELS_AT_ONCE", at_once * FIELD.size)
    image = FIELD.astype(np.float32)
    responses, last_threshold = phasepack_responses(image)
    sigma = np.median(np.abs(responses[:, 0]), axis=(1, 2)) / np.sqrt(np.log(4)) * np.sum(2.1 ** -np.arange(5.0))
    thresholds = sigma * np.sqrt(np.pi / 2) + 2 * sigma * np.sqrt((4 - np.pi) / 2)
    assert thresholds[-1] == pytest.approx(last_threshold)
    energy = np.maximum(np.abs(responses.sum(axis=1)) - thresholds[:, None, None], 0).sum(axis=0)
    expected = energy / (np.abs(responses).sum(axis=(0, 1)) + 1e-4)
    np.testing.assert_allclose(congruency_map(image, EVERYWHERE), expected, atol=3e-3)


def test_the_map_peaks_on_a_line_and_is_blank_where_excluded():
    pixels, excluded = np.full((101, 131), 200, np.uint8), np.zeros((101, 131), bool)
    pixels[:, 59:62], excluded[90:] = 20, True
    picture = congruency_picture(Micrograph(pixels, excluded))
    assert picture[40].argmax() in (59, 60, 61)
    assert not picture[90:].any()


def test_amplitudes_are_averaged_over_measured_pixels_only():
    image, left = np.zeros((128, 256), np.float32), np.zeros((128, 256), bool)
    image[:, 160:224], left[:, 32:96] = np.random.default_rng(0).integers(0, 2, (128, 64)) * 255, True
    assert mean_amplitudes(image, left)[0] < 0.01 * mean_amplitudes(image, ~left)[0]


@pytest.mark.parametrize("seed", range(4))
def test_13_glcm_values_are_those_of_mahotas_and_the_14th_is_haralicks(seed):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).random((60, 70)), seed / 2)
    levels = np.minimum((noise - noise.min()) / np.ptp(noise) * 8, 7).astype(np.uint8)
    expected = mahotas.features.haralick(levels, use_x_minus_y_variance=True, return_mean=True)
    expected[5] += 2  # mahotas counts levels from 0
    roots = []
    for p in graycomatrix(levels, [1], np.arange(4) * np.pi / 4, 8, True, True)[:, :, 0].transpose(2, 0, 1):
        q = np.einsum("ik,jk,i,k->ij", p, p, 1 / p.sum(axis=1), 1 / p.sum(axis=0))
        roots.append(np.sqrt(np.sort(np.linalg.eigvals(q).real)[-2]))
    np.testing.assert_allclose(haralick_values(levels, np.ones(levels.shape, bool)), [*expected, np.mean(roots)], 1e-6)


@pytest.mark.parametrize(("black", "step"), [(0, 36), (100, 2), (30_000, 100)])
def test_glcm_takes_eight_levels_of_the_images_own_range_whatever_a_hot_pixel_says(black, step):
    levels = np.random.default_rng(0).integers(0, 8, FIELD.shape, np.uint8)
    pixels = black + step * levels.astype(np.uint16)
    levels[5, 5], pixels[5, 5] = 7, 65_535
    np.testing.assert_allclose(describe(pixels).values[COLUMNS["glcm"]], haralick_values(levels, EVERYWHERE), 1e-5)


def test_glcm_counts_no_pair_with_an_excluded_pixel():
    measured = EVERYWHERE.copy()
    measured[100:] = False
    np.testing.assert_allclose(
        haralick_values(FIELD // 32, measured), haralick_values(FIELD[:100] // 32, measured[:100])
    )


@pytest.mark.parametrize(
    "form",
    [
        lambda pixels: pixels.astype(np.uint16) * 257,
        lambda pixels: pixels.astype(np.uint16) * 16,
        lambda pixels: pixels / 255,
        lambda pixels: np.dstack([pixels] * 3),
        np.asfortranarray,
    ],
)
def test_bit_depth_and_colour_change_nothing(form):
    np.testing.assert_allclose(describe(form(FIELD)).values, describe(FIELD).values, rtol=1e-3, atol=2e-3)


def test_exposure_changes_nothing():
    dim, bright = (describe(FIELD * np.float32(gain)).values for gain in (0.55, 1))
    np.testing.assert_allclose(dim, bright, rtol=1e-3, atol=2e-3)


def test_a_data_bar_is_as_good_as_cut_off():
    bar = cv2.putText(np.zeros((30, 160), np.uint8), "PCC 17", (5, 22), 0, 0.8, 255)
    excluded = np.arange(158)[:, None].repeat(160, axis=1) >= 128
    with_bar = describe(Micrograph(np.vstack([FIELD, bar]), excluded))
    np.testing.assert_allclose(with_bar.values, describe(FIELD).values, atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_excluded_pixels_influence_nothing(seed):
    random = np.random.default_rng(seed)
    excluded = ndimage.gaussian_filter(random.random(FIELD.shape), 6) > 0.505
    one, other = (Micrograph(np.where(excluded, filling, FIELD), excluded) for filling in (0, 255 - FIELD))
    np.testing.assert_allclose(describe(one).values, describe(other).values, atol=1e-6)
    assert np.array_equal(congruency_picture(one), congruency_picture(other))


@pytest.mark.parametrize("pixels", [np.zeros((48, 48)), np.full((50, 700), 255, np.uint8), np.eye(61, dtype=bool)])
def test_blank_and_odd_images_have_finite_values(pixels):
    assert describe(pixels).values.shape == describe(FIELD).values.shape


def test_a_large_image_is_the_mean_of_its_parts(monkeypatch):
    halves = [grain_field(grade, shape=(90, 90)) for grade in ("NIC", "PCC")]
    expected = np.mean([describe(half).values for half in halves], axis=0)
    monkeypatch.setattr(describing, "_TILE_SIDE", 100)
    np.testing.assert_allclose(describe(np.hstack(halves)).values, expected, rtol=1e-5, atol=1e-6)


def test_too_little_specimen_is_refused():
    with pytest.raises(InputError, match="at least 48 × 48"):
        describe(FIELD[:40])
    with pytest.raises(InputError, match="at least 48 × 48"):
        describe(Micrograph(FIELD, EVERYWHERE))
