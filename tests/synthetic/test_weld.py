import numpy as np
import pytest
from scipy import ndimage

from phasebrush.files.images import read_image
from phasebrush.files.label_images import read_strokes, read_truth
from phasebrush.resources import resource
from phasebrush.synthetic.strokes import strokes_from
from phasebrush.synthetic.weld import FERRITE, GAMMA2, PRIMARY_AUSTENITE, weld_field

SHAPE = (384, 512)


def test_a_seed_names_one_field():
    assert np.array_equal(weld_field(SHAPE, 1).pixels, weld_field(SHAPE, 1).pixels)
    assert np.mean(weld_field(SHAPE, 1).truth == weld_field(SHAPE, 2).truth) < 0.7


@pytest.mark.parametrize("seed", range(3))
def test_the_amount_of_gamma2_changes_nothing_else(seed):
    none, usual, triple = (weld_field(SHAPE, seed, gamma2=amount) for amount in (0, 1, 3))
    shares = [np.mean(field.two_class == 2) for field in (none, usual, triple)]
    assert shares == pytest.approx([0, 0.045, 0.135], rel=0.12)
    assert (triple.truth[usual.truth == GAMMA2] == GAMMA2).all()
    assert np.array_equal(np.where(triple.truth == GAMMA2, FERRITE, triple.truth), none.truth)
    away = ndimage.distance_transform_edt(usual.truth != GAMMA2) > 12
    assert np.mean(none.pixels[away] == usual.pixels[away]) > 0.999


def test_gray_alone_does_not_tell_the_two_austenites_apart():
    field = weld_field(SHAPE, uneven=0)
    ferrite, gamma2, primary = (
        np.median(field.pixels[ndimage.binary_erosion(field.truth == phase, iterations=3)])
        for phase in (FERRITE, GAMMA2, PRIMARY_AUSTENITE)
    )
    assert abs(gamma2 - primary) < 0.1 * (primary - ferrite)


def test_light_depth_and_tint_keep_the_specimen():
    plain = weld_field(SHAPE, uneven=0)
    dim = weld_field(SHAPE, exposure=0.5, uneven=0, bits=16)
    assert dim.pixels.mean() / 257 == pytest.approx(plain.pixels.mean() / 2, rel=0.01)
    kept = ndimage.uniform_filter(weld_field(SHAPE, uneven=0.4).pixels / plain.pixels, 5)
    assert (kept.min(), kept.max()) == pytest.approx((0.6, 1), abs=0.02)
    tinted = weld_field(SHAPE, tint=True)
    assert tinted.pixels.shape == (*SHAPE, 3)
    assert np.array_equal(tinted.truth, plain.truth)


def test_strokes_are_sparse_right_and_in_every_class():
    truth = weld_field(SHAPE).truth
    strokes = strokes_from(truth, per_class=3, seed=4)
    assert np.array_equal(strokes, strokes_from(truth, per_class=3, seed=4))
    assert np.array_equal(strokes[strokes > 0], truth[strokes > 0])
    assert all(100 < count < 2000 for count in np.bincount(strokes.ravel(), minlength=4)[1:])


def test_the_shipped_sample_is_the_default_field():
    field, sample = weld_field(), read_image(resource("sample", "synthetic-weld.tif"))
    truth = read_truth(resource("sample", "synthetic-weld-truth.png"), sample.shape)
    strokes = read_strokes(resource("sample", "synthetic-weld-strokes.png"), sample.shape)
    assert sample.pixel_size_um == pytest.approx(field.pixel_size_um)
    assert not sample.excluded.any()
    assert np.abs(sample.pixels.astype(int) - field.pixels).mean() < 0.5  # OpenCV rounds differently on some processors
    assert np.mean(truth == field.two_class) > 0.999
    assert np.array_equal(strokes[strokes > 0], truth[strokes > 0])
    assert np.unique(strokes).tolist() == [0, 1, 2]
