"""Add, rename, remove and order the grades."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QListWidget, QListWidgetItem, QWidget

from phasebrush.errors import InputError
from phasebrush.gui.dialogs import ask, guarded
from phasebrush.gui.widgets import STRETCH, button, column, label, ok_or_cancel, row
from phasebrush.project.grading import Grading

_FORMER_NAME = Qt.ItemDataRole.UserRole


class GradesDialog(QDialog):
    def __init__(self, parent: QWidget, grading: Grading, apply: Callable[[list[tuple[str, str]], bool], None]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Grades")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._grading, self._apply = grading, apply
        self.list, self.ordered = QListWidget(), QCheckBox("They run from best to worst")
        self.ordered.setChecked(grading.ordered)
        for grade in grading.grades:
            self._append(grade, grade)
        self.list.setCurrentRow(0)
        self.add, self.remove = button("Add", self._add), button("Remove", self._remove)
        self.up, self.down = button("Move up", lambda: self._move(-1)), button("Move down", lambda: self._move(1))
        self.buttons = ok_or_cancel(self, guarded(self._finish, self))
        self.setLayout(
            column(
                label("Double-click a grade to rename it. Keys 1 to 9 follow this order.", "muted"),
                row(self.list, column(self.add, self.remove, 8, self.up, self.down, STRETCH), spacing=10),
                self.ordered,
                label("Only then can a specimen's worst field be named.", "muted"),
                self.buttons,
                spacing=8,
                margins=(16, 14, 16, 14),
            )
        )

    def _append(self, former: str, name: str) -> QListWidgetItem:
        item = QListWidgetItem(name, self.list)
        item.setData(_FORMER_NAME, former)
        item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
        return item

    def _add(self) -> None:
        item = self._append("", f"Grade {self.list.count() + 1}")
        self.list.setCurrentItem(item)
        self.list.editItem(item)

    def _remove(self) -> None:
        self.list.takeItem(self.list.currentRow())

    def _move(self, by: int) -> None:
        place = self.list.currentRow()
        if place >= 0 and 0 <= place + by < self.list.count():
            self.list.insertItem(place + by, self.list.takeItem(place))
            self.list.setCurrentRow(place + by)

    def _finish(self) -> None:
        self.list.setFocus()  # commits a name that is still being typed
        items = [self.list.item(place) for place in range(self.list.count())]
        grades = [(item.data(_FORMER_NAME), item.text().strip()) for item in items]
        if len({name.casefold() for _, name in grades}) < max(len(grades), 2):
            raise InputError("Grading needs at least two grades, each with a name of its own.")
        kept = {former for former, _ in grades}
        lost = sum(count for grade, count in self._grading.counts.items() if grade not in kept)
        if not lost or ask(self, f"This takes your grade from {lost} of the images.", "Remove"):
            self._apply(grades, self.ordered.isChecked())
            self.accept()
