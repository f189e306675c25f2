"""Tabs under the canvas. Closed, only their titles take room."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QPushButton, QStackedWidget, QWidget

from phasebrush.gui.widgets import STRETCH, column, row

_UNLIMITED = (1 << 24) - 1


class Drawer(QFrame):
    switched = Signal(str)  # the title of the open tab, or "" once closed

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "panel")
        self.current = ""
        self.tabs: dict[str, QPushButton] = {}
        self._builders: dict[str, Callable[[], QWidget]] = {}
        self._built: dict[str, QWidget] = {}
        self._titles, self._stack = row(STRETCH, spacing=0, margins=(4, 0, 4, 0)), QStackedWidget()
        self.setLayout(column(self._titles, self._stack, spacing=0))
        self.hide()

    def add(self, title: str, build: Callable[[], QWidget]) -> None:
        """`build` is called when the tab is first opened."""
        tab = self.tabs[title] = QPushButton(title)
        tab.setProperty("role", "tab")
        tab.setCheckable(True)
        tab.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        tab.clicked.connect(lambda: self.toggle(title))
        self._builders[title] = build
        self._titles.insertWidget(len(self.tabs) - 1, tab)
        self.show()
        self.open(self.current)

    def toggle(self, title: str) -> None:
        self.open("" if title == self.current else title)

    def open(self, title: str) -> None:
        """Open a tab; any other title closes the drawer."""
        self.current = title = title if title in self.tabs else ""
        for name, tab in self.tabs.items():
            tab.setChecked(name == title)
        if title:
            if title not in self._built:
                self._built[title] = self._builders[title]()
                self._stack.addWidget(self._built[title])
            self._stack.setCurrentWidget(self._built[title])
        self._stack.setVisible(bool(title))
        self.setMaximumHeight(
            _UNLIMITED if title else max((tab.sizeHint().height() for tab in self.tabs.values()), default=0)
        )
        self.switched.emit(title)
