import numpy as np
import pytest

from phasebrush.gui.panels.scale import ScalePanel
from phasebrush.gui.segmenting.regions import Regions
from phasebrush.gui.segmenting.scale_dialog import ScaleDialog
from phasebrush.marks import Marks


@pytest.fixture
def three(user, save_discs):
    user.open(save_discs("a.png"), save_discs("b.png", 1), save_discs("narrow.png", 2, columns=120))
    return user


def scales(user):
    return [field.pixel_size_um for field in user.workspace.project.fields]


def excluded(user):
    return user.workspace.field.excluded.dense() > 0


def test_dragging_along_the_scale_bar_calibrates(three):
    panel = three.window.part(ScalePanel)
    assert "in pixels" in panel.scale.text()
    three.press("M")
    three.drag((100, 20), (102, 120))  # an unsteady hand
    dialog = three.window.part(ScaleDialog)
    dialog.length.setText("12,5")
    dialog.accept()
    assert "needs one of the units" in dialog.outcome.text()
    dialog.length.setText("12,5 µm")
    dialog.accept()
    three.wait()
    assert scales(three) == [pytest.approx(0.125), None, None]
    assert (panel.scale.text(), panel.source.text()) == (
        "125 nm per pixel",
        "Source: scale bar, 12.5 µm over 100.0 pixels",
    )
    assert three.action("Brush").isChecked()
    three.press("Ctrl+Z")
    assert scales(three) == [None] * 3


def test_an_objective_is_saved_for_later_runs_and_applied_to_all_fields(opened, save_discs):
    opened.choose("Set Scale or Objective")
    dialog = opened.window.part(ScaleDialog)
    dialog.length.setText("500 nm")
    dialog.save_as.setText("20× dry")
    dialog.accept()

    opened.start()
    opened.open(save_discs("a.png"), save_discs("narrow.png", columns=120))
    opened.choose("Set Scale or Objective")
    dialog = opened.window.part(ScaleDialog)
    dialog.objective.setCurrentText("20× dry")
    assert not dialog.caution.isVisible()
    dialog.scope.setCurrentText("All 2 fields")
    assert "180 pixels wide, unlike 1 field" in dialog.caution.text()
    dialog.accept()
    assert scales(opened) == [0.5, 0.5]
    assert opened.workspace.field.scale_source == "objective 20× dry"


def test_an_excluded_rectangle_is_hatched_and_not_measured(brushed):
    clear = brushed.sees((100, 120))
    brushed.press("R")
    brushed.drag((80, -20), (140, 200))
    brushed.wait()
    assert excluded(brushed)[81:].all()
    assert not excluded(brushed)[:80].any()
    assert brushed.sees((100, 120)) != clear
    assert brushed.window.page.result.islands.text() == "6 islands"


def test_a_polygon_limits_the_measurement_and_a_brush_adds_to_the_zone(opened):
    opened.press("G")
    opened.click(opened.window.part(Regions).mode.buttons["limit"])
    for corner in ((10, 10), (10, 110), (5, 5), (110, 10)):
        opened.drag(corner)
        if corner == (5, 5):
            opened.press("Backspace")
    opened.press("Return")
    assert np.sum(~excluded(opened)) == pytest.approx(100 * 100 / 2, abs=200)  # give or take its outline
    opened.press("X")
    opened.drag((100, 150), (100, 170))
    assert not excluded(opened)[100, 160]
    assert not excluded(opened)[20, 20]
    assert excluded(opened)[60, 160]


def test_a_region_goes_to_all_fields_of_its_size_as_one_step(three):
    three.press("R")
    three.choose("On All Fields")
    three.drag((-5, -5), (19.4, 29.4))
    assert [field.exclusions.counts for field in three.workspace.project.fields] == [{1: 600}, {1: 600}, {}]
    assert "1 field of another size" in three.window.status.text.text()
    three.press("Ctrl+Z")
    assert not any(field.exclusions for field in three.workspace.project.fields)


def test_applying_exclusions_to_all_keeps_each_fields_own(three):
    three.press("R")
    three.drag((-5, -5), (9.4, 9.4))
    three.workspace.step(1)
    three.wait()
    three.drag((109.5, 169.5), (125, 185))
    three.choose("Apply Exclusions to All Fields")
    assert [field.exclusions.counts for field in three.workspace.project.fields] == [{1: 200}, {1: 100}, {}]


def test_excluding_everything_is_refused(opened):
    opened.press("R")
    opened.drag((-5, -5), (130, 190))
    assert opened.errors() == ["That would leave nothing of discs to measure."]
    assert not excluded(opened).any()


def test_the_data_bar_is_excluded_visibly_and_reversibly(opened):
    clear, bar = opened.sees((110, 120)), np.indices((120, 180))[0] >= 100
    opened.workspace.change_fields("Find a data bar", [opened.workspace.field.id], data_bar=Marks.from_dense(bar))
    opened.wait()
    assert opened.sees((110, 120)) != clear
    assert opened.window.part(ScalePanel).excluded.text() == "Hatched, not measured: 16.7 %"
    opened.window.part(ScalePanel).data_bar.click()
    opened.wait()
    assert opened.sees((110, 120)) == clear
    assert not excluded(opened).any()
