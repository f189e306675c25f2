"""Starts Qt, shows the window and runs until it closes."""

import gc
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QApplication

from phasebrush.gui.assembly import build_window
from phasebrush.gui.crashes import CrashReporter
from phasebrush.gui.dialogs import guarded
from phasebrush.gui.main_window import MainWindow
from phasebrush.gui.segmenting.opening import Opening

# Python lets a busy thread keep the interpreter for 5 ms at a time, and the window asks for it many times a frame.
_SWITCH_SECONDS = 0.0005


def start(paths: Sequence[Path] = (), *, sample: bool = False) -> MainWindow:
    sys.setswitchinterval(_SWITCH_SECONDS)
    if QApplication.instance() is None:
        QApplication(["phasebrush"])
    QApplication.setApplicationName("phasebrush")
    QApplication.setDesktopFileName("phasebrush")
    window = build_window()
    CrashReporter(window)
    gc.freeze()  # or each full collection would go through all of Qt's types, and hold the window up
    window.show()
    if sample:
        window.part(Opening).open_sample()
    guarded(lambda: window.open_paths(paths), window)()
    return window


def run(paths: Sequence[Path] = (), *, sample: bool = False) -> int:
    window = start(paths, sample=sample)
    try:
        return QApplication.exec()
    finally:
        del window
