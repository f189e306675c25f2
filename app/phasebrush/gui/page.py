"""One workspace of the window, with the actions and header controls that exist only while it is shown."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QToolBar, QWidget

from phasebrush.gui.menus import Menus, Shortcut


class Page(QWidget):
    entered = Signal()  # the user has switched to this page: the moment to build what is slow to build
    left_behind = Signal()
    hint_changed = Signal()

    def __init__(self, menus: Menus) -> None:
        super().__init__()
        self.menus = menus
        self.toolbar = QToolBar(iconSize=QSize(20, 20))
        self.hint = ""
        self.readings = QWidget()  # at the right end of the status bar; give it a layout
        self.on_drop: Callable[[list[Path]], object] | None = None  # None: dropped files are opened as usual
        self._own: list[QAction] = []
        self.shown = False

    def add_action(
        self,
        place: str | QMenu,
        text: str,
        slot: Callable[[], object],
        shortcut: Shortcut | Sequence[Shortcut] = (),
        icon: str = "",
        *,
        checked: bool | None = None,
        tip: str = "",
    ) -> QAction:
        """As `Menus.add`. Other pages may give the same shortcut another meaning."""
        action = self.menus.add(place, text, slot, shortcut, icon, checked=checked, tip=tip)
        self._adopt(action)
        return action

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
        for action in self._own:
            action.setVisible(shown)
        (self.entered if shown else self.left_behind).emit()

    def _adopt(self, action: QAction) -> None:
        self._own.append(action)
        action.setVisible(self.shown)
