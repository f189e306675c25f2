"""One workspace of the window, with the actions and header controls that exist only while it is shown."""

from collections.abc import Callable
from pathlib import Path
from typing import ParamSpec

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QToolBar, QWidget

from phasebrush.gui.menus import Menus

Arguments = ParamSpec("Arguments")


class Page(QWidget):
    entered = Signal()  # the user has switched to this page: the moment to build what is slow to build
    left_behind = Signal()
    hint_changed = Signal()

    def __init__(self, menus: Menus) -> None:
        super().__init__()
        self.menus = menus
        self.add_action = self._adopting(menus.add)  # other pages may give its shortcut another meaning
        self.toolbar = QToolBar(iconSize=QSize(20, 20))
        self.hint = ""
        self.readings = QWidget()  # at the right end of the status bar; give it a layout
        self.on_drop: Callable[[list[Path]], object] | None = None  # None: dropped files are opened as usual
        self.own_actions: list[QAction] = []
        self.shown = False

    def add_submenu(self, place: str | QMenu, text: str) -> QMenu:
        menu = self.menus.submenu(place, text)
        self._adopt(menu.menuAction())
        return menu

    def set_hint(self, hint: str) -> None:
        """What the status bar says while it has no news."""
        if hint != self.hint:
            self.hint = hint
            self.hint_changed.emit()

    def set_shown(self, shown: bool) -> None:
        if shown == self.shown:
            return
        self.shown = shown
        for action in self.own_actions:
            action.setVisible(shown)
        (self.entered if shown else self.left_behind).emit()

    def _adopting(self, add: Callable[Arguments, QAction]) -> Callable[Arguments, QAction]:
        def add_action(*arguments: Arguments.args, **options: Arguments.kwargs) -> QAction:
            action = add(*arguments, **options)
            self._adopt(action)
            return action

        return add_action

    def _adopt(self, action: QAction) -> None:
        self.own_actions.append(action)
        action.setVisible(self.shown)
