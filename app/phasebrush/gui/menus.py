"""The menu bar as named places, so that each part of the window adds its own actions."""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from phasebrush.gui.dialogs import guarded
from phasebrush.gui.theme import icon as themed_icon

# Each menu's groups, from the top. A place is "menu/group", such as "file/export".
PLACES = {
    "&File": ("images", "open", "save", "details", "import", "export", "exported", "quit"),
    "&Edit": ("history", "strokes", "classes", "fields"),
    "&View": ("pages", "zoom", "overlay", "fields", "panels", "theme"),
    "&Tools": ("paint", "brush", "regions", "exclusions", "scale", "islands"),
    "&Segment": ("guidance", "method", "update"),
    "&Measure": ("islands", "zones", "check", "batch"),
    "&Grade": ("images", "assign", "train", "compare"),
    "&Help": ("learn", "about"),
}
Shortcut = str | QKeySequence.StandardKey


class Menus:
    def __init__(self, bar: QMenuBar) -> None:
        self.bar = bar
        self._ends: dict[str, tuple[QMenu, QAction]] = {}
        self.top: list[QMenu] = []
        for title, groups in PLACES.items():
            menu = bar.addMenu(title)
            self.top.append(menu)
            for group in groups:
                self._ends[f"{plain(title).lower()}/{group}"] = menu, menu.addSeparator()

    def add(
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
        """An action in a place or a submenu. `checked` makes it a switch. An InputError in `slot` is shown."""
        action = QAction(text, self.bar)
        shortcuts = [shortcut] if isinstance(shortcut, str | QKeySequence.StandardKey) else shortcut
        keys = [key for each in shortcuts for key in _bindings(each)]
        action.setShortcuts(list(dict.fromkeys(keys)))
        first = f" ({action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)})" if keys else ""
        action.setToolTip(plain(text) + first + (f"\n{tip}" if tip else ""))
        if icon:
            action.setIcon(themed_icon(icon))
        if checked is not None:
            action.setCheckable(True)
            action.setChecked(checked)
        action.triggered.connect(guarded(slot, self.bar))
        self._insert(place, action)
        return action

    def submenu(self, place: str | QMenu, text: str) -> QMenu:
        menu = QMenu(text, self.bar)
        self._insert(place, menu.menuAction())
        return menu

    def actions_at(self, place: str) -> list[QAction]:
        menu, end = self._ends[place]
        above = reversed(menu.actions()[: menu.actions().index(end)])
        return list(takewhile(lambda action: not action.isSeparator(), above))[::-1]

    def hide_empty(self) -> None:
        for menu in self.top:
            menu.menuAction().setVisible(any(each.isVisible() and not each.isSeparator() for each in menu.actions()))

    def _insert(self, place: str | QMenu, action: QAction) -> None:
        if isinstance(place, QMenu):
            place.addAction(action)
        else:
            menu, end = self._ends[place]
            menu.insertAction(end, action)


def plain(text: str) -> str:
    """A menu text without its mnemonic and its ellipsis."""
    return re.sub("&(.)", r"\1", text).removesuffix("…")


def literal(text: str) -> str:
    """A user's text made safe for a menu or a button, where an ampersand would mark a mnemonic."""
    return text.replace("&", "&&")


def _bindings(shortcut: Shortcut) -> list[QKeySequence]:
    return [QKeySequence(shortcut)] if isinstance(shortcut, str) else QKeySequence.keyBindings(shortcut)
