"""The dialog for the details that head a report."""

from dataclasses import replace

from PySide6.QtWidgets import QDialog, QLineEdit, QPlainTextEdit, QWidget

from phasebrush.gui.main_window import MainWindow
from phasebrush.gui.widgets import column, form, label, ok_or_cancel
from phasebrush.project.specimen import LABELS, Specimen

_EXAMPLES = {"material": "such as UNS S32750", "etchant": "such as Beraha's reagent, 12 s"}


class SpecimenDialog(QDialog):
    def __init__(self, parent: QWidget, specimen: Specimen) -> None:
        super().__init__(parent)
        self.setWindowTitle("Specimen details")
        self.setMinimumWidth(460)
        self.lines = {
            name: QLineEdit(getattr(specimen, name), placeholderText=_EXAMPLES.get(name, ""))
            for name in LABELS
            if name != "notes"
        }
        self.notes = QPlainTextEdit(specimen.notes, tabChangesFocus=True)
        self.notes.setMaximumHeight(6 * self.fontMetrics().lineSpacing())
        entries: dict[str, QWidget] = {**self.lines, "notes": self.notes}
        for name, entry in entries.items():
            entry.setAccessibleName(LABELS[name])
        buttons = ok_or_cancel(self, self.accept)
        hint = label("These head the report. Any may stay empty.", "muted")
        rows = form(*((LABELS[name], entry) for name, entry in entries.items()))
        self.setLayout(column(hint, rows, buttons, spacing=12, margins=(18, 16, 18, 16)))

    def specimen(self) -> Specimen:
        lines = {name: line.text().strip() for name, line in self.lines.items()}
        return Specimen(**lines, notes=self.notes.toPlainText().strip())


def edit_specimen(window: MainWindow) -> None:
    workspace = window.workspace
    dialog = SpecimenDialog(window, workspace.project.specimen)
    dialog.accepted.connect(
        lambda: workspace.edit("Change specimen details", lambda project: replace(project, specimen=dialog.specimen()))
    )
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
