import tracemalloc

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from skimage.measure import label

from phasebrush.gui.canvas import frame
from phasebrush.gui.canvas.backdrop import Backdrop, Contrast
from phasebrush.gui.canvas.canvas import Canvas
from phasebrush.gui.canvas.layers import Layer, colour_table, sample
from phasebrush.gui.canvas.scale_bar import scale_bar
from phasebrush.gui.canvas.shapes import brush_segment
from phasebrush.gui.canvas.tools import BrushTool
from phasebrush.gui.canvas.view import View
from phasebrush.marks import Marks
from tests.user import NO_BUTTON, NO_KEYS, drag, screen

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
COLOURS = colour_table({1: "#ff0000", 2: "#00ff00", 3: "#0000ff"})


@pytest.fixture
def canvas(qtbot):
    canvas = Canvas()
    canvas.resize(600, 400)
    canvas.show()
    yield canvas
    canvas.hide()
    canvas.deleteLater()


def show(canvas, pixels):
    canvas.set_backdrop(Backdrop(pixels, Marks.empty(pixels.shape[:2])))


@pytest.mark.parametrize("seed", range(25))
def test_sampling_runs_and_arrays_is_indexing(seed):
    rng = np.random.default_rng(seed)
    labels = rng.choice(np.uint8([0, 0, 0, 1, 7]), rng.integers(1, 30, 2))
    rows, columns = (np.sort(rng.integers(side, size=rng.integers(1, 40))) for side in labels.shape)
    for values in (labels, Marks.from_dense(labels)):
        assert np.array_equal(sample(values, rows, columns), labels[np.ix_(rows, columns)])


@pytest.mark.parametrize("zoom", [0.3, 1, 2.7, 9])
def test_image_and_labels_are_drawn_where_the_pointer_finds_them(canvas, zoom):
    pixels, labels = np.zeros((1500, 2000), np.uint8), np.zeros((1500, 2000), np.uint8)
    pixels[700:720, 900:920], labels[690:700, 900:920] = 255, 1
    show(canvas, pixels)
    canvas.set_layer("labels", Layer(labels, COLOURS))
    canvas.centre_on((710.3, 911.6), zoom)
    shown = screen(canvas)[:300]  # above the scale bar
    for found, middle in (
        ((shown[..., 0] > 127) & (shown[..., 0] == shown[..., 2]), (710, 910)),
        ((shown == RED).all(axis=2), (695, 910)),
    ):
        y, x = np.argwhere(found).mean(axis=0) + 0.5
        assert canvas.view.to_image(QPointF(x, y)) == pytest.approx(middle, abs=0.75 / zoom)


def test_zoomed_out_labels_are_never_averaged_but_the_image_is(canvas):
    stripes = np.indices((2400, 3000)).sum(axis=0) % 2
    show(canvas, np.uint8(stripes * 200))
    assert np.all(screen(canvas)[50:300, 100:500] == 100)
    canvas.set_layer("labels", Layer(np.uint8(1 + 2 * stripes), COLOURS))
    assert set(map(tuple, screen(canvas)[50:300, 100:500].reshape(-1, 3).tolist())) == {RED, BLUE}


def test_a_fine_stroke_stays_whole_when_zoomed_far_out(canvas):
    shape = (4000, 4000)
    show(canvas, np.zeros(shape, np.uint8))
    for start, end in (((1003, 500), (1003, 3500)), ((200, 2001), (3200, 2001)), ((200, 200), (3200, 3200))):
        canvas.set_layer("strokes", Layer(brush_segment(shape, start, end, 1), COLOURS, "rimmed"))
        extent = np.ptp(np.argwhere((screen(canvas) == RED).all(axis=2)), axis=0)
        assert extent == pytest.approx(np.subtract(end, start) * canvas.view.zoom, abs=2)
        assert label((screen(canvas) == RED).all(axis=2)).max() == 1


@pytest.mark.parametrize("style", ["fill", "outline", "rimmed", "hatched"])
def test_redrawing_a_part_equals_redrawing_all(canvas, style):
    rng = np.random.default_rng(0)
    show(canvas, rng.integers(256, size=(100, 140, 3), dtype=np.uint8))
    labels = np.kron(rng.integers(4, size=(10, 14)), np.ones((10, 10))).astype(np.uint8)
    canvas.set_layer("labels", Layer(labels, COLOURS, style))
    before = screen(canvas)
    window, labels = np.s_[33:58, 41:77], labels.copy()
    labels[window] = 2
    canvas.set_layer("labels", Layer(labels, COLOURS, style), window)
    partly = screen(canvas)
    canvas.set_layer("labels", None)
    canvas.set_layer("labels", Layer(labels, COLOURS, style))
    assert np.array_equal(partly, screen(canvas))
    assert not np.array_equal(partly, before)


def test_a_very_large_screen_is_coarse_only_while_the_view_moves(canvas, qtbot, monkeypatch):
    monkeypatch.setattr(frame, "_MOST_PIXELS", 1000)
    monkeypatch.setattr(canvas, "devicePixelRatioF", lambda: 2)
    show(canvas, np.zeros((300, 400), np.uint8))
    canvas.grab()
    assert not canvas._frame.coarse
    canvas.zoom_by(2)
    canvas.grab()
    assert canvas._frame.coarse
    qtbot.waitUntil(lambda: bool(canvas._frame and not canvas._frame.coarse))


def test_the_wheel_zooms_about_the_pointer(canvas):
    show(canvas, np.zeros((500, 700), np.uint8))
    pointer, before = QPointF(410, 95), canvas.view
    wheel = QWheelEvent(
        pointer, pointer, QPoint(), QPoint(0, 360), NO_BUTTON, NO_KEYS, Qt.ScrollPhase.NoScrollPhase, False
    )
    QApplication.sendEvent(canvas.viewport(), wheel)
    assert canvas.view.zoom == pytest.approx(before.zoom * 1.25**3)
    assert canvas.view.to_image(pointer) == pytest.approx(before.to_image(pointer))


def test_space_and_the_middle_button_pan_and_paint_nothing(canvas):
    show(canvas, np.zeros((500, 700), np.uint8))
    strokes, brush = [], BrushTool("")
    brush.finished.connect(strokes.append)
    canvas.set_tool(brush)
    before = canvas.view
    drag(canvas, [(100, 100), (130, 150)], Qt.MouseButton.MiddleButton)
    QTest.keyPress(canvas, Qt.Key.Key_Space)
    drag(canvas, [(100, 100), (110, 120)])
    QTest.keyRelease(canvas, Qt.Key.Key_Space)
    assert (before.top - canvas.view.top, before.left - canvas.view.left) == pytest.approx((40, 70))
    assert not strokes
    drag(canvas, [(100, 100), (100, 199)])
    assert [stroke.counts for stroke in strokes] == [{1: 100}]


def test_drawing_a_huge_section_allocates_by_the_screen(canvas):
    shape = (10_000, 10_000)
    show(canvas, np.zeros(shape, np.uint8))
    canvas.set_layer("labels", Layer(np.zeros(shape, np.uint8), COLOURS))
    canvas.set_layer("marks", Layer(Marks.empty(shape), COLOURS, "rimmed"))
    tracemalloc.start()
    screen(canvas)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10_000_000


@pytest.mark.parametrize("dtype", [np.uint16, np.int32, np.float32, np.float64])
def test_a_flat_deep_image_is_stretched_and_its_data_bar_has_no_say(dtype):
    pixels = np.tile(np.arange(1000, 1100), (100, 1)).astype(dtype)
    pixels[90:] = 60_000
    backdrop = Backdrop(pixels, Marks.from_dense(pixels == 60_000))
    ramp = backdrop.drawn(View(0, 0, 1, 100, 100), Contrast())[10, :, 0]
    assert ramp == pytest.approx(np.linspace(0, 255, 100), abs=1)
    assert backdrop.drawn(View(0, 0, 1, 100, 100), Contrast(brightness=0.3))[10, 50, 0] > ramp[50] + 30


@pytest.mark.parametrize(
    "pixels", [np.ones((1, 1), bool), np.full((3, 4000), np.nan), np.zeros((1201, 1, 3), np.int16)]
)
def test_odd_images_are_drawn(canvas, pixels):
    show(canvas, pixels)
    canvas.set_layer("labels", Layer(np.full(pixels.shape[:2], 2, np.uint8), COLOURS))
    screen(canvas)
    canvas.centre_on((0.5, 0.5), 8)
    assert tuple(screen(canvas)[200, 300]) == GREEN


def test_colour_is_shown_as_it_is_or_in_gray(canvas):
    show(canvas, np.full((50, 50, 3), (200, 100, 0), np.uint8))
    assert tuple(screen(canvas)[200, 300]) == (200, 100, 0)
    canvas.set_contrast(Contrast(gray=True))
    assert screen(canvas)[200, 300] == pytest.approx(0.299 * 200 + 0.587 * 100, abs=1)


def test_the_scale_bar_is_as_long_as_it_says():
    assert scale_bar(0.5, 0.2) == (pytest.approx(125), "50 µm")
    assert scale_bar(4, 0.002) == (pytest.approx(100), "50 nm")
    assert scale_bar(2, None) == (pytest.approx(100), "50 px")
