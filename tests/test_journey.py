"""A whole job through the window, on synthetic images, by someone who can see the truth."""

import csv
import shutil

import cv2
import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader
from PySide6.QtTest import QTest
from scipy import stats

from phasebrush.gui.analysis.batch import BatchDialog
from phasebrush.gui.analysis.count_tab import CountTab
from phasebrush.gui.analysis.counting import Counting
from phasebrush.gui.analysis.report import ReportDialog
from phasebrush.gui.analysis.zones_tab import ZonesTab
from phasebrush.gui.grading.page import GradingPage
from phasebrush.gui.segmenting.scale_dialog import ScaleDialog
from phasebrush.synthetic.grains import graded_fields, new_fields
from phasebrush.synthetic.weld import weld_field

SHAPE = 224, 288
FIELDS = 8
LEAST_OVERLAP = 0.3  # only shows that the strokes were learnt: calling everything γ2 would give 0.05


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)


def calibrate(user):
    user.press("M")
    user.drag((200, 20), (201, 120))
    dialog = user.window.part(ScaleDialog)
    dialog.scope.setCurrentText(f"All {FIELDS} fields")
    QTest.keyClicks(dialog.length, "20,0 um\r")
    user.wait()
    assert [field.pixel_size_um for field in user.workspace.project.fields] == pytest.approx([0.2] * FIELDS)


def brush(user, truth, wrong, dabs):
    """Dab each class with its own key, in the widest places that `wrong` marks and that the brush fits into."""
    for number in (1, 2):
        inside = cv2.distanceTransform(np.uint8(np.pad((truth == number)[4:-4, 4:-4], 4)), cv2.DIST_L2, 5) >= 2
        need = cv2.blur(np.float32(wrong & (truth == number)), (7, 7)) * (inside & wrong)
        need *= np.random.default_rng(0).uniform(0.9, 1, need.shape)
        user.press(str(number))
        for _ in range(dabs):
            if need.any():
                row, column = map(int, np.unravel_index(need.argmax(), need.shape))
                user.drag((row, column))
                cv2.circle(need, (column, row), 8, 0, -1)
    user.wait()


def overlap(user, truths):
    """γ2's intersection over union, over all fields."""
    project = user.workspace.project
    found = np.array([project.current_result(field.id).labels.unpack() for field in project.fields]) == 2
    return (found & (truths == 2)).sum() / (found | (truths == 2)).sum()


def refine(user, truths):
    user.press("[")
    brush(user, truths[0], np.ones(SHAPE, bool), 6)
    for truth in truths:
        brush(user, truth, user.workspace.overlay.labels != truth, 3)
        user.press("Shift+V")
        user.wait()
    assert all(field.reviewed and field.strokes for field in user.workspace.project.fields)
    assert overlap(user, truths) > LEAST_OVERLAP


def percentages(user):
    project = user.workspace.project
    return [100 * np.mean(project.current_result(field.id).labels.unpack() == 2) for field in project.fields]


def zone_figures(user):
    """n, the mean, s and the interval, as shown."""
    user.press("Z")
    user.wait()
    tab = user.window.part(ZonesTab)
    assert tab.state.text() == ""
    return [tab.zones.model().index(0, column).data() for column in range(1, 5)]


def count_points(user, truth):
    model = user.workspace.project.model
    user.press("Shift+K")
    points = user.window.part(Counting).count.points
    for point in points:
        user.press("Y" if truth[point] == 2 else "N")
    user.press("Return")
    user.wait()
    manual, automatic = (
        100 * np.mean([each[at] == 2 for at in points]) for each in (truth, user.workspace.overlay.labels)
    )
    shown = user.window.part(CountTab).outcome.figures
    assert shown["Manual"][0].text() == f"{manual:.1f} %"
    assert float(shown["Paired difference"][0].text()) == pytest.approx(automatic - manual)
    assert user.workspace.project.model is model


def export_report(user, path):
    user.press("Ctrl+P")
    user.will_pick(path)
    QTest.keyClicks(user.window.part(ReportDialog).lines["name"], "Synthetic weld 7\r")
    user.wait()
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


def run_batch(user, folder):
    user.press("Ctrl+B")
    dialog = user.window.part(BatchDialog)
    user.will_pick(folder)
    user.click(dialog.add_folder)
    QTest.keyClicks(dialog.pixel_size, "200 nm")
    user.click(dialog.start)
    user.wait()
    dialog.close()
    with folder.with_name(f"{folder.name} results").joinpath("fields.csv").open(encoding="utf-8-sig") as file:
        return [float(row["area_percent"]) for row in csv.DictReader(file) if row["class"] == "2"]


def grade(user, folder):
    for field in graded_fields(3, 2, SHAPE):
        save(folder / "graded" / field.grade / f"{field.name}.png", field.pixels)
    new = {field.name: field for field in new_fields(SHAPE)}
    for name, field in new.items():
        save(folder / f"{name}.png", field.pixels)
    user.press("Ctrl+2")
    user.open(*(folder / "graded").iterdir())
    user.open(*folder.glob("*.png"))
    findings = [card.finding for card in user.window.part(GradingPage).body.gallery.cards if not card.finding.assigned]
    assert len(findings) == len(new)
    assert sum(finding.grade == new[finding.name.removesuffix(".png")].grade for finding in findings) >= 7


def test_from_a_folder_of_fields_to_a_report_a_batch_and_grades(user, tmp_path):
    welds = [weld_field(SHAPE, seed) for seed in range(FIELDS + 2)]
    truths = np.array([weld.two_class for weld in welds[:FIELDS]])
    for number, weld in enumerate(welds[:FIELDS]):
        save(tmp_path / "weld" / f"field {number}.png", weld.pixels)
    user.open(tmp_path / "weld")
    calibrate(user)
    refine(user, truths)
    count_points(user, truths[-1])

    found = percentages(user)
    interval = stats.t.ppf(0.975, FIELDS - 1) * stats.sem(found)
    expected = [str(FIELDS), *(f"{value:.2f}" for value in (np.mean(found), np.std(found, ddof=1), interval))]
    assert zone_figures(user) == expected
    report = export_report(user, tmp_path / "report.pdf")
    for text in (
        "Synthetic weld 7",
        "Point count",
        expected[1],
        f"± {expected[3]}",
        *(f"{each:.2f}" for each in found),
    ):
        assert text in report

    user.will_pick(tmp_path / "job.pbproj")
    user.press("Ctrl+S")
    user.wait()
    entries = user.workspace.entries
    assert user.window.close()
    shutil.move(tmp_path / "weld", tmp_path / "archive")
    user.start()
    user.open(tmp_path / "job.pbproj")
    assert (user.workspace.entries, zone_figures(user)) == (entries, expected)

    for number, weld in enumerate(welds[FIELDS:]):
        save(tmp_path / "archive" / f"later {number}.png", weld.pixels)
    measured = run_batch(user, tmp_path / "archive")
    assert measured[:FIELDS] == pytest.approx(found)
    model = user.workspace.project.model
    assert measured[FIELDS:] == pytest.approx(
        [100 * np.mean(model.segment(weld.pixels) == 2) for weld in welds[FIELDS:]]
    )

    grade(user, tmp_path / "corrosion")
    assert user.errors() == []
