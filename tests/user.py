"""Drives the real window with mouse and key events, and answers its dialogs."""

import numpy as np
from PySide6.QtCore import QCoreApplication, QEvent, QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent, QImage, QKeySequence, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox
from shiboken6 import isValid

from phasebrush.gui.assembly import build_window
from phasebrush.gui.menus import plain
from phasebrush.workspace.status import State

LEFT, NO_BUTTON, NO_KEYS = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
PATIENCE_MS = 180_000  # the first test on a machine waits for the kernels to compile


class User:
    def __init__(self, qtbot, monkeypatch):
        self.qtbot = qtbot
        self.questions = []  # the text of each question that was asked
        self._picks, self._answers, self._windows = [], [], []
        monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (self._picks.pop(0), ""))
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: "".join(self._picks.pop(0)))
        for chooser in ("getOpenFileName", "getSaveFileName"):
            monkeypatch.setattr(QFileDialog, chooser, lambda *_: ("".join(self._picks.pop(0)), ""))
        monkeypatch.setattr(QMessageBox, "exec", lambda box: self._answer(box))
        self.start()

    def start(self):
        """Open one more window, which becomes `window`."""
        self.window = build_window()
        self._windows.append(self.window)
        self.workspace, self.canvas = self.window.workspace, self.window.page.canvas
        self.window.setWindowState(Qt.WindowState.WindowNoState)
        self.window.resize(1366, 700)
        self.window.show()
        self.wait()
        return self.window

    def leave(self):
        for window in self._windows:
            if isValid(window):
                window.close_guards.clear()
                window.close()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        assert not any(map(isValid, self._windows)), "a window outlived its closing"

    def wait(self):
        """Until nothing is being read, computed or delivered."""

        def idle():
            status, window = self.workspace.status, self.window
            computing = status.state is State.WORKING or (status.waiting and not self.workspace.paused)
            blank = self.workspace.field and not self.canvas.backdrop and not self.window.findChildren(QMessageBox)
            return not (computing or blank or window.tasks.busy or window.bridge.busy)

        self.qtbot.waitUntil(idle, timeout=PATIENCE_MS)
        QApplication.processEvents()

    def will_pick(self, *paths):
        """What the next file or folder chooser returns; nothing is Cancel."""
        self._picks.append([str(path) for path in paths])

    def will_answer(self, *answers):
        """The buttons to press in the next questions."""
        self._answers += answers

    def errors(self):
        """Read and dismiss the messages on screen."""
        boxes = [box for box in self.window.findChildren(QMessageBox) if box.isVisible()]
        texts = [box.text() for box in boxes]
        for box in boxes:
            box.accept()
        return texts

    def action(self, text):
        """The visible menu entry with this text, less its mnemonic and ellipsis."""
        (found,) = (each for each in self.window.menuBar().findChildren(QAction) if _is_called(each, text))
        return found

    def choose(self, text):
        assert self.action(text).isEnabled(), f"{text} is disabled"
        self.action(text).trigger()
        QApplication.processEvents()

    def press(self, keys):
        """A key or a shortcut, such as "B" or "Ctrl+Z"."""
        self.focus()
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(keys))
        QApplication.processEvents()

    def focus(self):
        if not self.window.isActiveWindow():
            self.window.activateWindow()
            self.qtbot.waitUntil(self.window.isActiveWindow)

    def click(self, widget):
        QTest.mouseClick(widget, LEFT)
        QApplication.processEvents()

    def open(self, *paths):
        """Drop files on the window, and wait for them."""
        data, where, copy = QMimeData(), QPointF(400, 300), Qt.DropAction.CopyAction
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        QApplication.sendEvent(self.window, QDragEnterEvent(where, copy, data, LEFT, NO_KEYS))
        QApplication.sendEvent(self.window, QDropEvent(where, copy, data, LEFT, NO_KEYS))
        QApplication.processEvents()
        self.wait()

    def open_sample(self):
        self.click(self.window.page.welcome.sample_button)
        self.wait()

    def drag(self, *pixels, button=LEFT):
        """Press on the first (row, column) of the image, move through the others, and let go."""
        drag(self.canvas, pixels, button)
        QApplication.processEvents()
        if self.window.bridge.holding_back:
            self.qtbot.waitUntil(lambda: not self.window.bridge.holding_back)

    def sees(self, pixel):
        """The colour on screen at a (row, column) of the image."""
        position = self.canvas.view.to_screen((pixel[0] + 0.5, pixel[1] + 0.5))
        return tuple(screen(self.canvas)[int(position.y()), int(position.x())].tolist())

    def _answer(self, box):
        self.questions.append(box.text())
        assert self._answers, f"nobody expected the question: {box.text()}"
        answer = self._answers.pop(0)
        (button,) = (button for button in box.buttons() if plain(button.text()) == answer)
        button.click()
        return box.result()


def drag(canvas, pixels, button=LEFT):
    positions = [canvas.view.to_screen((row + 0.5, column + 0.5)) for row, column in pixels]
    mouse(canvas, QEvent.Type.MouseButtonPress, positions[0], button, button)
    for position in positions[1:]:
        mouse(canvas, QEvent.Type.MouseMove, position, NO_BUTTON, button)
    mouse(canvas, QEvent.Type.MouseButtonRelease, positions[-1], button, NO_BUTTON)


def mouse(canvas, kind, position, button, held):
    """Unlike QTest's, these events keep their position's fraction of a pixel."""
    viewport = canvas.viewport()
    QApplication.sendEvent(viewport, QMouseEvent(kind, position, viewport.mapToGlobal(position), button, held, NO_KEYS))


def screen(widget):
    """What a widget shows, as (rows, columns, 3)."""
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3]


def _is_called(action, text):
    return action.isVisible() and plain(action.text()) == text
