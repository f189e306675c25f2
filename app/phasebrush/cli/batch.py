"""phasebrush batch: measure many images with a model or a project."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

from phasebrush.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Stop with Ctrl+C. The same command again resumes, and redoes whatever has changed."
    parser.add_argument("source", type=Path, metavar="MODEL_OR_PROJECT")
    inputs = parser.add_argument(
        "inputs", type=Path, nargs="+", default=[], metavar="IMAGE_OR_FOLDER", help="with none, the project's fields"
    )
    inputs.required = False  # with nargs="*", argparse would refuse inputs that follow an option
    parser.add_argument("-r", "--recursive", action="store_true", help="look in subfolders too")
    options.add_shared(parser)


def run(arguments: argparse.Namespace) -> int:
    from tqdm import tqdm

    from phasebrush.compute import Job
    from phasebrush.workspace.batch import open_source, run_batch

    project = options.adjusted(open_source(arguments.source), arguments)
    reading = replace(options.reading(arguments), recursive=arguments.recursive)
    inputs = [path for given in arguments.inputs for path in _expanded(given)]
    tqdm.monitor_interval = 0  # its watcher thread would outlive the bar
    with options.offering_overwrite(), tqdm(unit=" fields", miniters=1, disable=None, leave=False) as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        exported = run_batch(
            project,
            inputs,
            arguments.output,
            options.choices(arguments),
            Job(progress=advance),
            arguments.overwrite,
            reading,
            lambda why: bar.write(f"phasebrush: skipped: {why}", file=sys.stderr),
        )
    print(f"Measured {len(exported.records)} (resumed {exported.resumed}), skipped {len(exported.failures)}")
    options.print_results(project, exported)
    return 1 if exported.failures else 0


def _expanded(given: Path) -> list[Path]:
    """Windows's shells leave a wildcard to the program."""
    return (not given.exists() and "*" in given.name and sorted(given.parent.glob(given.name))) or [given]
