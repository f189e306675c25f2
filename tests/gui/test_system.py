import os
import subprocess
import sys
from pathlib import Path

import PySide6
import pytest

from phasebrush.cli.main import main
from phasebrush.gui import system

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux may lack a display or Qt's libraries")


@pytest.fixture
def no_display(monkeypatch):
    for variable in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(variable, raising=False)


def test_without_a_display_the_command_says_so(no_display, capsys):
    assert main([]) == 1
    assert "no display" in capsys.readouterr().err


def test_the_message_names_the_missing_packages_and_no_others(no_display, monkeypatch, capsys):
    monkeypatch.setenv("DISPLAY", ":0")  # never contacted: the libraries are checked first
    monkeypatch.setattr(system, "_loads", lambda library: library not in ("libxcb-icccm.so.4", "libEGL.so.1"))
    assert main([]) == 1
    assert "`sudo apt install libegl1 libxcb-icccm4`" in capsys.readouterr().err


def test_a_display_that_is_no_display_is_named(no_display, monkeypatch, capsys):
    if system._missing(system._ALWAYS | system._BY_PLATFORM["xcb"]):
        pytest.skip("the X libraries are not installed")
    monkeypatch.setenv("DISPLAY", "nonsense")  # without a colon it is no address, so nothing is contacted
    assert main([]) == 1
    assert "'nonsense' does not answer" in capsys.readouterr().err


def test_every_x_library_that_qt_links_is_checked():
    plugin = Path(PySide6.__file__).parent / "Qt/plugins/platforms/libqxcb.so"
    linked = {line.split()[0] for line in subprocess.check_output(["ldd", plugin], text=True).splitlines()}
    needed = {name for name in linked if name.startswith(("libxcb-", "libxkb", "libX11-", "libEGL.", "libGL."))}
    assert len(needed) > 10
    assert needed <= {*system._ALWAYS, *system._BY_PLATFORM["xcb"]}


@pytest.mark.parametrize(("ci", "status"), [("", 0), ("true", 4)])
def test_without_qts_libraries_the_suite_says_what_to_install_and_fails_only_in_ci(tmp_path, ci, status):
    (tmp_path / "libEGL.so.1").touch()  # found first, and cannot be loaded
    environment = os.environ | {"LD_LIBRARY_PATH": str(tmp_path), "CI": ci}
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "tests/segment/test_guidance.py"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], env=environment, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    assert "sudo apt install libegl1" in done.stdout + done.stderr


def test_a_mistyped_command_opens_no_window(capsys):
    assert main(["segmnet"]) == 1
    assert "segmnet is neither a file nor a command" in capsys.readouterr().err
