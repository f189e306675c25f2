"""The actions that every page shares: undo, redo, the theme and quitting."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QActionGroup, QGuiApplication, QKeySequence

from phasebrush.gui.main_window import MainWindow
from phasebrush.gui.menus import literal
from phasebrush.gui.settings import recall, remember
from phasebrush.gui.theme import theme

_THEMES = {"system": "As the &System", "light": "&Light", "dark": "&Dark"}


class CommonActions(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._workspace, menus, keys = window.workspace, window.menus, QKeySequence.StandardKey
        self._undo = menus.add("edit/history", "&Undo", window.workspace.undo, ["Ctrl+Z", keys.Undo], "undo")
        self._redo = menus.add("edit/history", "&Redo", window.workspace.redo, ["Ctrl+Shift+Z", "Ctrl+Y"], "redo")
        window.toolbar.addSeparator()
        window.toolbar.addActions([self._undo, self._redo])
        window.toolbar.addSeparator()
        menus.add("file/quit", "&Quit", window.close, "Ctrl+Q")
        menu, group = menus.submenu("view/theme", "&Theme"), QActionGroup(self)
        for key, text in _THEMES.items():
            group.addAction(
                menus.add(menu, text, partial(self._choose_theme, key), checked=key == recall("theme", "system"))
            )
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system)
        window.bridge.changed.connect(self._refresh)

    def _refresh(self) -> None:
        for action, verb, name in (
            (self._undo, "&Undo", self._workspace.undo_name),
            (self._redo, "&Redo", self._workspace.redo_name),
        ):
            action.setEnabled(bool(name))
            action.setText(f"{verb} {literal(name)}".strip())

    def _choose_theme(self, key: str) -> None:
        remember("theme", key)
        apply_theme()

    def _follow_system(self) -> None:
        apply_theme()


def apply_theme() -> None:
    theme.apply(recall("theme", "system"))
