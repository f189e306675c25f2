"""The dialog for a lab's own limits on a zone's mean."""

from dataclasses import replace

from PySide6.QtWidgets import QDialog

from phasebrush.errors import InputError
from phasebrush.gui.analysis.inputs import NumberEdit
from phasebrush.gui.analysis.numbers import as_typed, parse_number
from phasebrush.gui.main_window import MainWindow
from phasebrush.gui.widgets import column, form, label, ok_or_cancel, row
from phasebrush.measure.rules import Limit, class_name
from phasebrush.project.project import Project


def limited_quantity(project: Project, class_number: int | None) -> tuple[str, str]:
    """What a limit applies to, and what that is a share of."""
    if class_number is not None:
        return class_name(project.names, class_number), "the field"
    rules = project.rules
    return f"{class_name(project.names, rules.measured_class)} islands", rules.describe_denominator(project.names)


class LimitsDialog(QDialog):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.setWindowTitle("Limits")
        self._workspace, project = window.workspace, window.workspace.project
        self.edits: dict[int | None, tuple[NumberEdit, NumberEdit]] = {}
        entries = []
        for number in (None, *project.names):
            name, whole = limited_quantity(project, number)
            least, greatest = self.edits[number] = NumberEdit(f"Least {name}"), NumberEdit(f"Greatest {name}")
            limit = next((limit for limit in project.limits if limit.class_number == number), None)
            bounds = (limit.least, limit.greatest) if limit else (None, None)
            for edit, value in zip((least, greatest), bounds, strict=True):
                edit.setText(as_typed(value))
                edit.setPlaceholderText("none")
                edit.setToolTip("")
                edit.setFixedWidth(70)
            entries.append((name, row(least, label("to", "muted"), greatest, label(f"% of {whole}", "muted"), None)))
        self.problem = label(role="bad", wrap=True)
        self.problem.hide()
        buttons = ok_or_cancel(self, self._apply)
        self.finished.connect(self.deleteLater)
        hint = label("Each zone's mean is checked against your lab's own limits, here and in the report.", "muted")
        self.setLayout(column(hint, form(*entries), self.problem, buttons, spacing=12, margins=(18, 16, 18, 16)))

    def _apply(self) -> None:
        limits = []
        for number, edits in self.edits.items():
            try:
                least, greatest = (parse_number(edit.text().strip().removesuffix("%")) for edit in edits)
                if (least, greatest) != (None, None):
                    limits.append(Limit(number, least, greatest))
            except InputError as error:
                self.problem.setText(f"{limited_quantity(self._workspace.project, number)[0]}: {error}")
                self.problem.show()
                edits[0].setFocus()
                return
        self._workspace.edit("Change limits", lambda project: replace(project, limits=tuple(limits)))
        self.accept()
