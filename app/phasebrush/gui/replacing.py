"""Exports that ask before they replace anything."""

from collections.abc import Callable
from typing import TypeVar

from phasebrush.compute import Job
from phasebrush.files.export_choices import Conflict
from phasebrush.gui.dialogs import ask
from phasebrush.gui.main_window import MainWindow

Result = TypeVar("Result")


def run_export(
    window: MainWindow,
    title: str,
    work: Callable[[Job, bool], Result],
    on_done: Callable[[Result], object],
    overwrite: bool = False,
) -> None:
    """Run `work(job, overwrite)` in the background, and again if it meets files that the user agrees to replace."""

    def attempt(job: Job) -> Result | Conflict:
        try:
            return work(job, overwrite)
        except Conflict as conflict:
            return conflict

    def finish(outcome: Result | Conflict) -> None:
        if not isinstance(outcome, Conflict):
            on_done(outcome)
        elif ask(window, str(outcome), "Replace", cautious=True):
            run_export(window, title, work, on_done, overwrite=True)

    window.tasks.run(title, attempt, finish, warn_on_close=True)
