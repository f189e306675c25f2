"""phasebrush demo: the synthetic sample in the window or, where there can be none, through `segment`."""

import argparse
import sys
from pathlib import Path

from phasebrush.cli import segment
from phasebrush.cli.window import show_window
from phasebrush.errors import InputError

_FOLDER = "phasebrush-demo"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="DIR",
        help=f"write the exports here and open no window (default: {_FOLDER})",
    )
    parser.add_argument("--overwrite", action="store_true", help="replace files that are in the way")


def run(arguments: argparse.Namespace) -> int:
    if arguments.output is None and _can_show_window():
        return show_window([], sample=True)
    from phasebrush.workspace.sample import SAMPLE_IMAGE, SAMPLE_STROKES

    print("Segmenting the synthetic sample. The first run on a computer also compiles for a while.", flush=True)
    parser = argparse.ArgumentParser()
    segment.add_arguments(parser)
    words = [str(SAMPLE_IMAGE), f"--strokes={SAMPLE_STROKES}", f"--output={arguments.output or _FOLDER}"]
    return segment.run(parser.parse_args(words + ["--overwrite"] * arguments.overwrite))


def _can_show_window() -> bool:
    from phasebrush.gui.system import has_display, require_display

    if not has_display():
        return False
    try:
        require_display()
    except InputError as error:
        print(f"phasebrush: {error}", file=sys.stderr)
        return False
    return True
