"""Every test gets its own settings, recovery and log folder, and must leave no thread or window behind."""

import os
import sys
import threading

import pytest

from phasebrush.gui.system import install_advice

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

_LASTING_THREADS = "phasebrush-pool"
_NO_QT = install_advice(["offscreen"])

collect_ignore = ["gui", "test_journey.py"] if _NO_QT else []


def pytest_addoption(pluginmanager):
    if _NO_QT:
        pluginmanager.set_blocked("pytest-qt")  # the last moment before it imports Qt


def pytest_sessionstart():
    if _NO_QT and os.environ.get("CI"):
        raise pytest.UsageError(_NO_QT)


def pytest_terminal_summary(terminalreporter):
    if _NO_QT:
        terminalreporter.write_line(f"The window's tests were skipped. {_NO_QT}", yellow=True, bold=True)


@pytest.fixture(scope="session", autouse=True)
def _home_for_shared_fixtures(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PHASEBRUSH_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(autouse=True)
def home(tmp_path_factory):
    """What `workspace.folders.home()` gives, in subprocesses too."""
    folder = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PHASEBRUSH_HOME", str(folder))
        yield folder


@pytest.fixture(autouse=True)
def _no_leaks():
    threads, windows = set(threading.enumerate()), _open_windows()
    yield
    started = [
        thread for thread in set(threading.enumerate()) - threads if not thread.name.startswith(_LASTING_THREADS)
    ]
    for thread in started:
        thread.join(2)
    assert not [thread.name for thread in started if thread.is_alive()], "threads were left running"
    assert not _open_windows() - windows, "windows were left open"


def _open_windows():
    widgets = sys.modules.get("PySide6.QtWidgets")
    shown = widgets.QApplication.topLevelWidgets() if widgets and widgets.QApplication.instance() else ()
    return {widget for widget in shown if widget.isVisible()}


@pytest.fixture
def user(qtbot, monkeypatch):
    """Someone at the real window: see `tests.user.User`."""
    from tests.user import User

    user = User(qtbot, monkeypatch)
    yield user
    user.leave()


@pytest.fixture
def window(user):
    """The whole window, empty, shown at 1366 × 768 less a title bar and a task bar."""
    return user.window
