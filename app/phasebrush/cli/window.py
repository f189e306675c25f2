"""`phasebrush [IMAGE... | PROJECT]`: open the window."""

import argparse
from pathlib import Path

from phasebrush.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", type=Path, metavar="IMAGE", help="images, folders of images, or one project"
    )


def run(arguments: argparse.Namespace) -> int:
    for path in arguments.paths:
        if not path.exists():
            raise InputError(f"{path} is neither a file nor a command; `phasebrush --help` lists the commands.")
    return show_window(arguments.paths)


def show_window(paths: list[Path], *, sample: bool = False) -> int:
    from phasebrush.gui.system import require_display

    require_display()
    from phasebrush.gui import application

    return application.run(paths, sample=sample)
