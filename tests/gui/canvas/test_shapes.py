import numpy as np
import pytest
from skimage.measure import label, points_in_poly

from phasebrush.gui.canvas.shapes import brush_segment, polygon, rectangle_corners
from phasebrush.marks import Marks

SHAPE = (23, 31)
CENTRES = np.indices(SHAPE).reshape(2, -1).T + 0.5


@pytest.mark.parametrize("seed", range(60))
def test_a_brush_covers_the_pixels_within_its_radius_of_the_path(seed):
    rng = np.random.default_rng(seed)
    start, end = rng.uniform(-8, 38, (2, 2))
    end = (start, (start[0], end[1]), (end[0], start[1]), end, end)[seed % 5]
    diameter = int(rng.integers(1, 30))
    one, other = np.floor([start, end]) + 0.5
    along = np.clip((CENTRES - one) @ (other - one) / max(np.sum((other - one) ** 2), 1), 0, 1)
    distance = np.hypot(*(CENTRES - one - along[:, None] * (other - one)).T).reshape(SHAPE)

    assert brush_segment(SHAPE, start, end, diameter) == Marks.from_dense(distance <= diameter / 2 + 1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_the_finest_brush_leaves_no_gap(seed):
    start, end = np.random.default_rng(seed).uniform(0, 23, (2, 2))
    line = brush_segment(SHAPE, start, end, 1).dense()
    assert label(line).max() == 1
    assert line[tuple(start.astype(int))] == line[tuple(end.astype(int))] == 1


@pytest.mark.parametrize("seed", range(40))
def test_a_polygon_holds_the_pixels_whose_centres_are_inside(seed):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(-10, 40, (rng.integers(3, 9), 2))
    assert polygon(SHAPE, corners) == Marks.from_dense(points_in_poly(CENTRES, corners).reshape(SHAPE))


def test_a_rectangle_beyond_the_image_is_all_of_it_and_one_beside_it_is_nothing():
    assert polygon(SHAPE, rectangle_corners((99, 99), (-5, -5))).counts == {1: 23 * 31}
    assert not polygon(SHAPE, rectangle_corners((-9, 0), (-2, 9)))


def test_a_stroke_across_a_gigapixel_costs_its_outline():
    stroke = brush_segment((30_000, 30_000), (0, 0), (29_999, 29_999), 9)
    assert len(stroke.starts) <= 60_000
    assert stroke.counts[1] == pytest.approx(9 * 30_000 * 2**0.5, rel=0.03)
