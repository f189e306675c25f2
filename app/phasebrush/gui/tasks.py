"""Long work on background threads, with its progress and a Cancel button in the status bar."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from phasebrush.compute import Job
from phasebrush.gui.dialogs import ask, guarded
from phasebrush.gui.widgets import button, label, row

Result = TypeVar("Result")
_PATIENCE_SECONDS = 0.4  # work that ends sooner shows no bar, so that the status bar does not flicker


@dataclass(eq=False)
class Task:
    title: str
    cancel: Callable[[], None]
    warn_on_close: bool = False
    progress: tuple[int, int] = (0, 0)  # steps done, steps in all


class Tasks(QWidget):
    _ended = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._started: dict[Task, float] = {}
        self._threads: dict[Task, threading.Thread] = {}
        self._title, self._bar = label(role="muted"), QProgressBar(textVisible=False)
        self._bar.setFixedWidth(140)
        self.cancel_button = button("Cancel", self._cancel_shown, "link")
        self.setLayout(row(self._title, self._bar, self.cancel_button, spacing=10, margins=(0, 0, 10, 0)))
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._refresh)
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)
        self.hide()

    @property
    def busy(self) -> bool:
        return bool(self._threads)

    def run(
        self,
        title: str,
        work: Callable[[Job], Result],
        on_done: Callable[[Result], object] = lambda result: None,
        on_end: Callable[[], object] = lambda: None,
        *,
        warn_on_close: bool = False,
    ) -> Task:
        """Run `work` on a thread of its own. Back on the window's thread, call `on_end` whatever happened, then
        `on_done` with the result or show the error. Work without a title shows no progress."""
        stop = threading.Event()
        task = Task(title, stop.set, warn_on_close)

        def report(done: int, total: int) -> None:
            task.progress = done, total

        def in_background() -> None:
            try:
                self._ended.emit((task, on_end, on_done, work(Job(stop.is_set, report))))
            except Exception as error:
                self._ended.emit((task, on_end, throw, error))

        self._threads[task] = threading.Thread(target=in_background, name="phasebrush-task")
        self._threads[task].start()
        self.watch(task, bool(title))
        return task

    def watch(self, task: Task, running: bool) -> None:
        """Say whether work is under way, to have its progress shown."""
        if not running:
            self._started.pop(task, None)
        elif task not in self._started:
            self._started[task] = time.monotonic()
            if not self._timer.isActive():
                self._timer.start()

    def confirm_closing(self) -> bool:
        titles = [task.title for task in self._threads if task.warn_on_close]
        return not titles or bool(ask(self, f"{titles[0]} has not finished. Stop it and quit?", "Quit", cautious=True))

    def stop_all(self) -> None:
        """Cancel everything and wait for it. No more results are delivered."""
        for task in self._threads:
            task.cancel()
        while self._threads:
            self._threads.popitem()[1].join()

    def _deliver(self, outcome: tuple[Task, Callable[[], object], Callable[[Any], object], object]) -> None:
        task, on_end, on_done, result = outcome
        if thread := self._threads.pop(task, None):
            thread.join()
            self.watch(task, False)
            on_end()
            guarded(lambda: on_done(result), self)()

    def _shown(self) -> Task | None:
        lasting = [task for task, started in self._started.items() if time.monotonic() - started > _PATIENCE_SECONDS]
        return lasting[-1] if lasting else None

    def _cancel_shown(self) -> None:
        if task := self._shown():
            task.cancel()

    def _refresh(self) -> None:
        task = self._shown()
        self.setVisible(task is not None)
        if task:
            done, total = task.progress
            self._title.setText(f"{task.title}…")
            self._bar.setRange(0, 1000 if total else 0)
            self._bar.setValue(1000 * done // max(total, 1))
        if not self._started:
            self._timer.stop()


def throw(error: BaseException) -> None:
    raise error
