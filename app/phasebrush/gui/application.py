"""Starts Qt, shows the window and runs until it closes."""

import gc
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from phasebrush.gui.assembly import build_window
from phasebrush.gui.crashes import CrashReporter
from phasebrush.gui.dialogs import guarded
from phasebrush.gui.main_window import MainWindow
from phasebrush.gui.segmenting.opening import Opening
from phasebrush.resources import resource

# Python lets a busy thread keep the interpreter for 5 ms at a time, and the window asks for it many times a frame.
_SWITCH_SECONDS = 0.0005


class Application(QApplication):
    file_opened = Signal(object)  # macOS hands over a double-clicked file this way, not as an argument

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.file_opened.emit([Path(event.file())])
        return super().event(event)


def start(paths: Sequence[Path] = (), *, sample: bool = False) -> MainWindow:
    sys.setswitchinterval(_SWITCH_SECONDS)
    application = QApplication.instance() or Application(["phasebrush"])
    QApplication.setDesktopFileName("phasebrush")
    QApplication.setWindowIcon(QIcon(str(resource("icons", "phasebrush.png"))))
    window = build_window()
    CrashReporter(window)
    if isinstance(application, Application):
        application.file_opened.connect(window.open_paths)
    gc.freeze()  # or each full collection would go through all of Qt's types, and hold the window up
    window.show()
    if sample:
        window.part(Opening).open_sample()
    guarded(lambda: window.open_paths(paths), window)()
    return window


def run(paths: Sequence[Path] = (), *, sample: bool = False) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt would swallow Ctrl+C; unsaved work is offered back next time
    window = start(paths, sample=sample)
    window.closed.connect(QApplication.exit)
    return QApplication.exec()
