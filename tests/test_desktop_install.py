import os
import shlex
import shutil
import subprocess
import sys
from configparser import ConfigParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

from phasebrush.files.project_file import PROJECT_SUFFIX

PACKAGING = Path(__file__).parents[1] / "packaging"
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the script is for Linux desktops")


@pytest.fixture
def bundle(tmp_path):
    folder = shutil.copytree(PACKAGING / "linux", tmp_path / "γ2 lab's tools")
    (folder / "phasebrush").touch()
    (folder / "phasebrush.svg").touch()
    return folder


def install(bundle, *options):
    environment = {"HOME": str(bundle.parent), "PATH": os.environ["PATH"]}
    subprocess.run(["sh", bundle / "install.sh", *options], check=True, env=environment, capture_output=True)
    return bundle.parent / ".local"


def test_projects_are_tied_to_the_program_until_it_is_removed(bundle):
    local = install(bundle)
    entry = ConfigParser(interpolation=None)
    entry.read(local / "share/applications/phasebrush.desktop", "utf-8")
    declared = ElementTree.parse(local / "share/mime/packages/phasebrush.xml").find("{*}mime-type")
    assert shlex.split(entry["Desktop Entry"]["Exec"]) == [str(bundle / "phasebrush"), "%F"]
    assert declared.get("type") in entry["Desktop Entry"]["MimeType"].split(";")
    assert declared.find("{*}glob").get("pattern") == f"*{PROJECT_SUFFIX}"
    assert (local / "bin/phasebrush").samefile(bundle / "phasebrush")
    assert not list(install(bundle, "--remove").rglob("*phasebrush*"))


def test_a_command_installed_by_pip_is_left_alone(bundle):
    command = bundle.parent / ".local/bin/phasebrush"
    command.parent.mkdir(parents=True)
    command.write_text("pip's")
    install(bundle)
    install(bundle, "--remove")
    assert command.read_text() == "pip's"
