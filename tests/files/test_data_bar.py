import cv2
import numpy as np
import pytest
from PIL import Image

from phasebrush.files.images import read_image
from phasebrush.files.imaging.data_bar import bar_height
from tests.files.pictures import BAND_KINDS, BAR_STYLES, specimen, through_jpeg, with_band, with_bar

FIELD = specimen((480, 640))


@pytest.mark.parametrize("style", BAR_STYLES)
@pytest.mark.parametrize("quality", [None, 60])
def test_bars_are_found_to_the_row(style, quality):
    for seed, (columns, height) in enumerate([(400, 26), (640, 40), (1024, 70), (2560, 200)]):
        picture = with_bar(cv2.resize(FIELD, (columns, columns * 3 // 4)), height, style, seed)
        assert bar_height(through_jpeg(picture, quality) if quality else picture) == pytest.approx(height, abs=1)


@pytest.mark.parametrize("kind", BAND_KINDS)
def test_bands_of_specimen_are_not_bars(kind):
    for seed in range(16):
        picture = with_band(FIELD, 45 + 4 * seed, kind, seed)
        assert bar_height(cv2.GaussianBlur(picture, (0, 0), 0.7) if seed % 2 else picture) == 0, seed


def test_a_black_bar_under_a_specimen_that_is_mostly_black():
    assert bar_height(with_bar(np.where(FIELD > 175, FIELD, 0), 50)) == pytest.approx(50, abs=1)


def test_black_mount_above_a_black_bar_stays():
    picture = FIELD.copy()
    picture[-200:] = 0
    assert 36 <= bar_height(with_bar(picture, 40)) <= 44


def test_a_small_bar_under_a_stitched_section():
    assert bar_height(with_bar(np.tile(FIELD, (3, 10)), 40)) == 40


def test_a_twelve_bit_picture_with_sixteen_bit_print():
    picture = with_bar(FIELD, 50).astype(np.uint16)
    picture[:-50] *= 16
    picture[-50:] *= 257
    assert bar_height(picture) == 50


@pytest.mark.parametrize("turns", range(4))
def test_the_bar_is_excluded_however_the_picture_was_turned(tmp_path, turns):
    Image.fromarray(np.rot90(with_bar(FIELD, 50), turns)).save(tmp_path / "field.png")
    expected = np.zeros(FIELD.shape, bool)
    expected[-50:] = True
    assert np.array_equal(read_image(tmp_path / "field.png").excluded, np.rot90(expected, turns))


def test_a_line_printed_straight_onto_the_picture_is_excluded_and_a_scale_label_is_not():
    picture = FIELD.copy()
    cv2.putText(picture, "100 um", (540, 468), cv2.FONT_HERSHEY_SIMPLEX, 0.6, 255, 1)
    assert bar_height(picture) == 0
    cv2.putText(picture, "S4800 15.0kV 8.2mm x5.00k SE(M)", (8, 468), cv2.FONT_HERSHEY_SIMPLEX, 0.6, 255, 2)
    first_printed_row = np.flatnonzero((picture != FIELD).any(axis=1))[0]
    assert 0 <= bar_height(picture) - (480 - first_printed_row) <= 16
