"""Entry boxes that leave the keys and the wheel alone."""

from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QLineEdit, QMenu


class NumberEdit(QLineEdit):
    stepped = Signal(int)  # by the Up or the Down key

    def __init__(self, name: str, placeholder: str = "") -> None:
        super().__init__(placeholderText=placeholder, alignment=Qt.AlignmentFlag.AlignRight)
        self.setAccessibleName(name)
        self.setToolTip(name)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if direction := {Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1}.get(Qt.Key(event.key())):
            self.stepped.emit(direction)
        else:
            super().keyPressEvent(event)


class Options(QComboBox):
    """Leaves the keys with the canvas, and the wheel with the panel: a rule must not change in passing."""

    def __init__(self, name: str, options: dict[Any, str] | None = None) -> None:
        super().__init__(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._options: dict[Any, str] = {}
        self.set_options(options or {}, None)

    def set_options(self, options: dict[Any, str], chosen: object) -> None:
        if options != self._options:
            self._options = options
            self.clear()
            for value, text in options.items():
                self.addItem(text, value)
        self.set_value(chosen)

    def set_value(self, chosen: object) -> None:
        self.setCurrentIndex(max(0, self.findData(chosen)))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class MenuBox(Options):
    """Looks like its neighbours, but opens a menu, in which several entries can be ticked."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.menu = QMenu(self)

    def showPopup(self) -> None:
        self.menu.popup(self.mapToGlobal(self.rect().bottomLeft()))
