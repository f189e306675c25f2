"""A small table of names and figures, of which one line is chosen."""

import html
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QHeaderView, QTreeView

from phasebrush.gui.theme import theme
from phasebrush.gui.widgets import NO_PARENT, Index

_Role = Qt.ItemDataRole
_LEFT, _RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)


@dataclass(frozen=True, slots=True)
class Line:
    key: str
    cells: tuple[str, ...]
    inks: tuple[str, ...]  # each cell's colour in the theme
    tip: str = ""  # shown under the name


class _Lines(QAbstractTableModel):
    def __init__(self, parent: QTreeView, columns: Mapping[str, str]) -> None:
        super().__init__(parent)
        self.lines: list[Line] = []
        self._titles, self._tips = list(columns), list(columns.values())

    def show(self, lines: list[Line]) -> None:
        if len(lines) != len(self.lines):
            self.beginResetModel()
            self.lines = lines
            self.endResetModel()
        elif lines != self.lines:  # without a reset, the list keeps its place
            self.lines = lines
            self.dataChanged.emit(self.index(0, 0), self.index(len(lines) - 1, len(self._titles) - 1))

    def rowCount(self, parent: Index = NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.lines)

    def columnCount(self, parent: Index = NO_PARENT) -> int:
        return len(self._titles)

    def data(self, index: Index, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.DisplayRole:
            return self.lines[index.row()].cells[index.column()]
        if role == _Role.ForegroundRole:
            return QColor(getattr(theme.colours, self.lines[index.row()].inks[index.column()]))
        if role == _Role.TextAlignmentRole:
            return _RIGHT if index.column() else _LEFT
        if role == _Role.ToolTipRole:
            line = self.lines[index.row()]
            return f"<span>{'<br>'.join(html.escape(text) for text in (line.cells[0], line.tip) if text)}</span>"
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _Role.DisplayRole) -> Any:
        if role == _Role.TextAlignmentRole:
            return _RIGHT if section else _LEFT
        return (
            self._titles[section]
            if role == _Role.DisplayRole
            else self._tips[section]
            if role == _Role.ToolTipRole
            else None
        )


class FigureTable(QTreeView):
    """The name takes the spare width."""

    picked = Signal(str)  # by the user: a line's key

    def __init__(self, name: str, columns: Mapping[str, str]) -> None:
        """`columns` gives each title its tool tip."""
        super().__init__(rootIsDecorated=False, uniformRowHeights=True)
        self.setObjectName("figures")
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the keys with the canvas
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._model, self._choosing = _Lines(self, columns), False
        self.setModel(self._model)
        header = self.header()
        header.setStretchLastSection(False)
        header.setSectionsMovable(False)
        header.setMinimumSectionSize(24)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self._columns = list(columns)
        self.selectionModel().currentRowChanged.connect(self._note_row)

    @property
    def lines(self) -> list[Line]:
        return self._model.lines

    @property
    def chosen(self) -> str | None:
        number = self.currentIndex().row()
        return self.lines[number].key if number >= 0 else None

    def set_lines(self, lines: list[Line]) -> None:
        self._model.show(lines)
        for place, title in enumerate(self._columns[1:], 1):
            longest = max((line.cells[place] for line in lines), key=len, default="")
            self.setColumnWidth(place, max(map(self.fontMetrics().horizontalAdvance, (title, longest))) + 14)

    def choose(self, key: str) -> None:
        """Without a signal, and without scrolling."""
        number = next((number for number, line in enumerate(self.lines) if line.key == key), -1)
        self._choosing = True
        self.setAutoScroll(False)
        self.setCurrentIndex(self._model.index(number, 0))
        self.setAutoScroll(True)
        self._choosing = False

    def _note_row(self) -> None:
        if not self._choosing and self.chosen is not None:
            self.picked.emit(self.chosen)
