"""A grader in a file of its own, in the container that projects and models use."""

from contextlib import closing
from pathlib import Path

from phasebrush.files.archive import Archive, opening, write_archive
from phasebrush.files.atomic import atomic_write
from phasebrush.files.codec import Encoder, decode
from phasebrush.grade.grader import Grader

GRADER_SUFFIX = ".pbgrader"


def save_grader(path: Path, grader: Grader) -> None:
    with atomic_write(path) as file:
        write_archive(file, "grader", Encoder().encode(grader), {})


def load_grader(path: Path) -> Grader:
    with opening(path), closing(Archive(Path(path), "grader")) as archive:
        return decode(archive.manifest(), Grader, archive.blob)[0]
