import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

from phasebrush.gui.analysis.cautions import Cautions
from phasebrush.gui.analysis.islands import Islands
from phasebrush.gui.analysis.islands_tab import IslandsTab
from tests.projects import dab
from tests.user import LEFT, NO_KEYS

CTRL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier
NUMBER, AREA, LENGTH, STATUS = 0, 1, 3, 10
SQUARE = 30, 40


@pytest.fixture
def tab(shapes):
    shapes.press("T")
    shapes.wait()
    return shapes.window.part(IslandsTab)


def cells(tab, column):
    model = tab.table.model()
    return [model.index(row, column).data() for row in range(model.rowCount())]


def selected(user):
    return (np.flatnonzero(user.window.part(Islands).selected) + 1).tolist()


def click_row(tab, row, keys=NO_KEYS):
    QTest.mouseClick(tab.table.viewport(), LEFT, keys, QPoint(20, tab.table.rowViewportPosition(row) + 4))


def click_header(tab, column):
    header = tab.table.horizontalHeader()
    QTest.mouseClick(header.viewport(), LEFT, NO_KEYS, QPoint(header.sectionViewportPosition(column) + 15, 8))


def at_size(tab, diameter):
    return tab.histogram.box.mapViewToScene(QPointF(np.log10(diameter), 0.5)).toPoint()


def figures(user):
    user.wait()
    return user.window.page.result.fraction.text(), user.window.page.result.islands.text()


def test_the_table_gives_known_sizes_and_sorts_by_number_not_by_text(tab):
    assert list(map(float, cells(tab, AREA))) == [4, 100, 25, 30, 200]
    assert tab.table.model().headerData(AREA, Qt.Orientation.Horizontal) == "Area\nµm²"
    click_header(tab, AREA)
    assert cells(tab, NUMBER) == ["1", "3", "4", "2", "5"]
    click_header(tab, AREA)
    assert cells(tab, NUMBER) == ["5", "2", "4", "3", "1"]


def test_the_fields_figures_are_shown_with_their_units(tab):
    boxes = (4, 4), (20, 20), (10, 10), (3, 40), (30, 30)
    islands = sum(100 * 150 / ((100 - height - 1) * (150 - width - 1)) for height, width in boxes)
    density = float("".join(tab.caption.text().split("per mm²")[0].split()))
    assert density == pytest.approx(islands / (0.050 * 0.075), rel=0.005)
    assert "D10 2.26" in tab.caption.text()  # the speck: 2 √(4 / π)
    assert "mean free path" in tab.caption.text()


def test_a_row_is_found_on_the_canvas_even_out_of_sight(shapes, tab):
    plain = shapes.sees(SQUARE)
    click_row(tab, 1)
    shapes.wait()
    assert shapes.canvas.layers["selected"].values.sum() == 400
    assert shapes.canvas.layers["selected"].values[SQUARE]
    assert shapes.sees(SQUARE) != plain
    shapes.canvas.centre_on((10, 10), 30)
    shapes.press("End")
    rows, columns = shapes.canvas.view.visible((100, 150))
    assert (rows.start <= 60, rows.stop >= 90, columns.start <= 100, columns.stop >= 130) == (True,) * 4


def test_shift_and_ctrl_extend_a_selection_that_outlasts_sorting(shapes, tab):
    click_header(tab, AREA)
    click_row(tab, 1)
    click_row(tab, 3, SHIFT)
    assert selected(shapes) == [2, 3, 4]
    click_row(tab, 2, CTRL)
    click_header(tab, LENGTH)
    assert (selected(shapes), tab.state.text()) == ([2, 3], "2 selected")
    shapes.press("Ctrl+Shift+A")
    assert "selected" not in shapes.canvas.layers


def test_a_click_on_the_canvas_opens_the_table_at_that_island(show, painted_field):
    labels = np.ones((100, 150), np.uint8)
    labels[4::10, 4::10] = 2
    user = show(painted_field("dots", labels))
    user.press("S")
    user.drag((84, 55))  # a near miss
    user.wait()
    tab = user.window.part(IslandsTab)
    assert selected(user) == [8 * 15 + 6]
    assert 0 <= tab.table.rowViewportPosition(8 * 15 + 5) < tab.table.viewport().height()
    assert tab.histogram.selected_bars.opts["height"].sum() == pytest.approx(1, abs=0.05)
    assert "under 4 pixels wide" in user.window.part(Cautions).warning.note.text
    user.drag((9, 9))
    assert selected(user) == []


def test_dragging_over_the_histogram_selects_those_sizes(shapes, tab):
    QTest.mousePress(tab.histogram.viewport(), LEFT, NO_KEYS, at_size(tab, 5.6))
    QTest.mouseMove(tab.histogram.viewport(), at_size(tab, 11.3))
    QTest.mouseRelease(tab.histogram.viewport(), LEFT, NO_KEYS, at_size(tab, 11.3))
    shapes.wait()
    assert selected(shapes) == [2, 3, 4]
    assert shapes.canvas.layers["selected"].values.sum() == 400 + 100 + 120


def test_one_click_rejects_an_island_and_another_restores_it(shapes, tab):
    plain, strokes = shapes.sees(SQUARE), shapes.workspace.field.strokes
    shapes.press("D")
    shapes.drag(SQUARE)
    assert figures(shapes) == (f"{1036 / 150:.2f} %", "4 islands")
    assert cells(tab, STATUS)[1] == "rejected"
    assert shapes.sees(SQUARE) != plain
    assert shapes.window.part(Cautions).left_out.note.text == "1 rejected"
    assert shapes.workspace.field.strokes == strokes
    dab(shapes.workspace, 20, 50, 2)  # retrains, and the island grows
    assert figures(shapes) == (f"{1036 / 150:.2f} %", "4 islands")
    shapes.press("Ctrl+Z")
    shapes.wait()
    shapes.drag((22, 32))
    assert figures(shapes) == (f"{1436 / 150:.2f} %", "5 islands")
    assert shapes.sees(SQUARE) == plain
    shapes.press("Ctrl+Z")
    assert figures(shapes)[1] == "4 islands"


def test_quick_clicks_are_not_lost_while_the_figures_are_provisional(shapes, tab):
    shapes.press("D")
    shapes.workspace.pause()
    shapes.drag(SQUARE)
    shapes.drag((30, 75))
    assert tab.state.text() == "Provisional"
    shapes.workspace.pause(False)
    assert figures(shapes)[1] == "3 islands"
    assert tab.state.text() == ""


def test_delete_rejects_the_selection_as_one_step_and_restores_it(shapes, tab):
    click_row(tab, 0)
    click_row(tab, 2, SHIFT)
    shapes.press("Delete")
    assert figures(shapes)[1] == "2 islands"
    assert shapes.workspace.undo_name == "Reject 3 islands"
    click_row(tab, 1)
    shapes.press("Delete")
    shapes.wait()
    assert cells(tab, STATUS) == ["rejected", "counted", "rejected", "counted", "counted"]
    shapes.choose("Restore This Field's Rejected Islands")
    assert figures(shapes)[1] == "5 islands"


def test_nothing_of_one_field_is_left_on_the_next(show, painted_field, labels):
    user = show(painted_field("first", labels), painted_field("second", labels[:45], None))
    user.press("S")
    user.drag(SQUARE)
    user.wait()
    user.press("Delete")
    user.wait()
    user.press("PgDown")
    user.qtbot.waitUntil(lambda: user.workspace.measured is not None)
    user.wait()
    tab = user.window.part(IslandsTab)
    assert not {"selected", "left out"} & user.canvas.layers.keys()
    assert list(map(float, cells(tab, AREA))) == [16, 400, 100]
    assert "per megapixel" in tab.caption.text()
    user.workspace.new()
    user.wait()
    assert cells(tab, AREA) == []
