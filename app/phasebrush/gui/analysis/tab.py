"""What the drawer's tabs have in common: a caption over a row of parts, and small tables of figures."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QBrush, QColor
from PySide6.QtWidgets import QHeaderView, QSplitter, QStackedLayout, QTreeWidget, QTreeWidgetItem, QWidget

from phasebrush.gui.theme import set_role, theme
from phasebrush.gui.widgets import ElidedLabel, column, framed, label, row

PROVISIONAL = "Provisional"


class Tab(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.caption, self.state, self.empty = ElidedLabel(), label(), label(role="muted", wrap=True)
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.header = row(self.caption, self.state, spacing=16, margins=(12, 4, 12, 4))
        self._parts = QSplitter(childrenCollapsible=False, handleWidth=1)
        body = column(framed(self.header, "block"), spacing=0)
        body.addWidget(self._parts, 1)
        self.pages = QStackedLayout(self)
        self.pages.addWidget(framed(body))
        self.pages.addWidget(self.empty)

    def set_parts(self, parts: Sequence[tuple[QWidget, int]]) -> None:
        """Side by side, each with its share of the width."""
        for part, _ in parts:
            self._parts.addWidget(part)
        self._parts.setSizes([width for _, width in parts])

    def set_empty(self, reason: str) -> None:
        self.empty.setText(reason)
        self.pages.setCurrentWidget(self.empty)

    def set_caption(self, text: str, *, final: bool = True) -> None:
        self.caption.setText(text)
        set_role(self.caption, "" if final else "muted")
        self.pages.setCurrentIndex(0)

    def set_state(self, text: str, *, final: bool) -> None:
        self.state.setText(text)
        set_role(self.state, "muted" if final else "warning")


@dataclass(frozen=True, slots=True)
class Line:
    key: object
    cells: tuple[str, ...]
    inks: tuple[str, ...]  # each cell's colour in the theme


class FigureTable(QTreeWidget):
    """A name, which takes the spare width, and then figures."""

    def __init__(self, name: str, columns: Mapping[str, str]) -> None:
        """`columns` gives each title its tool tip."""
        super().__init__()
        self.setObjectName("figures")
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setAccessibleName(name)
        self.setHeaderLabels(list(columns))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click leaves the keys with the canvas
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        for number, tip in enumerate(columns.values()):
            self.headerItem().setToolTip(number, tip)
        _align(self.headerItem(), len(columns))
        header = self.header()
        header.setStretchLastSection(False)
        header.setSectionsMovable(False)
        header.setMinimumSectionSize(24)
        header.setResizeContentsPrecision(0)
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.lines: list[Line] = []
        theme.changed.connect(self._restyle)

    def set_lines(self, lines: list[Line]) -> None:
        """Rows are reused, so the list keeps its place and one changed field costs one row."""
        self.blockSignals(True)
        while self.topLevelItemCount() > len(lines):
            self.takeTopLevelItem(len(lines))
        for number, line in enumerate(lines):
            if number >= len(self.lines):
                _align(QTreeWidgetItem(self), self.columnCount())
            if number >= len(self.lines) or line != self.lines[number]:
                self._fill(number, line)
        self.lines = lines
        self.blockSignals(False)

    @property
    def chosen(self) -> object:
        """The key of the current line."""
        number = self.currentIndex().row()
        return self.lines[number].key if 0 <= number < len(self.lines) else None

    def choose(self, key: object) -> None:
        """Without a signal, and without scrolling."""
        number = next((number for number, line in enumerate(self.lines) if line.key == key), -1)
        self.blockSignals(True)
        self.setAutoScroll(False)
        self.setCurrentIndex(self.model().index(number, 0))
        self.setAutoScroll(True)
        self.blockSignals(False)

    def _fill(self, number: int, line: Line) -> None:
        if item := self.topLevelItem(number):
            item.setToolTip(0, f"<span>{html.escape(line.cells[0])}</span>")
            for place, (text, ink) in enumerate(zip(line.cells, line.inks, strict=True)):
                item.setText(place, text)
                item.setForeground(place, QBrush(QColor(getattr(theme.colours, ink))))

    def _restyle(self) -> None:
        for number, line in enumerate(self.lines):
            self._fill(number, line)


def _align(item: QTreeWidgetItem, columns: int) -> None:
    for place in range(1, columns):
        item.setTextAlignment(place, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
