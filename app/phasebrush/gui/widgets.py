"""Small building blocks that give every panel the same look."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QAction, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QButtonGroup,
    QDialog,
    QDialogButtonBox,
    QFrame,
    QGridLayout,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QSlider,
    QToolButton,
    QWidget,
)

from phasebrush.gui.dialogs import guarded
from phasebrush.gui.theme import icon

STRETCH = None
Part = QWidget | QLayout | int | None  # a number is a gap in pixels
Margins = tuple[int, int, int, int]
Index = QModelIndex | QPersistentModelIndex
NO_PARENT = QModelIndex()


def row(*parts: Part, spacing: int = 6, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, parts, spacing, margins)


def column(*parts: Part, spacing: int = 6, margins: Margins = (0, 0, 0, 0)) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, parts, spacing, margins)


def _box(direction: QBoxLayout.Direction, parts: tuple[Part, ...], spacing: int, margins: Margins) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setSpacing(spacing)
    box.setContentsMargins(*margins)
    for part in parts:
        if isinstance(part, QWidget):
            box.addWidget(part)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        elif part is STRETCH:
            box.addStretch(1)
        else:
            box.addSpacing(part)
    return box


def form(*entries: tuple[str, QWidget | QLayout]) -> QGridLayout:
    """Captions beside their controls."""
    grid = QGridLayout()
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setHorizontalSpacing(10)
    grid.setVerticalSpacing(6)
    grid.setColumnStretch(1, 1)
    for index, (caption, control) in enumerate(entries):
        grid.addWidget(label(caption, "muted"), index, 0)
        grid.addLayout(row(control), index, 1)
    return grid


def framed(layout: QLayout, role: str = "") -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """A label that never reads its text as markup."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setProperty("role", role)
    return made


def button(text: str, on_click: Callable[[], object], role: str = "", icon_name: str = "") -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.setProperty("role", role)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the keys, Space above all, with the canvas
    if icon_name:
        made.setIcon(icon(icon_name, {"primary": "on_accent", "link": "accent"}.get(role, "text")))
    made.clicked.connect(guarded(on_click, made))
    return made


def tool_button(action: QAction, *, with_text: bool = False) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(action)
    if with_text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def slider(least: int, most: int, value: int, name: str) -> QSlider:
    made = QSlider(Qt.Orientation.Horizontal)
    made.setRange(least, most)
    made.setValue(value)
    made.setAccessibleName(name)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return made


def spacer() -> QWidget:
    """Takes up the free room in a toolbar."""
    made = QWidget()
    made.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
    return made


def ok_or_cancel(dialog: QDialog, on_ok: Callable[[], object]) -> QDialogButtonBox:
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
    buttons.accepted.connect(on_ok)
    buttons.rejected.connect(dialog.reject)
    return buttons


class ElidedLabel(QLabel):
    """One line of plain text that gives way, with an ellipsis, where room is short."""

    def __init__(self, text: str = "", role: str = "") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.setMinimumWidth(1)

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        with QPainter(self) as painter:
            text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, area.width())
            painter.drawText(area, int(self.alignment()), text)


class IfRoom(QWidget):
    """Takes up the free room in a row, and shows `content` at its right end for as long as that fits."""

    def __init__(self, content: QWidget) -> None:
        super().__init__()
        self._content = content
        content.setParent(self)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)

    def sizeHint(self) -> QSize:
        return QSize(0, self._content.sizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        width = self._content.sizeHint().width()
        self._content.setGeometry(self.width() - width, 0, width, self.height())
        self._content.setVisible(width <= self.width())


class Choice(QFrame):
    """A row of options of which one is chosen, each one click away."""

    chosen = Signal(str)

    def __init__(self, options: Mapping[str, str] | None = None) -> None:
        super().__init__()
        self.setProperty("role", "choice")
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.buttons: dict[str, QToolButton] = {}
        self._group, self._row = QButtonGroup(self), row(spacing=0, margins=(2, 2, 2, 2))
        self.setLayout(self._row)
        for key, text in (options or {}).items():
            self.add(key, text)

    def add(self, key: str, text: str) -> None:
        option = self.buttons[key] = QToolButton(self)
        option.setText(text)
        option.setCheckable(True)
        option.setChecked(len(self.buttons) == 1)
        option.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        option.clicked.connect(lambda: self.chosen.emit(key))
        self._group.addButton(option)
        self._row.addWidget(option)

    def set_value(self, key: str) -> None:
        self.buttons[key].setChecked(True)


class Section(QFrame):
    """A heading that folds its content away."""

    def __init__(self, title: str, content: QWidget) -> None:
        super().__init__()
        self.setProperty("role", "block")
        self.heading = QPushButton(title)
        self.heading.setProperty("role", "section")
        self.heading.setCheckable(True)
        self.heading.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._body = framed(column(content, margins=(14, 0, 14, 12)))
        self.setLayout(column(self.heading, self._body, spacing=0))
        self.heading.toggled.connect(self._unfold)
        self._unfold(False)

    def _unfold(self, unfolded: bool) -> None:
        self.heading.setIcon(icon("chevron-down" if unfolded else "chevron-right", "muted"))
        self._body.setVisible(unfolded)
