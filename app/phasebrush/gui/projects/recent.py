"""The projects used last, in the File menu and on the empty window."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from phasebrush.gui.dialogs import guarded
from phasebrush.gui.main_window import MainWindow
from phasebrush.gui.menus import literal
from phasebrush.gui.settings import recall, remember
from phasebrush.gui.widgets import button, column, framed, label

_MOST_KEPT = 10
_ON_WELCOME = 4
_LONGEST_LINK = 70


class RecentProjects(QObject):
    """No path is looked at until it is chosen, since a network drive that is gone can take a minute to say so."""

    def __init__(self, window: MainWindow, open_project: Callable[[Path], None]) -> None:
        super().__init__(window)
        self._window, self._open = window, open_project
        self.menu = window.menus.submenu("file/open", "Open &Recent")
        self.menu.aboutToShow.connect(self._fill_menu)  # another window may have added some
        self._links = [button("", partial(self._follow, index), "link") for index in range(_ON_WELCOME)]
        self._block = framed(column(label("Recent projects", "heading"), *self._links, spacing=0))
        window.page.welcome.box.addWidget(self._block)
        self._show()

    def add(self, path: Path) -> None:
        self._store(list(dict.fromkeys([path.absolute(), *_recalled()]))[:_MOST_KEPT])

    def _store(self, paths: list[Path]) -> None:
        remember("recent", "\n".join(map(str, paths)))
        self._show()

    def _follow(self, index: int) -> None:
        self._open(self._shown[index])

    def _show(self) -> None:
        self._shown = _recalled()
        self._block.setVisible(bool(self._shown))
        for index, link in enumerate(self._links):
            link.setVisible(index < len(self._shown))
        for link, path in zip(self._links, self._shown, strict=False):
            link.setText(_caption(path))
        self._fill_menu()

    def _fill_menu(self) -> None:
        self.menu.clear()
        for path in _recalled():
            self.menu.addAction(_caption(path), guarded(partial(self._open, path), self._window))
        self.menu.addSeparator()
        self.menu.addAction("Clear the List", lambda: self._store([])).setEnabled(bool(_recalled()))


def _recalled() -> list[Path]:
    return [Path(line) for line in recall("recent", "").split("\n") if line]


def _caption(path: Path) -> str:
    folder, room = str(path.parent), max(12, _LONGEST_LINK - len(path.stem))
    return literal(f"{path.stem[:_LONGEST_LINK]}  –  {folder if len(folder) <= room else '…' + folder[-room:]}")
